#pragma once

#include <string>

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
class CsvWriter {
 public:
  CsvWriter(std::span<const Field> columns, CsvStyle style);

  void AppendHeader(std::string& out) const;
  void AppendRows(std::string& out, const Batch& rows) const;

 private:
  // Writes a short cell that needs no quotes and returns its end, or else returns null.
  using QuickWriter = char* (*)(char* out, const Column& column, size_t row);

  void AppendCell(std::string& out, const Column& column, size_t row) const;

  std::span<const Field> columns_;
  CsvStyle style_;
  std::vector<QuickWriter> writers_;
  size_t marked_column_;
};

}  // namespace bqemu
