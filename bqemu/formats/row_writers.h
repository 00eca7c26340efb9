#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include "bqemu/column/batch.h"

namespace bqemu {

struct CsvStyle {
  // Otherwise text that a spreadsheet would run as a formula gets an apostrophe in front.
  bool verbatim = false;
  bool has_header = true;
  char separator = ',';
  bool marks_empty_rows = false;  // A row of NULLs gets one "", or readers would skip it as blank.
};

// RFC 4180. NULL is nothing and an empty string is ""; nested values are JSON.
void WriteCsv(std::ostream& out, const RowSet& rows, CsvStyle style = {});

// One object a row, with the encodings of TO_JSON_STRING: as an array, or one to a line.
void WriteJsonArray(std::ostream& out, const RowSet& rows);
void WriteJsonLines(std::ostream& out, const RowSet& rows);

// Aligned columns for a terminal. Control characters are shown as escapes.
void WriteTable(std::ostream& out, const RowSet& rows);

// The same, with at most so many rows and columns of text in a cell, and then the count of rows.
void WriteShortTable(std::ostream& out, const RowSet& rows, size_t most_rows, size_t widest);

// Text as such a table shows it.
struct TerminalText {
  explicit TerminalText(std::string_view raw, size_t widest = SIZE_MAX);

  std::string text;
  size_t width = 0;
};

}  // namespace bqemu
