#pragma once

#include <cstdint>
#include <string_view>

namespace bqemu {

// The kinds of failure, as BigQuery's error responses distinguish them.
enum class Reason : uint8_t {
  kInvalidQuery,
  kInvalid,
  kNotFound,
  kDuplicate,
  kAccessDenied,
  kResourceInUse,
  kResourcesExceeded,
  kBytesBilledLimitExceeded,
  kNotImplemented,  // Valid BigQuery that bqemu cannot run.
  kStopped,
  kTimeout,
  kInternalError,
};

// The `reason` field of an error response, such as "invalidQuery".
std::string_view ReasonName(Reason reason);

}  // namespace bqemu
