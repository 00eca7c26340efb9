#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include <absl/status/statusor.h>

#include "bqemu/base/position.h"
#include "bqemu/base/reason.h"

// Inside, a failure is an Error that is thrown. Across the public API it is a Status.

namespace bqemu {

// What a failure knows beyond its message, which is in BigQuery's words.
struct ErrorDetails {
  Reason reason = Reason::kInternalError;
  Position position;  // In the script, if the error has a place there.
  std::string notes;  // Lines that tell more: the sides of a failed ASSERT, and the call stack.
};

ErrorDetails DetailsOf(const absl::Status& status);

// For the exception that is being handled.
absl::Status CurrentExceptionAsStatus();

// What `body` returns or throws.
template <typename Body, typename Returned = std::invoke_result_t<Body>>
std::conditional_t<std::is_void_v<Returned>, absl::Status, absl::StatusOr<Returned>> Guarded(
    Body body) {
  try {
    if constexpr (std::is_void_v<Returned>) {
      body();
      return absl::OkStatus();
    } else {
      return body();
    }
  } catch (...) {
    return CurrentExceptionAsStatus();
  }
}

// The reverse, for front ends: these throw an Error with the status's reason and message.
void Unwrap(const absl::Status& status);

template <typename T>
T Unwrap(absl::StatusOr<T> value) {
  Unwrap(value.status());
  return *std::move(value);
}

}  // namespace bqemu
