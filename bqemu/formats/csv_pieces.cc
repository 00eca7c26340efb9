#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/csv_layout.h"
#include "bqemu/formats/pieces.h"

namespace bqemu {
namespace {

using Token = RawCell::Token;

bool IsEmpty(const RawCell& cell) {
  return cell.size == 0 || (cell.data[0] <= ' ' && TrimAsciiSpace(cell.text()).empty());
}

class CsvPieceReader {
 public:
  CsvPieceReader(const CsvLayout& layout, bool is_declared, ColumnReader& rows,
                 ReadContext& context)
      : layout_(layout), options_(context.options), rows_(rows), context_(context) {
    context.has_semicolons = layout.dialect.separator == ';';
    std::vector<bool> is_taken;
    for (const std::string& name : layout.names) {
      const size_t position = targets_.size();
      std::optional<size_t>& target = targets_.emplace_back();
      if (name.empty() && is_declared) continue;
      target =
          rows.FieldNamed(name.empty() ? absl::StrFormat("%s%d", kUnnamedPrefix, position) : name,
                          position, layout.header, context);
      is_taken.resize(rows.fields().size());
      if (target && is_taken[*target]) {
        const std::string& earlier =
            layout.names[std::ranges::find(targets_, target) - targets_.begin()];
        context.source.FailAt(layout.header, name,
                              EqualsIgnoreCase(earlier, name)
                                  ? "the header has this name twice"
                                  : "this and " + QuoteForMessage(earlier) +
                                        " come to the same name of a column; rename one");
      }
      if (target) is_taken[*target] = true;
    }
  }

  Column Read(std::string_view text) {
    std::vector<Vector<RawCell>> fields(rows_.fields().size());
    Vector<RawCell> records;
    // Line breaks may be in quotes, so their count alone could ask for far too much.
    const size_t most_rows =
        1 + std::min<size_t>(std::ranges::count(text, layout_.dialect.line_end),
                             text.size() / std::max<size_t>(fields.size(), 1));
    records.reserve(most_rows);
    for (Vector<RawCell>& field : fields) field.reserve(most_rows);
    CsvScanner scanner(text, layout_.dialect, context_.unescaped);
    for (std::vector<RawCell> cells; !scanner.done();) {
      const char* start = scanner.position();
      if (const CsvScanner::Fault fault = scanner.ReadRecord(cells);
          fault != CsvScanner::Fault::kNone) {
        Fail(cells, cells.size() - 1,
             fault == CsvScanner::Fault::kUnclosedQuote
                 ? "a quote opens here and is never closed"
                 : "text follows the closing quote; inside quotes, write a quote twice");
      }
      if (IsBlankRow(cells)) continue;
      if (static_cast<size_t>(scanner.position() - start) > kMaxValueBytes)
        Fail(cells, 0, "the row is over 100 MiB long");
      Check(cells);
      cells.resize(targets_.size());
      for (size_t i = 0; i < cells.size(); ++i) {
        if (targets_[i]) fields[*targets_[i]].push_back(cells[i]);
      }
      records.push_back({start, start, 0, Token::kJsonObject});
    }
    return rows_.ReadFields(records, std::move(fields), context_);
  }

 private:
  // Quotes show that a row was meant, unless they are around every cell of a wide file.
  bool IsBlankRow(RawCells cells) const {
    if (!std::ranges::all_of(cells, IsEmpty) || (cells.size() > 1 && options_.as_bigquery))
      return false;
    return (cells.size() > 1 && layout_.quotes_everything) ||
           std::ranges::all_of(cells, [](const RawCell& cell) { return cell.data == cell.origin; });
  }

  [[noreturn]] void Fail(RawCells cells, size_t index, std::string_view problem) const {
    context_.source.FailAt(cells[index].origin,
                           index < layout_.names.size() ? layout_.names[index] : "", problem);
  }

  // Also makes nulls of the markers for them.
  void Check(std::span<RawCell> cells) const {
    const auto fail_on_count = [&] {
      context_.source.FailAt(
          cells[0].origin, "",
          absl::StrFormat(
              "the row has %d cells, where there are %d columns%s", cells.size(), targets_.size(),
              cells.size() > targets_.size() ? "; text with a separator in it needs quotes" : ""));
    };
    if (cells.size() < targets_.size() && !options_.allows_jagged_rows) fail_on_count();
    for (size_t i = 0; i < cells.size(); ++i) {
      if (i >= targets_.size() || !targets_[i]) {
        if (options_.ignores_unknown || (IsEmpty(cells[i]) && !options_.as_bigquery)) continue;
        i >= targets_.size()
            ? fail_on_count()
            : Fail(cells, i, "a value is in a column that the header does not name");
      }
      if (layout_.quotes_everything && cells[i].size == 0) cells[i].token = Token::kNull;
      if (!options_.null_markers.empty())
        cells[i].token = std::ranges::contains(options_.null_markers, cells[i].text())
                             ? Token::kNull
                             : Token::kText;
      if (!options_.allows_quoted_newlines && cells[i].data != cells[i].origin &&
          cells[i].text().contains('\n'))
        Fail(cells, i, "a line break in quotes needs the option allow_quoted_newlines");
    }
  }

  const CsvLayout& layout_;
  const ReadOptions& options_;
  ColumnReader& rows_;
  ReadContext& context_;
  std::vector<std::optional<size_t>> targets_;  // The field that each of a record's cells goes to.
};

}  // namespace

std::vector<FilePiece> CutCsvFile(const Source& source, const Schema* schema,
                                  const ReadOptions& options) {
  const auto layout = std::make_shared<const CsvLayout>(FindCsvLayout(source, schema, options));
  const auto read = [layout, schema](std::string_view text, ColumnReader& rows,
                                     ReadContext& context) {
    return CsvPieceReader(*layout, schema != nullptr, rows, context).Read(text);
  };
  std::vector<FilePiece> pieces;
  for (const std::string_view text : CutCsv(layout->data, layout->dialect, kPieceBytes))
    pieces.push_back({&source, text, read});
  return pieces;
}

}  // namespace bqemu
