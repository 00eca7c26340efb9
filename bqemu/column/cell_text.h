#pragma once

#include <cstddef>
#include <string>

#include "bqemu/column/column.h"

namespace bqemu {

// Writes a scalar that is not NULL as CAST to STRING does in UTC, but BYTES in base64.
void AppendCellText(std::string& out, const Column& column, size_t row);

// Writes any value as JSON, in the encodings of TO_JSON_STRING.
void AppendCellJson(std::string& out, const Column& column, size_t row);

}  // namespace bqemu
