#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace bqemu {

// The file, line and column, the message, the source line with a caret, and any notes.
std::string DescribeError(const absl::Status& status, std::string_view file,
                          std::string_view script);

}  // namespace bqemu
