#pragma once

#include <string_view>

#include "bqemu/catalog/definitions.h"

// BigQuery holds values that have left a query, for a table or a result, to stricter rules.

namespace bqemu {

// Names the unnamed fields of STRUCTs _field_1 and so on.
Type WithNamedFields(const Type& type);

// Turns NULL arrays into empty ones, and fails on a NULL element or on a NULL that `schema`
// forbids.
Column CheckForWriting(const Column& column, const ColumnSchema& schema);

}  // namespace bqemu
