#include "bqemu/server/errors.h"

#include <absl/strings/str_format.h>

#include "bqemu/base/status.h"
#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"
#include "bqemu/server/limits.h"
#include "bqemu/types/json_string.h"

namespace bqemu::server {
namespace {

int StatusOf(Reason reason) {
  switch (reason) {
    case Reason::kNotFound:
      return 404;
    case Reason::kDuplicate:
      return 409;
    case Reason::kAccessDenied:
      return 403;
    case Reason::kStopped:
      return 499;
    default:
      return 400;
  }
}

const char* StatusName(int status) {
  switch (status) {
    case 403:
      return "PERMISSION_DENIED";
    case 404:
      return "NOT_FOUND";
    case 409:
      return "ALREADY_EXISTS";
    case 412:
      return "FAILED_PRECONDITION";
    case 499:
      return "CANCELLED";
    default:
      return "INVALID_ARGUMENT";
  }
}

std::string MessageJson(const HttpError& error) {
  std::string message = error.what();
  // It may quote what a request had.
  for (size_t at = 0;
       (at += ValidUtf8Prefix(std::string_view(message).substr(at))) < message.size();)
    message[at] = '?';
  std::string json;
  AppendJsonString(json, message);
  return json;
}

}  // namespace

HttpError::HttpError(const absl::Status& failure)
    : std::runtime_error(std::string(failure.message())) {
  const Reason cause = DetailsOf(failure).reason;
  status = StatusOf(cause);
  reason = cause == Reason::kInternalError ? "emulatorFault" : ReasonName(cause);
}

std::string ErrorJson(const HttpError& error) {
  return absl::StrFormat(R"({"reason":"%s","domain":"global",%s"message":%s})", error.reason,
                         error.reason == "invalidQuery" ? R"("location":"query",)" : "",
                         MessageJson(error));
}

Response ErrorResponse(const HttpError& error) {
  return {error.status,
          absl::StrFormat(R"({"error":{"code":%d,"message":%s,"errors":[%s],"status":"%s"}})",
                          error.status, MessageJson(error), ErrorJson(error),
                          StatusName(error.status))};
}

size_t BodyLimit(std::string_view target) {
  return target.starts_with("/upload/") || target.starts_with("/resumable/") ? kMaxUploadBytes
                                                                             : kMaxJsonBytes;
}

HttpError BodyTooLarge(size_t limit) {
  return {
      413, "invalid",
      "The request's body is larger than the limit of " + FormatBytes(static_cast<int64_t>(limit))};
}

}  // namespace bqemu::server
