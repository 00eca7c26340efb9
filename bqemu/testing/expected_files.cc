#include "bqemu/testing/expected_files.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include <absl/strings/str_replace.h>

#include "bqemu/base/text.h"
#include "bqemu/formats/conform.h"
#include "bqemu/formats/row_reader.h"
#include "bqemu/formats/row_writers.h"

namespace bqemu::testing {
namespace {

// Those of the old file if it is there and still fits, and otherwise all that are not ignored.
Schema ColumnsToWrite(const std::string& path, const Result& actual, const RowComparison& how) {
  Schema schema = SchemaOf(actual.schema());
  const absl::StatusOr<RowSet> old =
      Guarded([&] { return ReadRows({Source::OfFile(path)}, {}, {&schema}); });
  if (old.ok() && !old->schema.empty()) return SchemaOf(old->schema);
  std::erase_if(schema, [&](const ColumnInfo& column) { return how.Ignores(column.name); });
  return schema;
}

// So that the file changes only where the rows do.
void SortRows(RowSet& rows) {
  std::vector<std::pair<std::vector<std::pair<int64_t, std::string>>, Batch>> keyed;
  for (const Batch& batch : rows.batches) {
    for (size_t row = 0; row < batch.size; ++row) {
      auto& [key, alone] = keyed.emplace_back();
      alone = batch.Slice(row, 1);
      for (const Column& column : alone.columns) {
        const Value value = column.GetValue(0);
        const auto* number = std::get_if<int64_t>(&value.data());
        key.emplace_back(number != nullptr ? *number : INT64_MIN, value.ToSql());
      }
    }
  }
  std::ranges::sort(keyed, {}, [](const auto& entry) -> const auto& { return entry.first; });
  rows.batches.clear();
  for (auto& [key, alone] : keyed) rows.batches.push_back(std::move(alone));
}

std::string Format(const std::string& path, const RowSet& rows) {
  const std::string name = AsciiLower(path);
  const std::optional<FileFormat> format = FormatOfName(name);
  if (!format || format == FileFormat::kParquet || name.ends_with(".gz"))
    FailAs(Reason::kInvalid, "cannot update %s: only CSV, TSV, JSON and YAML are written", path);
  std::ostringstream out;
  if (format == FileFormat::kCsv) {
    WriteCsv(out, rows,
             {.verbatim = true, .separator = SeparatorOfName(name), .marks_empty_rows = true});
  } else if (format == FileFormat::kYaml || name.ends_with(".json")) {
    WriteJsonArray(out, rows);
  } else {
    WriteJsonLines(out, rows);
  }
  return std::move(out).str();
}

}  // namespace

bool UpdateExpectedFile(const std::string& path, const Result& actual, const RowComparison& how) {
  const auto matches = [&](std::string_view text) {
    const absl::StatusOr<std::string> diff = DiffRows(actual, {path, std::string(text)}, how);
    return diff.ok() && diff->empty();
  };
  if (const auto old = Guarded([&] { return Source::OfFile(path); });
      old.ok() && matches(old->bytes))
    return false;
  RowSet rows =
      ConformRows(*actual.row_set(), ColumnsToWrite(path, actual, how), {.ignores_unknown = true});
  if (!how.ordered) SortRows(rows);
  const std::string text = Format(path, rows);
  if (!matches(text))
    FailAs(Reason::kInvalid,
           "cannot update %s: its format would not keep these rows, as CSV does not keep a row of "
           "NULL strings; use .jsonl",
           path);
  WriteFile(path, text);
  return true;
}

}  // namespace bqemu::testing
