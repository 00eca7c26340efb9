#include "bqemu/formats/rest_json.h"

#include <array>
#include <charconv>
#include <cmath>

#include "bqemu/column/cell_text.h"
#include "bqemu/formats/schema_json.h"
#include "bqemu/types/json_string.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"
#include "bqemu/types/time_text.h"

namespace bqemu {
namespace {

using enum TypeKind;

// Clients expect six digits after the point, or none.
void PadFraction(std::string& out, int64_t micros) {
  if (micros % 1'000'000 != 0 && micros % 1000 == 0) out += "000";
}

void AppendTime(std::string& out, TypeKind kind, int64_t cell, RestTimestamps timestamps) {
  if (cell == Range::kUnboundedStart || cell == Range::kUnboundedEnd) {
    out += "UNBOUNDED";
  } else if (kind == kTimestamp && timestamps == RestTimestamps::kMicros) {
    AppendText(out, cell);
  } else if (kind == kTimestamp && timestamps == RestTimestamps::kSeconds) {
    AppendText(out, Numeric{Int128{cell} * 1000});
  } else if (kind == kDate) {
    AppendText(out, Date{cell});
  } else {
    kind == kTime ? AppendText(out, Time{cell}) : AppendText(out, Datetime{cell}, 'T');
    PadFraction(out, cell);
    if (kind == kTimestamp) out += 'Z';
  }
}

// Without its quotes, and for a type whose text needs no escapes.
void AppendPlainScalar(std::string& out, const Column& column, size_t row,
                       RestTimestamps timestamps) {
  const TypeKind kind = column.type().kind();
  if (kind == kTimestamp || kind == kDatetime || kind == kTime) {
    AppendTime(out, kind, column.Get<int64_t>(row), timestamps);
  } else if (kind == kRange) {
    const Range range = column.Get<Range>(row);
    AppendTime(out += '[', column.type().element().kind(), range.start, timestamps);
    AppendTime(out += ", ", column.type().element().kind(), range.end, timestamps);
    out += ')';
  } else if (kind != kFloat64) {
    AppendCellText(out, column, row);
  } else if (const double x = column.Get<double>(row); !std::isfinite(x)) {
    out += std::isnan(x) ? "NaN" : x > 0 ? "Infinity" : "-Infinity";
  } else {
    std::array<char, 32> text{};
    const std::string_view shortest(text.data(), std::to_chars(text.begin(), text.end(), x).ptr);
    out += shortest;
    if (shortest.find_first_of(".e") == shortest.npos) out += ".0";
  }
}

void AppendRow(std::string& out, std::span<const Column> columns, size_t row,
               RestTimestamps timestamps);

void AppendCell(std::string& out, const Column& column, size_t row, RestTimestamps timestamps) {
  out += "{\"v\":";
  if (column.IsNull(row)) {
    out += "null";
  } else if (column.type().is_struct()) {
    AppendRow(out, column.field_slots(), column.Slot(row), timestamps);
  } else if (column.type().is_array()) {
    const ArrayCell array = column.Get<ArrayCell>(row);
    out += '[';
    for (size_t i = 0; i < array.length; ++i)
      AppendCell(i > 0 ? out += ',' : out, column.elements(), array.offset + i, timestamps);
    out += ']';
  } else if (column.type().is(kString) || column.type().is(kJson)) {
    AppendJsonString(out, column.GetText(row));
  } else {
    AppendPlainScalar(out += '"', column, row, timestamps);
    out += '"';
  }
  out += '}';
}

void AppendRow(std::string& out, std::span<const Column> columns, size_t row,
               RestTimestamps timestamps) {
  out += "{\"f\":[";
  for (const Column& column : columns)
    AppendCell(&column != columns.data() ? out += ',' : out, column, row, timestamps);
  out += "]}";
}

}  // namespace

size_t AppendRestRows(std::string& out, const RowSet& rows, size_t first, size_t count,
                      size_t most_bytes, RestTimestamps timestamps) {
  size_t written = 0;
  out += '[';
  for (const Batch& batch : rows.batches) {
    for (size_t row = first;
         row < batch.size && written < count && (written == 0 || out.size() < most_bytes); ++row)
      AppendRow(written++ > 0 ? out += ',' : out, batch.columns, row, timestamps);
    first -= std::min(first, batch.size);
  }
  out += ']';
  return written;
}

std::string DmlMembersJson(const DmlStatistics& dml) {
  return absl::StrFormat(
      R"("numDmlAffectedRows":"%d","dmlStats":{"insertedRowCount":"%d","updatedRowCount":"%d","deletedRowCount":"%d"})",
      dml.affected(), dml.inserted, dml.updated, dml.deleted);
}

void WriteRestResult(std::ostream& out, size_t script, const Statistics& statistics,
                     const RowSet* rows) {
  std::string text =
      absl::StrFormat(R"({"script":%d,"statementType":"%s")", script, statistics.statement_type);
  if (rows != nullptr) {
    AppendSchemaJson(text += ",\"schema\":", SchemaOf(rows->schema));
    text += ",\"rows\":[";
    size_t count = 0;
    for (const Batch& batch : rows->batches) {
      for (size_t row = 0; row < batch.size; ++row)
        AppendRow(count++ > 0 ? text += ',' : text, batch.columns, row, RestTimestamps::kMicros);
      out << text;
      text.clear();
    }
    absl::StrAppendFormat(&text, R"(],"totalRows":"%d")", count);
  }
  if (statistics.dml) text += ',' + DmlMembersJson(*statistics.dml);
  absl::StrAppendFormat(
      &text, R"(,"totalBytesProcessed":"%d","totalBytesBilled":"%d","elapsedMicros":%d})",
      statistics.bytes_processed, statistics.bytes_billed,
      std::chrono::duration_cast<std::chrono::microseconds>(statistics.elapsed).count());
  out << text << '\n';
}

void WriteRestError(std::ostream& out, size_t script, std::string_view reason,
                    std::string_view message) {
  std::string text =
      absl::StrFormat(R"({"script":%d,"error":{"reason":"%s","message":)", script, reason);
  AppendJsonString(text, message);
  out << text << "}}\n";
}

}  // namespace bqemu
