#include "bqemu/functions/json/encoder.h"

#include <cmath>
#include <map>

#include "bqemu/base/limits.h"
#include "bqemu/column/cell_text.h"
#include "bqemu/functions/json/writing.h"
#include "bqemu/types/json_string.h"
#include "bqemu/types/number_text.h"

namespace bqemu::json {

using enum TypeKind;

Encoder::Encoder(Column column) : column_(std::move(column)) {
  CheckStack();
  if (column_.type().is_array()) children_.emplace_back(column_.elements());
  if (!column_.type().is_struct()) return;
  std::map<std::string_view, size_t> first_by_name;
  for (size_t i = 0; i < column_.type().fields().size(); ++i)
    first_by_name.emplace(column_.type().fields()[i].name, i);
  for (const auto& [name, index] : first_by_name) {
    AppendJsonString(keys_.emplace_back(), name);
    keys_.back() += ':';
    children_.emplace_back(column_.Field(index));
  }
}

bool Encoder::Append(Call& call, std::string& out, size_t row, bool stringify_wide_numbers) const {
  const Type& type = column_.type();
  if (column_.IsNull(row)) {
    out += "null";
  } else if (type.is_array()) {
    out += '[';
    if (!AppendElements(call, out, row, stringify_wide_numbers)) return false;
    out += ']';
  } else if (type.is_struct()) {
    out += '{';
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (i > 0) out += ',';
      out += keys_[i];
      if (!children_[i].Append(call, out, row, stringify_wide_numbers)) return false;
    }
    out += '}';
  } else if (type.is(kFloat64) && std::isfinite(column_.Get<double>(row))) {
    AppendDouble(out, column_.Get<double>(row));
    if (out.ends_with(".0") && !out.ends_with("-0.0")) out.resize(out.size() - 2);
  } else if (type.is_number() && !type.is(kFloat64)) {
    return AppendExactNumber(call, out, row, stringify_wide_numbers);
  } else if (type.is(kRange)) {
    std::string start_first;
    AppendCellJson(start_first, column_, row);
    out += *Canonicalizer().Parse(call, start_first, WideNumbers::kReject);
  } else {
    AppendCellJson(out, column_, row);
  }
  return true;
}

bool Encoder::AppendElements(Call& call, std::string& out, size_t row,
                             bool stringify_wide_numbers) const {
  const ArrayCell array = column_.Get<ArrayCell>(row);
  for (size_t i = 0; i < array.length; ++i) {
    const size_t before = out.size();
    if (before > kMaxValueBytes) {
      call.Fail("Output of function exceeds max allowed output size of %d bytes", kMaxValueBytes);
      return false;
    }
    if (i > 0) out += ',';
    if (!children_[0].Append(call, out, array.offset + i, stringify_wide_numbers)) return false;
    PaceOver(before, out.size());
  }
  return true;
}

bool Encoder::AppendExactNumber(Call& call, std::string& out, size_t row, bool stringify) const {
  if (column_.type().is(kInt64) && !stringify) {
    AppendText(out, column_.Get<int64_t>(row));
    return true;
  }
  std::string number;
  AppendCellText(number, column_, row);
  const bool is_whole = !number.contains('.');
  if (stringify && is_whole) {
    AppendCellJson(out, column_, row);
    return true;
  }
  if (AppendNumber(out, number, WideNumbers::kReject)) return true;
  if (stringify) {
    AppendJsonString(out, number);
  } else {
    call.Fail("Input number: %s cannot round-trip through string representation", number);
  }
  return stringify;
}

}  // namespace bqemu::json
