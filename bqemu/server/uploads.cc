#include <random>
#include <utility>

#include <re2/re2.h>

#include "bqemu/server/errors.h"
#include "bqemu/server/job_work.h"
#include "bqemu/server/routes.h"

// Load jobs that bring their file, in one request or in several.

namespace bqemu::server {
namespace {

constexpr const char* kUploadName = "The uploaded file";

// Takes the next part from `rest`, which starts just after a boundary.
std::string_view TakePart(std::string_view& rest, const std::string& boundary) {
  const bool has_returns = rest.starts_with('\r');
  const std::string_view blank = has_returns ? "\r\n\r\n" : "\n\n";
  const std::string closer = (has_returns ? "\r\n--" : "\n--") + boundary;
  const size_t headers_end = rest.find(blank);
  const size_t end =
      headers_end == rest.npos ? rest.npos : rest.find(closer, headers_end + blank.size() / 2);
  if (end == rest.npos)
    FailAs(Reason::kInvalid, "A multipart upload must have two whole parts: the job, and the file");
  const size_t begin = std::min(headers_end + blank.size(), end);
  const std::string_view part = rest.substr(begin, end - begin);
  rest.remove_prefix(end + closer.size());
  return part;
}

Document ParseJob(std::string_view text) {
  if (text.size() > kMaxJsonBytes) throw BodyTooLarge(kMaxJsonBytes);
  return Document::ParseJson({"The job", text});
}

Response UploadWhole(const Call& call) {
  std::string boundary;
  static const LazyRE2 kBoundary = {R"re((?i)boundary="?([^";]+))re"};
  Source file = Source::Of(kUploadName, std::move(call.request.body));
  const size_t start = RE2::PartialMatch(call.Header("content-type"), *kBoundary, &boundary)
                           ? file.bytes.find("--" + boundary)
                           : std::string::npos;
  if (start == std::string::npos)
    FailAs(Reason::kInvalid,
           "A multipart upload must have the boundary that its Content-Type names");
  std::string_view rest = file.bytes.substr(start + 2 + boundary.size());
  const Document job = ParseJob(TakePart(rest, boundary));
  file.bytes = TakePart(rest, boundary);
  return StartJob(call, job, std::move(file));
}

Response BeginUpload(const Call& call) {
  auto upload = std::make_shared<Upload>();
  upload->job = ParseJob(call.request.body);
  std::random_device random;
  const std::string id = absl::StrFormat("%08x%08x", random(), random());
  call.world->uploads.Add(id, std::move(upload));
  const std::string& target = call.request.target;
  return {.headers = {{"Location", absl::StrFormat("http://%s%s?uploadType=resumable&upload_id=%s",
                                                   call.Header("host"),
                                                   target.substr(0, target.find('?')), id)}}};
}

Response ContinueUpload(const Call& call, const std::string& id) {
  const std::shared_ptr<Upload> upload = call.world->uploads.Find(id);
  if (upload == nullptr) FailAs(Reason::kNotFound, "Not found: Upload %s", id);
  static const LazyRE2 kRange = {R"(bytes (?:(\d{1,15})--?\d+|\*)/(\d{1,15}|\*))"};
  const std::string range = call.Header("content-range");
  const std::string& chunk = call.request.body;
  std::string first = "0";
  std::string total = std::to_string(chunk.size());
  if (!range.empty() && !RE2::FullMatch(range, *kRange, &first, &total))
    FailAs(Reason::kInvalid, "Invalid Content-Range: %s", range);
  const std::lock_guard lock(upload->mutex);
  std::string& bytes = upload->bytes;
  // A chunk that is sent again takes the place of what came of it before.
  const size_t offset = first.empty() ? bytes.size() : std::stoull(first);
  if (offset > bytes.size())
    FailAs(Reason::kInvalid, "The upload has %d bytes, so a chunk cannot start at %d", bytes.size(),
           offset);
  if (offset + chunk.size() > kMaxUploadBytes) throw BodyTooLarge(kMaxUploadBytes);
  bytes.replace(offset, std::string::npos, chunk);
  if (total == "*" || bytes.size() < std::stoull(total)) {
    Response incomplete{308};
    if (!bytes.empty())
      incomplete.headers["Range"] = absl::StrFormat("bytes=0-%d", bytes.size() - 1);
    return incomplete;
  }
  call.world->uploads.Remove(id);
  return StartJob(call, upload->job, Source::Of(kUploadName, std::move(bytes)));
}

}  // namespace

Response UploadJob(const Call& call) {
  if (const std::string id = call.Parameter("upload_id"); !id.empty())
    return ContinueUpload(call, id);
  return call.Parameter("uploadType") == "resumable" ? BeginUpload(call) : UploadWhole(call);
}

}  // namespace bqemu::server
