#include "bqemu/column/cell_text.h"

#include <cmath>

#include <absl/strings/escaping.h>

#include "bqemu/base/text.h"
#include "bqemu/types/interval.h"
#include "bqemu/types/json_string.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"
#include "bqemu/types/time_text.h"

namespace bqemu {
namespace {

using enum TypeKind;

void AppendIsoTime(std::string& out, TypeKind kind, int64_t cell) {
  out += '"';
  kind == kDate ? AppendText(out, Date{cell}) : AppendText(out, Datetime{cell}, 'T');
  out += kind == kTimestamp ? "Z\"" : "\"";
}

void AppendRangeJson(std::string& out, Range range, TypeKind element) {
  out += "{\"start\":";
  range.start == Range::kUnboundedStart ? void(out += "null")
                                        : AppendIsoTime(out, element, range.start);
  out += ",\"end\":";
  range.end == Range::kUnboundedEnd ? void(out += "null") : AppendIsoTime(out, element, range.end);
  out += '}';
}

// A number that a double cannot hold exactly is written as a string.
void AppendExactNumberJson(std::string& out, const Column& column, size_t row) {
  constexpr int64_t kExact = int64_t{1} << 53;
  const size_t start = out.size();
  std::optional<int64_t> whole;
  if (column.type().is(kInt64)) {
    AppendText(out, whole.emplace(column.Get<int64_t>(row)));
  } else {
    AppendCellText(out, column, row);
    whole = ParseInt64(std::string_view(out).substr(start));
  }
  if (whole && *whole >= -kExact && *whole <= kExact) return;
  out.insert(start, 1, '"');
  out += '"';
}

}  // namespace

void AppendCellText(std::string& out, const Column& column, size_t row) {
  switch (column.type().kind()) {
    case kBool:
      return AppendText(out, column.Get<bool>(row));
    case kInt64:
      return AppendText(out, column.Get<int64_t>(row));
    case kNumeric:
      return AppendText(out, column.Get<Numeric>(row));
    case kBigNumeric:
      return AppendText(out, column.Get<BigNumeric>(row));
    case kFloat64:
      return AppendText(out, column.Get<double>(row));
    case kDate:
      return AppendText(out, Date{column.Get<int64_t>(row)});
    case kTime:
      return AppendText(out, Time{column.Get<int64_t>(row)});
    case kDatetime:
      return AppendText(out, Datetime{column.Get<int64_t>(row)});
    case kTimestamp:
      return AppendText(out, Timestamp{column.Get<int64_t>(row)});
    case kInterval:
      return AppendText(out, column.Get<Interval>(row));
    case kRange:
      return AppendText(out, column.Get<Range>(row), column.type().element().kind());
    case kBytes:
      out += absl::Base64Escape(ToAbsl(column.GetText(row)));
      return;
    case kString:
    case kJson:
      out += column.GetText(row);
      return;
    case kArray:
    case kStruct:
      InternalError("a scalar type was expected");
  }
}

void AppendCellJson(std::string& out, const Column& column, size_t row, size_t most) {
  const TypeKind kind = column.type().kind();
  if (column.IsNull(row)) {
    out += "null";
  } else if (kind == kArray) {
    const ArrayCell array = column.Get<ArrayCell>(row);
    out += '[';
    for (size_t i = 0; i < array.length && out.size() <= most; ++i) {
      const size_t before = out.size();
      if (i > 0) out += ',';
      AppendCellJson(out, column.elements(), array.offset + i, most);
      PaceOver(before, out.size());
    }
    out += ']';
  } else if (kind == kStruct) {
    out += '{';
    const std::span<const Field> fields = column.type().fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      if (i > 0) out += ',';
      AppendJsonString(out, fields[i].name);
      out += ':';
      AppendCellJson(out, column.field_slots()[i], column.Slot(row), most);
    }
    out += '}';
  } else if (kind == kString) {
    AppendJsonString(out, column.GetText(row));
  } else if (kind == kFloat64 && !std::isfinite(column.Get<double>(row))) {
    const double x = column.Get<double>(row);
    out += std::isnan(x) ? "\"NaN\"" : x > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  } else if (kind == kBool || kind == kFloat64 || kind == kJson) {
    AppendCellText(out, column, row);
  } else if (column.type().is_number()) {
    AppendExactNumberJson(out, column, row);
  } else if (kind == kDate || kind == kDatetime || kind == kTimestamp) {
    AppendIsoTime(out, kind, column.Get<int64_t>(row));
  } else if (kind == kRange) {
    AppendRangeJson(out, column.Get<Range>(row), column.type().element().kind());
  } else {
    out += '"';
    kind == kInterval ? AppendIso8601(out, column.Get<Interval>(row))
                      : AppendCellText(out, column, row);
    out += '"';
  }
}

}  // namespace bqemu
