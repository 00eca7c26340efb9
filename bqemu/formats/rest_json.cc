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

void AppendTime(std::string& out, TypeKind kind, int64_t cell, bool in_micros) {
  if (cell == Range::kUnboundedStart || cell == Range::kUnboundedEnd) {
    out += "UNBOUNDED";
  } else if (kind == kTimestamp) {
    in_micros ? AppendText(out, cell) : AppendText(out, Numeric{Int128{cell} * 1000});
  } else if (kind == kDate) {
    AppendText(out, Date{cell});
  } else {
    kind == kTime ? AppendText(out, Time{cell}) : AppendText(out, Datetime{cell}, 'T');
    PadFraction(out, cell);
  }
}

// Without its quotes, and for a type whose text needs no escapes.
void AppendPlainScalar(std::string& out, const Column& column, size_t row, bool in_micros) {
  const TypeKind kind = column.type().kind();
  if (kind == kTimestamp || kind == kDatetime || kind == kTime) {
    AppendTime(out, kind, column.Get<int64_t>(row), in_micros);
  } else if (kind == kRange) {
    const Range range = column.Get<Range>(row);
    AppendTime(out += '[', column.type().element().kind(), range.start, in_micros);
    AppendTime(out += ", ", column.type().element().kind(), range.end, in_micros);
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

void AppendRow(std::string& out, std::span<const Column> columns, size_t row, bool in_micros);

void AppendCell(std::string& out, const Column& column, size_t row, bool in_micros) {
  out += "{\"v\":";
  if (column.IsNull(row)) {
    out += "null";
  } else if (column.type().is_struct()) {
    AppendRow(out, column.field_slots(), column.Slot(row), in_micros);
  } else if (column.type().is_array()) {
    const ArrayCell array = column.Get<ArrayCell>(row);
    out += '[';
    for (size_t i = 0; i < array.length; ++i)
      AppendCell(i > 0 ? out += ',' : out, column.elements(), array.offset + i, in_micros);
    out += ']';
  } else if (column.type().is(kString) || column.type().is(kJson)) {
    AppendJsonString(out, column.GetText(row));
  } else {
    AppendPlainScalar(out += '"', column, row, in_micros);
    out += '"';
  }
  out += '}';
}

void AppendRow(std::string& out, std::span<const Column> columns, size_t row, bool in_micros) {
  out += "{\"f\":[";
  for (const Column& column : columns)
    AppendCell(&column != columns.data() ? out += ',' : out, column, row, in_micros);
  out += "]}";
}

}  // namespace

size_t AppendRestRows(std::string& out, const RowSet& rows, size_t first, size_t count,
                      size_t most_bytes, bool in_micros) {
  size_t written = 0;
  out += '[';
  for (const Batch& batch : rows.batches) {
    for (size_t row = first;
         row < batch.size && written < count && (written == 0 || out.size() < most_bytes); ++row)
      AppendRow(written++ > 0 ? out += ',' : out, batch.columns, row, in_micros);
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
        AppendRow(count++ > 0 ? text += ',' : text, batch.columns, row, true);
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
