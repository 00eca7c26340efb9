#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "bqemu/result.h"

// What the command line tells people, as opposed to the rows that it prints.

namespace bqemu::cli {

// The file, line and column, the message, the source line with a caret, and any call stack.
std::string DescribeError(const absl::Status& status, std::string_view file,
                          std::string_view script);

// One line of time, bytes, partitions and rows.
std::string DescribeStatistics(const Result& result, std::string_view file);

// "15.3 MiB".
std::string FormatBytes(int64_t bytes);

}  // namespace bqemu::cli
