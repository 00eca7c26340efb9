#pragma once

#include <string>

#include "bqemu/column/batch.h"
#include "bqemu/metadata/descriptions.h"

// Brings rows that have types of their own into those of a schema, by the names of their columns
// and fields. Fields that they lack become NULL.

namespace bqemu {

struct Conformance {
  bool converts = false;         // Between types, where a cast loses nothing.
  bool ignores_unknown = false;  // Columns and fields that the schema lacks.
  bool keeps_unknown = false;
  bool fills_columns = false;  // Gives all the schema's columns, in its order.
};

RowSet ConformRows(const RowSet& rows, const Schema& schema, Conformance how);

// It enforces the parameters of `to`. `path` is for messages.
Column ConformColumn(const Column& column, const Type& to, const std::string& path,
                     Conformance how);

// `schema`, with the columns and fields that only `more` has.
Schema Extended(Schema schema, const Schema& more);

}  // namespace bqemu
