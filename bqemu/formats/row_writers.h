#pragma once

#include <cstddef>
#include <ostream>

#include "bqemu/column/batch.h"

namespace bqemu {

// RFC 4180, with a header. NULL is nothing and an empty string is ""; nested values are JSON.
// Unless `verbatim`, text that a spreadsheet would run as a formula gets an apostrophe in front.
void WriteCsv(std::ostream& out, const RowSet& rows, bool verbatim = false);

// One object a row, with the encodings of TO_JSON_STRING: as an array, or one to a line.
void WriteJsonArray(std::ostream& out, const RowSet& rows);
void WriteJsonLines(std::ostream& out, const RowSet& rows);

// Aligned columns for a terminal. Control characters are shown as escapes.
void WriteTable(std::ostream& out, const RowSet& rows);

}  // namespace bqemu
