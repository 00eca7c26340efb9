#pragma once

#include <string_view>

#include "bqemu/column/column.h"
#include "bqemu/formats/document.h"
#include "bqemu/types/value.h"

namespace bqemu {

// Reads a value as `bq query --parameter` spells it: a scalar as CAST reads it, BYTES in base64,
// an ARRAY or a STRUCT as JSON, and NULL as that word.
Value ReadValue(std::string_view text, const Type& type);

// The same for a scalar, where no word means NULL.
Value ReadScalar(std::string_view text, const Type& type);

Value ReadValue(const Document& written, const Type& type);

// JSON values from their texts. If `safe`, one that is malformed is NULL.
Column ParseJsonTexts(const Column& texts, bool safe);

// A type as SQL spells it, such as "ARRAY<STRING(10)>".
Type ReadType(std::string_view text);

}  // namespace bqemu
