#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status.h>

#include "bqemu/server/message.h"

namespace bqemu::server {

// A failure as the API reports it.
struct HttpError : std::runtime_error {
  HttpError(int code, std::string why, const std::string& message)
      : std::runtime_error(message), status(code), reason(std::move(why)) {}

  // Never with a status or a reason that makes clients try again, since it would fail again.
  explicit HttpError(const absl::Status& failure);

  int status;
  std::string reason;
};

// An ErrorProto.
std::string ErrorJson(const HttpError& error);

Response ErrorResponse(const HttpError& error);

size_t BodyLimit(std::string_view target);
HttpError BodyTooLarge(size_t limit);

}  // namespace bqemu::server
