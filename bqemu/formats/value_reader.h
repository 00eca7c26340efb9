#pragma once

#include <string_view>

#include "bqemu/types/value.h"

namespace bqemu {

// Reads a value as `bq query --parameter` spells it: a scalar as CAST reads it, BYTES in base64,
// an ARRAY or a STRUCT as JSON, and NULL as that word.
Value ReadValue(std::string_view text, const Type& type);

}  // namespace bqemu
