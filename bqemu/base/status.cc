#include "bqemu/base/status.h"

#include <new>
#include <vector>

#include <absl/strings/cord.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "bqemu/base/error.h"

namespace bqemu {
namespace {

// Holds "reason line column notes".
constexpr const char* kDetailsUrl = "bqemu/ErrorDetails";

absl::StatusCode CodeOf(Reason reason) {
  switch (reason) {
    case Reason::kInvalidQuery:
    case Reason::kInvalid:
      return absl::StatusCode::kInvalidArgument;
    case Reason::kNotFound:
      return absl::StatusCode::kNotFound;
    case Reason::kDuplicate:
      return absl::StatusCode::kAlreadyExists;
    case Reason::kAccessDenied:
      return absl::StatusCode::kPermissionDenied;
    case Reason::kResourceInUse:
      return absl::StatusCode::kFailedPrecondition;
    case Reason::kResourcesExceeded:
    case Reason::kBytesBilledLimitExceeded:
      return absl::StatusCode::kResourceExhausted;
    case Reason::kNotImplemented:
      return absl::StatusCode::kUnimplemented;
    case Reason::kStopped:
      return absl::StatusCode::kCancelled;
    case Reason::kTimeout:
      return absl::StatusCode::kDeadlineExceeded;
    case Reason::kInternalError:
      break;
  }
  return absl::StatusCode::kInternal;
}

absl::Status ToStatus(const Error& error) {
  absl::Status status(CodeOf(error.reason()), error.Describe());
  const std::string details =
      absl::StrFormat("%d %d %d %s", static_cast<int>(error.reason()), error.position().line,
                      error.position().column, error.Notes());
  status.SetPayload(kDetailsUrl, absl::Cord(details));
  return status;
}

}  // namespace

absl::Status CurrentExceptionAsStatus() {
  try {
    throw;
  } catch (const Error& error) {
    return ToStatus(error);
  } catch (const std::bad_alloc&) {
    return ToStatus(
        {Reason::kResourcesExceeded, "Resources exceeded during query execution: out of memory"});
  } catch (const std::exception& error) {
    return ToStatus(
        {Reason::kInternalError, std::string("Internal error in bqemu: ") + error.what()});
  }
}

ErrorDetails DetailsOf(const absl::Status& status) {
  const std::string payload(status.GetPayload(kDetailsUrl).value_or(absl::Cord()));
  const std::vector<std::string> parts = absl::StrSplit(payload, absl::MaxSplits(' ', 3));
  ErrorDetails details;
  int reason = 0;
  if (parts.size() == 4 && absl::SimpleAtoi(parts[0], &reason) &&
      absl::SimpleAtoi(parts[1], &details.position.line) &&
      absl::SimpleAtoi(parts[2], &details.position.column)) {
    details.reason = static_cast<Reason>(reason);
    details.notes = parts[3];
  }
  return details;
}

void Unwrap(const absl::Status& status) {
  if (!status.ok()) Throw(DetailsOf(status).reason, std::string(status.message()));
}

}  // namespace bqemu
