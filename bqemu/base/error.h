#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include <absl/strings/str_format.h>

#include "bqemu/base/position.h"
#include "bqemu/base/reason.h"

namespace bqemu {

// Why a statement failed. Thrown inside the engine; the public API turns it into a Status.
class Error : public std::exception {
 public:
  Error(Reason reason, std::string message, Position position = {})
      : reason_(reason), message_(std::move(message)), position_(position) {}

  Reason reason() const { return reason_; }
  const std::string& message() const { return message_; }  // Without the position.
  Position position() const { return position_; }
  const char* what() const noexcept override { return message_.c_str(); }

  // Whether an EXCEPTION handler may see it. A missing feature must not look like a refusal.
  bool catchable() const { return reason_ < Reason::kNotImplemented; }

  // The message, followed by " at [line:column]" if there is a position.
  virtual std::string Describe() const;

  // Whole lines that tell more.
  virtual std::string Notes() const { return ""; }

 private:
  Reason reason_;
  std::string message_;
  Position position_;
};

// Out of line, so that the many places that can fail stay small.
[[noreturn]] void Throw(Reason reason, std::string message, Position position = {});

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void Fail(const absl::FormatSpec<Args...>& format,
                                                 const Args&... args) {
  Throw(Reason::kInvalidQuery, absl::StrFormat(format, args...));
}

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void FailAt(Position position,
                                                   const absl::FormatSpec<Args...>& format,
                                                   const Args&... args) {
  Throw(Reason::kInvalidQuery, absl::StrFormat(format, args...), position);
}

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void FailAs(Reason reason,
                                                   const absl::FormatSpec<Args...>& format,
                                                   const Args&... args) {
  Throw(reason, absl::StrFormat(format, args...));
}

[[noreturn]] void NotImplemented(std::string_view feature, Position position = {});

// For states that only a fault in bqemu can reach.
[[noreturn]] void InternalError(std::string_view what);

}  // namespace bqemu
