#include "bqemu/types/value.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ostream>

#include <absl/strings/str_format.h>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/types/interval.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"
#include "bqemu/types/time_text.h"

namespace bqemu {

using enum TypeKind;

Value Value::Array(Type element, std::vector<Value> elements) {
  return {Type::Array(std::move(element)),
          std::make_shared<const std::vector<Value>>(std::move(elements))};
}

Value Value::Struct(Type type, std::vector<Value> fields) {
  return {std::move(type), std::make_shared<const std::vector<Value>>(std::move(fields))};
}

std::string Value::ToString() const {
  if (is_null()) return "NULL";
  std::string text;
  switch (type_.kind()) {
    case kBool:
      AppendText(text, as_bool());
      break;
    case kInt64:
      AppendText(text, as_int64());
      break;
    case kNumeric:
      AppendText(text, as_numeric());
      break;
    case kBigNumeric:
      AppendText(text, as_bignumeric());
      break;
    case kFloat64:
      AppendText(text, as_float64());
      if (text.find_first_not_of("-0123456789") == text.npos) text += ".0";
      break;
    case kDate:
      AppendText(text, as_date());
      break;
    case kTime:
      AppendText(text, as_time());
      break;
    case kDatetime:
      AppendText(text, as_datetime());
      break;
    case kTimestamp:
      AppendText(text, as_timestamp());
      break;
    case kInterval:
      AppendText(text, as_interval());
      break;
    case kRange:
      AppendText(text, as_range(), type_.element().kind());
      break;
    case kBytes:
      return EscapeBytes(as_string());
    case kString:
    case kJson:
      return as_string();
    case kArray:
      return "[" + Join(children(), ", ", std::mem_fn(&Value::ToString)) + "]";
    case kStruct:
      return "(" + Join(children(), ", ", std::mem_fn(&Value::ToString)) + ")";
  }
  return text;
}

std::string Value::ToSql() const {
  if (is_null()) return "NULL";
  switch (type_.kind()) {
    case kBool:
    case kInt64:
      return ToString();
    case kFloat64:
      if (std::isfinite(as_float64())) return ToString();
      return absl::StrFormat("CAST(\"%s\" AS FLOAT64)", ToString());
    case kString:
      return StringLiteral(as_string());
    case kBytes:
      return BytesLiteral(as_string());
    case kInterval:
      return absl::StrFormat("INTERVAL \"%s\" YEAR TO SECOND", ToString());
    case kArray:
      return "[" + Join(children(), ", ", std::mem_fn(&Value::ToSql)) + "]";
    case kStruct:
      return absl::StrFormat("%s(%s)", children().size() < 2 ? "STRUCT" : "",
                             Join(children(), ", ", std::mem_fn(&Value::ToSql)));
    default:
      return type_.WithoutParameters().ToString() + " " + StringLiteral(ToString());
  }
}

int64_t FixedLogicalBytes(TypeKind kind) {
  switch (kind) {
    case kBool:
      return 1;
    case kString:
    case kBytes:
      return 2;
    case kNumeric:
    case kInterval:
    case kRange:
      return 16;
    case kBigNumeric:
      return 32;
    case kJson:
    case kArray:
    case kStruct:
      return 0;
    default:
      return 8;
  }
}

int64_t Value::LogicalBytes() const {
  if (is_null()) return 0;
  int64_t bytes = FixedLogicalBytes(type_.kind());
  if (const auto* text = std::get_if<std::string>(&data_)) bytes += std::ssize(*text);
  if (std::holds_alternative<Children>(data_)) {
    for (const Value& child : children()) bytes += child.LogicalBytes();
  }
  return bytes;
}

bool operator==(const Value& a, const Value& b) {
  if (a.type_ != b.type_ || a.is_null() != b.is_null()) return false;
  if (a.is_null()) return true;
  switch (a.type_.kind()) {
    case kFloat64:
      return std::bit_cast<uint64_t>(a.as_float64()) == std::bit_cast<uint64_t>(b.as_float64()) ||
             (std::isnan(a.as_float64()) && std::isnan(b.as_float64()));
    case kInterval:
      return a.as_interval() == b.as_interval() &&
             a.as_interval().months == b.as_interval().months &&
             a.as_interval().days == b.as_interval().days;
    case kArray:
    case kStruct:
      return std::ranges::equal(a.children(), b.children());
    default:
      return a.data_ == b.data_;
  }
}

std::ostream& operator<<(std::ostream& out, const Value& value) { return out << value.ToSql(); }

}  // namespace bqemu
