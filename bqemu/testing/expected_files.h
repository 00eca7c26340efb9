#pragma once

#include <string>

#include "bqemu/testing/row_diff.h"

namespace bqemu::testing {

// Writes `actual` to the file at `path`, unless that matches already. The file keeps its choice of
// columns. Returns whether it wrote.
bool UpdateExpectedFile(const std::string& path, const Result& actual, const RowComparison& how);

}  // namespace bqemu::testing
