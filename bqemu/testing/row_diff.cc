#include "bqemu/testing/row_diff.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/formats/row_reader.h"
#include "bqemu/formats/row_writers.h"
#include "bqemu/testing/row_matching.h"

namespace bqemu::testing {
namespace {

constexpr size_t kMostShown = 20;
constexpr size_t kWidestCell = 200;

std::vector<Row> RowsOf(const RowSet& rows, std::span<const Field> columns) {
  const Schema schema = SchemaOf(rows.schema);
  std::vector<Row> all(rows.CountRows());
  for (const Field& column : columns) {
    const size_t index = FindColumn(schema, column.name) - schema.data();
    auto row = all.begin();
    for (const Batch& batch : rows.batches) {
      for (size_t i = 0; i < batch.size; ++i) row++->push_back(batch.columns[index].GetValue(i));
    }
  }
  return all;
}

// Text has quotes, so that its spaces show and "NULL" is not NULL.
std::string Show(const Value& value) {
  if (value.is_null()) return "NULL";
  const std::span<const Field> fields = value.type().fields();
  size_t index = 0;
  if (value.type().is_array()) return "[" + Join(value.children(), ", ", Show) + "]";
  if (value.type().is_struct())
    return "{" +
           Join(value.children(), ", ",
                [&](const Value& field) { return fields[index++].name + ": " + Show(field); }) +
           "}";
  return value.type().is(TypeKind::kString) || value.type().is(TypeKind::kBytes) ? value.ToSql()
                                                                                 : value.ToString();
}

class DiffTable {
 public:
  DiffTable(std::span<const Field> columns, const RowComparison& how) : how_(how) {
    std::vector<Cell>& header = lines_.emplace_back(1, Cell{TerminalText("")});
    for (const Field& column : columns) header.push_back({TerminalText(column.name)});
  }

  void Add(const Row* expected, const Row* actual, size_t position) {
    const char* colour = actual == nullptr ? kRed : expected == nullptr ? kGreen : nullptr;
    const std::string label = actual == nullptr     ? "- missing"
                              : expected == nullptr ? "+ unexpected"
                                                    : "~ differs";
    std::vector<Cell>& line = lines_.emplace_back(
        1, Cell{TerminalText(how_.ordered ? absl::StrFormat("%s (row %d)", label, position + 1)
                                          : label),
                colour});
    const Row& shown = expected != nullptr ? *expected : *actual;
    for (size_t c = 0; c < shown.size(); ++c) {
      const bool differs = colour == nullptr && !CellsMatch(shown[c], (*actual)[c], how_.tolerance);
      line.push_back(
          differs ? Cell{TerminalText("*" + Show(shown[c]) + " -> " + Show((*actual)[c]) + "*",
                                      10 * kWidestCell),
                         kYellow}
                  : Cell{TerminalText(Show(shown[c]), kWidestCell), colour});
    }
  }

  std::string ToString() const {
    std::vector<size_t> widths(lines_[0].size());
    for (const std::vector<Cell>& line : lines_) {
      for (size_t c = 0; c < line.size(); ++c) widths[c] = std::max(widths[c], line[c].text.width);
    }
    std::string out;
    for (const std::vector<Cell>& line : lines_) {
      for (size_t c = 0; c < line.size(); ++c) {
        const auto& [text, colour] = line[c];
        out += how_.colour && colour != nullptr ? colour + text.text + "\x1B[0m" : text.text;
        out += c + 1 == line.size() ? "\n" : std::string(widths[c] - text.width, ' ') + " | ";
      }
    }
    return out;
  }

 private:
  static constexpr const char* kRed = "\x1B[31m";
  static constexpr const char* kGreen = "\x1B[32m";
  static constexpr const char* kYellow = "\x1B[1;33m";

  struct Cell {
    TerminalText text;
    const char* colour = nullptr;
  };

  const RowComparison& how_;
  std::vector<std::vector<Cell>> lines_;
};

std::string Diff(const RowSet& actual, const ExpectedRows& written, const RowComparison& how) {
  const Schema schema = SchemaOf(actual.schema);
  const Source source{written.name, written.text, nullptr, written.first_line};
  for (const std::string& name : how.ignore_columns) {
    if (FindColumn(schema, name) == nullptr)
      source.FailAt(source.bytes.data(), "", "no such column to ignore: " + QuoteForMessage(name));
  }
  ReadOptions options;
  if (written.is_json_from_yaml)
    options = {.format = FileFormat::kJson, .has_json_in_strings = true};
  const RowSet expected = ReadRows({source}, options, {&schema});
  std::vector<Field> columns = expected.CountRows() > 0 ? expected.schema : actual.schema;
  std::erase_if(columns, [&](const Field& column) { return how.Ignores(column.name); });
  if (columns.empty() && !how.ignore_columns.empty())
    source.FailAt(source.bytes.data(), "",
                  "every column that is named is also ignored, so no value would be compared");
  const std::vector<Row> wanted =
      RowsOf(expected, expected.CountRows() > 0 ? std::span(columns) : std::span<Field>());
  const std::vector<Row> got = RowsOf(actual, columns);
  const std::vector<Mismatch> mismatches =
      (how.ordered ? MatchInOrder : MatchInAnyOrder)(wanted, got, how.tolerance);
  if (mismatches.empty()) return "";

  DiffTable table(columns, how);
  for (const auto& [e, a] : std::span(mismatches).first(std::min(mismatches.size(), kMostShown)))
    table.Add(e ? &wanted[*e] : nullptr, a ? &got[*a] : nullptr, e.value_or(a.value_or(0)));
  const size_t matching = got.size() - std::ranges::count_if(mismatches, [](const Mismatch& each) {
                            return each.actual.has_value();
                          });
  return absl::StrFormat(
      "expected %d row%s and got %d, of which %d match%s; a cell that differs is *expected -> "
      "actual*\n%s%s",
      wanted.size(), wanted.size() == 1 ? "" : "s", got.size(), matching, matching == 1 ? "es" : "",
      table.ToString(),
      mismatches.size() > kMostShown
          ? absl::StrFormat("and %d more\n", mismatches.size() - kMostShown)
          : "");
}

}  // namespace

bool RowComparison::Ignores(std::string_view column) const {
  return std::ranges::any_of(
      ignore_columns, [&](const std::string& name) { return EqualsIgnoreCase(name, column); });
}

absl::StatusOr<std::string> DiffRows(const Result& actual, const ExpectedRows& expected,
                                     const RowComparison& how) {
  if (!actual.has_rows()) return "expected rows, but the last statement was not a query\n";
  return Guarded([&] { return Diff(*actual.row_set(), expected, how); });
}

}  // namespace bqemu::testing
