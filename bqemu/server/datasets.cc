#include <algorithm>
#include <set>

#include <absl/strings/str_split.h>

#include "bqemu/server/resources.h"

// Projects and datasets.

namespace bqemu::server {
namespace {

Json DatasetJson(const DatasetInfo& dataset) {
  Json json{{"kind", "bigquery#dataset"},
            {"id", dataset.name.ToString()},
            {"datasetReference", ReferenceJson(dataset.name)},
            {"location", dataset.location()},
            {"type", "DEFAULT"},
            {"creationTime", Millis(dataset.created)},
            {"lastModifiedTime", Millis(dataset.modified)}};
  if (!dataset.default_collation.empty()) json["defaultCollation"] = dataset.default_collation;
  WriteFields(dataset.options, DatasetFields(), json);
  return json;
}

// Requires the world's `patching`.
Json FullJson(const Call& call, const DatasetName& name) {
  Json json = DatasetJson(Unwrap(call.metadata().GetDataset(name)));
  const auto access = call.world->access.find(name);
  json["access"] = access != call.world->access.end() ? Json::parse(access->second) : Json::array();
  return Tagged(std::move(json));
}

void Patch(const Document& body, DatasetInfo& dataset) {
  ReadFields(body, DatasetFields(), dataset.options);
  if (body.Has("defaultCollation")) dataset.default_collation = body.TextAt("defaultCollation");
  if (const Document* location = body.Find("location"))
    dataset.options.insert_or_assign("location", Value(location->AsText()));
}

void KeepAccess(const Call& call, const Document& body, const DatasetName& name) {
  if (const Document* access = body.Find("access"))
    call.world->access[name] = access->ToJson().bytes;
}

// "labels.team:data labels.live": all of these.
bool MeetsFilter(const DatasetInfo& dataset, const std::string& filter) {
  const Json labels = DatasetJson(dataset).value("labels", Json::object());
  return std::ranges::all_of(
      std::vector<std::string>(absl::StrSplit(filter, ' ', absl::SkipEmpty())),
      [&](const std::string& term) {
        const std::pair<std::string, std::string> wanted =
            absl::StrSplit(term.substr(term.find('.') + 1), absl::MaxSplits(':', 1));
        return labels.contains(wanted.first) && (wanted.second.empty() || wanted.second == "*" ||
                                                 labels[wanted.first] == wanted.second);
      });
}

}  // namespace

Response ListProjects(const Call& call) {
  std::set<std::string> unique{call.world->project};
  for (const DatasetInfo& dataset : call.metadata().ListDatasets())
    unique.insert(dataset.name.project);
  const std::vector<std::string> ids(unique.begin(), unique.end());
  return Respond(Page(
      call, "bigquery#projectList", "projects", ids.size(), [&](size_t i) { return ids[i]; },
      [&](size_t i) -> Json {
        return {{"kind", "bigquery#project"},
                {"id", ids[i]},
                {"numericId", std::to_string(i + 1)},
                {"friendlyName", ids[i]},
                {"projectReference", {{"projectId", ids[i]}}}};
      }));
}

Response ListDatasets(const Call& call) {
  std::vector<DatasetInfo> datasets = call.metadata().ListDatasets();
  std::erase_if(datasets, [&](const DatasetInfo& dataset) {
    return dataset.name.project != call.ids[0] ||
           (dataset.name.dataset.starts_with('_') && !call.Flag("all")) ||
           !MeetsFilter(dataset, call.Parameter("filter"));
  });

  return Respond(Page(
      call, "bigquery#datasetList", "datasets", datasets.size(),
      [&](size_t i) { return datasets[i].name.dataset; },
      [&](size_t i) { return DatasetJson(datasets[i]); }));
}

Response GetDataset(const Call& call) {
  const std::lock_guard lock(call.world->patching);
  return Respond(FullJson(call, call.dataset()));
}

Response InsertDataset(const Call& call) {
  const Document body = call.Body();
  DatasetInfo dataset{{call.ids[0], body.Get("datasetReference").Get("datasetId").AsText()}};
  Patch(body, dataset);
  const std::lock_guard lock(call.world->patching);
  Unwrap(call.metadata().Create(dataset));
  call.world->access.erase(dataset.name);
  KeepAccess(call, body, dataset.name);
  return Respond(FullJson(call, dataset.name));
}

Response UpdateDataset(const Call& call) {
  const Document body = call.Body();
  const std::lock_guard lock(call.world->patching);
  CheckTag(call, FullJson(call, call.dataset()));
  DatasetInfo dataset = Unwrap(call.metadata().GetDataset(call.dataset()));
  if (call.request.method == "PUT") ClearFields(DatasetFields(), dataset.options);
  Patch(body, dataset);
  Unwrap(call.metadata().Update(dataset));
  KeepAccess(call, body, call.dataset());
  return Respond(FullJson(call, call.dataset()));
}

Response DeleteDataset(const Call& call) {
  const std::lock_guard lock(call.world->patching);
  Unwrap(call.metadata().DropDataset(call.dataset(), call.Flag("deleteContents")));
  call.world->access.erase(call.dataset());
  return {204};
}

}  // namespace bqemu::server
