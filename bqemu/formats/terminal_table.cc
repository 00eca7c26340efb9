#include <algorithm>
#include <string>
#include <vector>

#include <unicode/uchar.h>

#include "bqemu/base/utf8.h"
#include "bqemu/column/cell_text.h"
#include "bqemu/formats/row_writers.h"

// Rows in aligned columns, for people to read.

namespace bqemu {
namespace {

TerminalText CellText(const Column& column, size_t row, size_t widest) {
  std::string text;
  if (column.IsNull(row)) return TerminalText("NULL");
  column.type().is_array() || column.type().is_struct() ? AppendCellJson(text, column, row)
                                                        : AppendCellText(text, column, row);
  return TerminalText(text, widest);
}

// Cells are formatted twice, to measure and to print, so that memory does not grow with the rows.
void WriteAligned(std::ostream& out, const RowSet& rows, size_t widest) {
  std::vector<size_t> widths;
  widths.reserve(rows.schema.size());
  for (const Field& field : rows.schema) widths.push_back(TerminalText(field.name).width);
  for (const Batch& batch : rows.batches) {
    for (size_t c = 0; c < widths.size(); ++c) {
      for (size_t row = 0; row < batch.size; ++row)
        widths[c] = std::max(widths[c], CellText(batch.columns[c], row, widest).width);
    }
  }
  std::string rule = "+";
  for (const size_t width : widths) rule += std::string(width + 2, '-') + "+";
  const auto write_line = [&](auto cell_at) {
    std::string line = "|";
    for (size_t c = 0; c < widths.size(); ++c) {
      const TerminalText cell = cell_at(c);
      const std::string padding(widths[c] - cell.width, ' ');
      line += " " + (rows.schema[c].type.is_number() ? padding + cell.text : cell.text + padding) +
              " |";
    }
    out << line << '\n';
  };
  out << rule << '\n';
  write_line([&](size_t c) { return TerminalText(rows.schema[c].name); });
  out << rule << '\n';
  for (const Batch& batch : rows.batches) {
    for (size_t row = 0; row < batch.size; ++row)
      write_line([&](size_t c) { return CellText(batch.columns[c], row, widest); });
  }
  if (rows.CountRows() > 0) out << rule << '\n';
}

}  // namespace

TerminalText::TerminalText(std::string_view raw, size_t widest) {
  for (size_t offset = 0; offset < raw.size();) {
    if (width >= widest) {
      text += "...";
      width += 3;
      return;
    }
    const size_t start = offset;
    const auto code = static_cast<UChar32>(NextCodePoint(raw, offset));
    if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {
      const std::string escape = code == '\n'   ? "\\n"
                                 : code == '\t' ? "\\t"
                                                : absl::StrFormat("\\x%02x", code);
      text += escape;
      width += escape.size();
      continue;
    }
    text += raw.substr(start, offset - start);
    if (code < 0x7F) {
      ++width;
    } else if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) == 0) {
      const int kind = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
      width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
    }
  }
}

void WriteTable(std::ostream& out, const RowSet& rows) { WriteAligned(out, rows, SIZE_MAX); }

void WriteShortTable(std::ostream& out, const RowSet& rows, size_t most_rows, size_t widest) {
  RowSet shown{rows.schema};
  size_t count = 0;
  for (const Batch& batch : rows.batches) {
    if (count == most_rows) break;
    count +=
        shown.batches.emplace_back(batch.Slice(0, std::min(batch.size, most_rows - count))).size;
  }
  WriteAligned(out, shown, widest);
  const size_t all = rows.CountRows();
  out << all << (all == 1 ? " row" : " rows")
      << (count < all ? absl::StrFormat(", of which %d are shown\n", count) : "\n");
}

}  // namespace bqemu
