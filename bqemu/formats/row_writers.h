#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include "bqemu/base/thread_pool.h"
#include "bqemu/column/batch.h"
#include "bqemu/formats/csv_writer.h"

namespace bqemu {

void WriteCsv(std::ostream& out, const RowSet& rows, CsvStyle style = {},
              ThreadPool* threads = nullptr);

// One object a row, with the encodings of TO_JSON_STRING: as an array, or one to a line.
void WriteJsonArray(std::ostream& out, const RowSet& rows, ThreadPool* threads = nullptr);
void WriteJsonLines(std::ostream& out, const RowSet& rows, ThreadPool* threads = nullptr);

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
