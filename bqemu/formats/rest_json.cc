#include "bqemu/formats/rest_json.h"

#include <array>
#include <charconv>
#include <cmath>

#include "bqemu/column/cell_text.h"
#include "bqemu/types/json_string.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/time_text.h"

namespace bqemu {
namespace {

using enum TypeKind;

std::string_view RestTypeName(const Type& type) {
  switch (type.kind()) {
    case kInt64:
      return "INTEGER";
    case kFloat64:
      return "FLOAT";
    case kBool:
      return "BOOLEAN";
    case kStruct:
      return "RECORD";
    default:
      return KindName(type.kind());
  }
}

void AppendFields(std::string& out, std::span<const Field> fields) {
  out += "\"fields\":[";
  for (const Field& field : fields) {
    const Type& type = field.type.is_array() ? field.type.element() : field.type;
    out += &field == fields.data() ? "{\"name\":" : ",{\"name\":";
    AppendJsonString(out, field.name);
    absl::StrAppendFormat(&out, R"(,"type":"%s","mode":"%s")", RestTypeName(type),
                          field.type.is_array() ? "REPEATED" : "NULLABLE");
    if (type.is(kRange))
      absl::StrAppendFormat(&out, R"(,"rangeElementType":{"type":"%s"})",
                            RestTypeName(type.element()));
    if (type.is_struct()) AppendFields(out += ',', type.fields());
    out += '}';
  }
  out += ']';
}

void AppendTime(std::string& out, TypeKind kind, int64_t cell) {
  if (cell == Range::kUnboundedStart || cell == Range::kUnboundedEnd) {
    out += "UNBOUNDED";
  } else if (kind == kTimestamp) {
    AppendText(out, cell);
  } else {
    kind == kDate ? AppendText(out, Date{cell}) : AppendText(out, Datetime{cell}, 'T');
  }
}

// Without its quotes, and for a type whose text needs no escapes.
void AppendPlainScalar(std::string& out, const Column& column, size_t row) {
  const TypeKind kind = column.type().kind();
  if (kind == kTimestamp || kind == kDatetime) {
    AppendTime(out, kind, column.Get<int64_t>(row));
  } else if (kind == kRange) {
    const Range range = column.Get<Range>(row);
    AppendTime(out += '[', column.type().element().kind(), range.start);
    AppendTime(out += ", ", column.type().element().kind(), range.end);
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

void AppendRow(std::string& out, std::span<const Column> columns, size_t row);

void AppendCell(std::string& out, const Column& column, size_t row) {
  out += "{\"v\":";
  if (column.IsNull(row)) {
    out += "null";
  } else if (column.type().is_struct()) {
    AppendRow(out, column.field_slots(), column.Slot(row));
  } else if (column.type().is_array()) {
    const ArrayCell array = column.Get<ArrayCell>(row);
    out += '[';
    for (size_t i = 0; i < array.length; ++i)
      AppendCell(i > 0 ? out += ',' : out, column.elements(), array.offset + i);
    out += ']';
  } else if (column.type().is(kString) || column.type().is(kJson)) {
    AppendJsonString(out, column.GetText(row));
  } else {
    AppendPlainScalar(out += '"', column, row);
    out += '"';
  }
  out += '}';
}

void AppendRow(std::string& out, std::span<const Column> columns, size_t row) {
  out += "{\"f\":[";
  for (const Column& column : columns)
    AppendCell(&column != columns.data() ? out += ',' : out, column, row);
  out += "]}";
}

}  // namespace

void WriteRestResult(std::ostream& out, size_t script, const Statistics& statistics,
                     const RowSet* rows) {
  std::string text =
      absl::StrFormat(R"({"script":%d,"statementType":"%s")", script, statistics.statement_type);
  if (rows != nullptr) {
    AppendFields(text += ",\"schema\":{", rows->schema);
    text += "},\"rows\":[";
    size_t count = 0;
    for (const Batch& batch : rows->batches) {
      for (size_t row = 0; row < batch.size; ++row)
        AppendRow(count++ > 0 ? text += ',' : text, batch.columns, row);
      out << text;
      text.clear();
    }
    absl::StrAppendFormat(&text, R"(],"totalRows":"%d")", count);
  }
  if (const std::optional<DmlStatistics>& dml = statistics.dml) {
    absl::StrAppendFormat(
        &text,
        R"(,"numDmlAffectedRows":"%d","dmlStats":{"insertedRowCount":"%d","updatedRowCount":"%d","deletedRowCount":"%d"})",
        dml->affected(), dml->inserted, dml->updated, dml->deleted);
  }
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
