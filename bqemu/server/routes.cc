#include "bqemu/server/routes.h"

#include <array>
#include <charconv>

#include <absl/strings/str_split.h>

#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"
#include "bqemu/server/errors.h"
#include "bqemu/types/number_text.h"

namespace bqemu::server {
namespace {

Response Unsupported(const Call& call) {
  NotImplemented("the API's " + call.request.target.substr(0, call.request.target.find('?')));
}
Response ListNothing(const Call& /*call*/) { return {.body = "{}"}; }

constexpr std::string_view kDataset = "{projectId}/datasets/{datasetId}";
constexpr std::string_view kTable = "{projectId}/datasets/{datasetId}/tables/{tableId}";
constexpr std::string_view kRoutine = "{projectId}/datasets/{datasetId}/routines/{routineId}";

constexpr auto kRoutes = std::to_array<Route>({
    {"jobs.query", "POST", "{projectId}/queries", "", Query},
    {"jobs.getQueryResults", "GET", "{projectId}/queries/{jobId}",
     "location maxResults pageToken startIndex timeoutMs formatOptions.useInt64Timestamp "
     "formatOptions.timestampOutputFormat",
     GetQueryResults},
    {"jobs.insert", "POST", "{projectId}/jobs", "", InsertJob},
    {"jobs.get", "GET", "{projectId}/jobs/{jobId}", "location", GetJob},
    {"jobs.list", "GET", "{projectId}/jobs",
     "allUsers maxResults pageToken minCreationTime maxCreationTime projection stateFilter "
     "parentJobId",
     ListJobs},
    {"jobs.cancel", "POST", "{projectId}/jobs/{jobId}/cancel", "location", CancelJob},
    {"jobs.delete", "DELETE", "{projectId}/jobs/{jobId}/delete", "location", DeleteJob},
    {"projects.list", "GET", "", "maxResults pageToken", ListProjects},
    {"datasets.list", "GET", "{projectId}/datasets", "all filter maxResults pageToken",
     ListDatasets},
    {"datasets.insert", "POST", "{projectId}/datasets", "accessPolicyVersion", InsertDataset},
    {"datasets.get", "GET", kDataset, "accessPolicyVersion datasetView", GetDataset},
    {"datasets.patch", "PATCH", kDataset, "accessPolicyVersion updateMode", UpdateDataset},
    {"datasets.update", "PUT", kDataset, "accessPolicyVersion updateMode", UpdateDataset},
    {"datasets.delete", "DELETE", kDataset, "deleteContents", DeleteDataset},
    {"tables.list", "GET", "{projectId}/datasets/{datasetId}/tables", "maxResults pageToken",
     ListTables},
    {"tables.insert", "POST", "{projectId}/datasets/{datasetId}/tables", "", InsertTable},
    {"tables.get", "GET", kTable, "selectedFields view", GetTable},
    {"tables.patch", "PATCH", kTable, "autodetect_schema", UpdateTable},
    {"tables.update", "PUT", kTable, "autodetect_schema", UpdateTable},
    {"tables.delete", "DELETE", kTable, "", DeleteTable},
    {"tabledata.list", "GET", "{projectId}/datasets/{datasetId}/tables/{tableId}/data",
     "maxResults pageToken selectedFields startIndex formatOptions.useInt64Timestamp "
     "formatOptions.timestampOutputFormat",
     ListRows},
    {"tabledata.insertAll", "POST", "{projectId}/datasets/{datasetId}/tables/{tableId}/insertAll",
     "", InsertAll},
    {"routines.list", "GET", "{projectId}/datasets/{datasetId}/routines",
     "filter maxResults pageToken readMask", ListRoutines},
    {"routines.insert", "POST", "{projectId}/datasets/{datasetId}/routines", "", InsertRoutine},
    {"routines.get", "GET", kRoutine, "readMask", GetRoutine},
    {"routines.patch", "PATCH", kRoutine, "", UpdateRoutine},
    {"routines.update", "PUT", kRoutine, "", UpdateRoutine},
    {"routines.delete", "DELETE", kRoutine, "", DeleteRoutine},
    {"models.list", "GET", "{projectId}/datasets/{datasetId}/models", "maxResults pageToken",
     ListNothing},
    {"projects.getServiceAccount", "GET", "{projectId}/serviceAccount", "", Unsupported},
    {"tables.getIamPolicy", "POST", kTable, "", Unsupported},
});

std::string Unescape(absl::string_view text, char plus) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], text.data() + i + 3, byte, 16).ptr == text.data() + i + 3;
    plain += is_escape ? static_cast<char>(byte) : text[i] == '+' ? plus : text[i];
    i += is_escape ? 2 : 0;
  }
  if (!IsValidUtf8(plain)) FailAs(Reason::kInvalid, "The URL is not UTF-8");
  return plain;
}

// The ids in `path`, if it has the shape of `pattern`.
std::optional<std::vector<std::string>> Match(std::string_view pattern,
                                              const std::vector<absl::string_view>& path) {
  std::vector<std::string> ids;
  auto segment = path.begin();
  for (const absl::string_view wanted : absl::StrSplit(ToAbsl(pattern), '/', absl::SkipEmpty())) {
    if (segment == path.end() || (wanted[0] != '{' && wanted != *segment)) return std::nullopt;
    if (wanted[0] == '{') ids.push_back(Unescape(*segment, '+'));
    ++segment;
  }
  return segment == path.end() ? std::optional(std::move(ids)) : std::nullopt;
}

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

}  // namespace

std::span<const Route> Routes() { return kRoutes; }

std::string Call::Parameter(std::string_view name) const {
  const auto found = query.find(name);
  return found != query.end() ? found->second : "";
}

std::optional<size_t> Call::Count(std::string_view name) const {
  const std::string text = Parameter(name);
  const std::optional<int64_t> count = ParseInt64(text);
  if (!text.empty() && count.value_or(-1) < 0)
    FailAs(Reason::kInvalid, "Invalid value for %s: %s", name, QuoteForMessage(text));
  return count;
}

bool Call::Flag(std::string_view name) const { return ParseBool(Parameter(name)) == true; }

std::string Call::Header(std::string_view name) const {
  const auto found = request.headers.find(name);
  return found != request.headers.end() ? found->second : "";
}

Document Call::Body() const {
  return Document::ParseJson(
      {"The request's body", request.body.empty() ? std::string_view("{}") : request.body});
}

Response Dispatch(std::shared_ptr<World> world, Request& request) {
  const std::pair<absl::string_view, absl::string_view> target =
      absl::StrSplit(request.target, absl::MaxSplits('?', 1));
  Call call{std::move(world), request};
  for (const absl::string_view item : absl::StrSplit(target.second, '&', absl::SkipEmpty())) {
    const std::pair<absl::string_view, absl::string_view> parameter =
        absl::StrSplit(item, absl::MaxSplits('=', 1));
    call.query.emplace(Unescape(parameter.first, ' '), Unescape(parameter.second, ' '));
  }
  std::string_view path = ToStd(target.first);
  if (path == "/$discovery/rest" || path == "/discovery/v1/apis/bigquery/v2/rest")
    return Discover(call);
  TakePrefix(path, "/resumable");
  const bool is_upload = TakePrefix(path, "/upload");
  TakePrefix(path, "/bigquery/v2");
  const bool is_api = TakePrefix(path, "/projects") && (path.empty() || path[0] == '/');
  const std::vector<absl::string_view> segments =
      absl::StrSplit(ToAbsl(path), '/', absl::SkipEmpty());
  for (const Route& route : is_api ? Routes() : std::span<const Route>()) {
    if (is_upload ? route.name != "jobs.insert" || request.method == "GET"
                  : route.method != request.method)
      continue;
    if (std::optional<std::vector<std::string>> ids = Match(route.path, segments)) {
      call.ids = *std::move(ids);
      return is_upload ? UploadJob(call) : route.handle(call);
    }
  }
  FailAs(Reason::kNotFound, "Not found: %s %s is not a call of bqemu's API", request.method,
         QuoteForMessage(ToStd(target.first)));
}

}  // namespace bqemu::server
