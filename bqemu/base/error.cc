#include "bqemu/base/error.h"

#include <array>

namespace bqemu {

std::string_view ReasonName(Reason reason) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"invalidQuery", "invalid", "notFound", "duplicate", "accessDenied", "resourceInUse",
       "resourcesExceeded", "bytesBilledLimitExceeded", "notImplemented", "stopped", "timeout",
       "internalError"});
  return kNames[static_cast<size_t>(reason)];
}

std::string Error::Describe() const {
  if (!position_) return message_;
  return absl::StrFormat("%s at [%d:%d]", message_, position_.line, position_.column);
}

void Throw(Reason reason, std::string message, Position position) {
  throw Error(reason, std::move(message), position);
}

void NotImplemented(std::string_view feature, Position position) {
  Throw(Reason::kNotImplemented, absl::StrFormat("bqemu does not support %s yet", feature),
        position);
}

void InternalError(std::string_view what) {
  FailAs(Reason::kInternalError, "Internal error in bqemu: %s", what);
}

}  // namespace bqemu
