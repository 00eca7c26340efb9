#pragma once

#include <string>
#include <string_view>

#include "bqemu/result.h"

namespace bqemu::cli {

// One line of time, bytes, partitions and rows.
std::string DescribeStatistics(const Statistics& statistics);

// The same, after the statement's file and line.
std::string DescribeStatistics(const Result& result, std::string_view file);

}  // namespace bqemu::cli
