#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "bqemu/column/column.h"

namespace bqemu {

// Writes a scalar that is not NULL as CAST to STRING does in UTC, but BYTES in base64.
void AppendCellText(std::string& out, const Column& column, size_t row);

// Writes any value as JSON, in the encodings of TO_JSON_STRING. For a caller that will refuse more
// than `most` bytes in `out`, it skips the elements past that.
void AppendCellJson(std::string& out, const Column& column, size_t row, size_t most = SIZE_MAX);

}  // namespace bqemu
