#include "bqemu/functions/cast.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "bqemu/base/utf8.h"
#include "bqemu/functions/dense.h"
#include "bqemu/types/calendar.h"
#include "bqemu/types/interval.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"
#include "bqemu/types/time_text.h"
#include "bqemu/types/usual_text.h"

namespace bqemu {
namespace {

template <typename T>
std::string_view NameOf() {
  return KindName(SqlType<T>::Pattern().type.kind());
}

// Between numbers.

int64_t BoolToInt64(bool x) { return x ? 1 : 0; }
bool Int64ToBool(int64_t x) { return x != 0; }
double Int64ToDouble(int64_t x) { return static_cast<double>(x); }
double QuickInt64ToDouble(int64_t x, uint64_t& /*doubt*/) { return Int64ToDouble(x); }

// Adding the double just below a half and truncating rounds half away from zero.
int64_t QuickDoubleToInt64(double x, uint64_t& doubt) {
  const bool fits = x >= -0x1p63 && x < 0x1p63;
  doubt |= fits ? 0 : 1;
  return fits ? static_cast<int64_t>(x + std::copysign(0x1.fffffffffffffp-2, x)) : 0;
}

RowResult<int64_t> DoubleToInt64(Call& call, double x) {
  uint64_t overflow = 0;
  const int64_t rounded = QuickDoubleToInt64(x, overflow);
  if (overflow == 0) return rounded;
  if (std::isfinite(x)) return call.Fail("int64 out of range: %s", ToText(x));
  return call.Fail("Illegal conversion of non-finite floating point number to an integer: %s",
                   ToText(x));
}

template <typename From, typename To, To (*kConvert)(From)>
To Widen(From x) {
  return kConvert(x);
}

template <typename From, typename To, std::optional<To> (*kConvert)(From)>
RowResult<To> Narrow(Call& call, From x) {
  if (const std::optional<To> converted = kConvert(x)) return *converted;
  return call.Fail("%s out of range: %s", AsciiLower(NameOf<To>()), ToText(x));
}

// To and from text.

template <typename T>
void Print(const Call& call, std::string& out, T x) {
  if constexpr (std::is_same_v<T, Timestamp>) {
    AppendText(out, x, call.zone());
  } else if constexpr (std::is_same_v<T, Range>) {
    AppendText(out, x, call.argument(0).type().element().kind(), call.zone());
  } else if constexpr (std::is_same_v<T, double>) {
    AppendText(out, x == 0 ? 0.0 : x);  // Zero has no sign here.
  } else {
    AppendText(out, x);
  }
}

// Prints all rows before it makes their cells: reading text that was just written in small pieces
// stalls the processor for longer than printing takes.
template <typename T>
Column PrintRows(Call& call) {
  ResultWriter<String> out(call, call.NullRows());
  const uint8_t* nulls = out.initial_nulls();
  const ArgumentReader<T> values(call.arguments(), 0);
  std::string& text = call.scratch();
  text.reserve(call.size() * kUsualTextBytes);
  Vector<size_t> ends(call.size());
  if constexpr (std::is_same_v<T, int64_t>) {
    // Each has a bounded length, so none need ask for room.
    text.resize_and_overwrite(call.size() * kUsualTextBytes, [&](char* first, size_t /*size*/) {
      char* next = first;
      for (size_t row = 0; row < call.size(); ++row) {
        if (nulls == nullptr || nulls[row] == 0) next = WriteUsual(next, values.Get(row));
        ends[row] = next - first;
      }
      return next - first;
    });
  } else {
    for (size_t row = 0; row < call.size(); ++row) {
      if (nulls == nullptr || nulls[row] == 0) Print(call, text, values.Get(row));
      ends[row] = text.size();
    }
  }
  for (size_t row = 0, begin = 0; row < call.size(); begin = ends[row++])
    out.Set(row, String(std::string_view(&text[begin], ends[row] - begin)));
  return out.Finish();
}

template <typename T>
Overload Printing() {
  return Columnwise({ArgumentReader<T>::Declare()}, TypeKind::kString, PrintRows<T>).NeverFails();
}

template <typename T, std::optional<T> (*kParse)(std::string_view)>
RowResult<T> Parse(Call& call, String text) {
  if (const std::optional<T> parsed = kParse(text)) return *parsed;
  const std::string_view shown = text;
  if constexpr (std::is_arithmetic_v<T>) {
    return call.Fail("Bad %s value: %s",
                     std::is_same_v<T, double> ? "double"
                     : std::is_same_v<T, bool> ? "bool"
                                               : "int64",
                     shown);
  } else if constexpr (std::is_same_v<T, Date>) {
    return call.Fail("Invalid date: '%s'", shown);
  } else if constexpr (std::is_same_v<T, Time> || std::is_same_v<T, Datetime>) {
    return call.Fail("Invalid %s string \"%s\"", std::is_same_v<T, Time> ? "time" : "datetime",
                     shown);
  } else {
    return call.Fail("Invalid %s value: %s", NameOf<T>(), shown);
  }
}

RowResult<Timestamp> StringToTimestamp(Call& call, String text) {
  if (const std::optional<Timestamp> moment = ParseTimestamp(text, call.zone())) return *moment;
  const size_t space = text.rfind(' ');
  const std::string_view zone = text.substr(space + 1);
  if (space != text.npos && !zone.empty() && !IsDigit(zone[0]) &&
      ParseDatetime(text.substr(0, space)) && !TimeZone::Parse(zone)) {
    return call.Fail("Invalid time zone: %s", zone);
  }
  return call.Fail("Invalid timestamp: '%s'", std::string_view(text));
}

RowResult<Range> StringToRange(Call& call, String text) {
  const std::optional<Range> range =
      ParseRange(text, call.result_type().element().kind(), call.zone());
  if (!range)
    return call.Fail("Invalid %s value: %s", call.result_type().ToString(), std::string_view(text));
  if (range->start >= range->end)
    return call.Fail("Range start element must be smaller than range end element");
  return *range;
}

RowResult<String> BytesToString(Call& call, Bytes bytes) {
  if (IsValidUtf8(bytes)) return String(bytes);
  return call.Fail("Invalid cast of bytes to UTF8 string");
}

// Among dates and times, by way of DATETIME.

Datetime ToCivil(Call& /*call*/, Date x) { return Combine(x); }
Datetime ToCivil(Call& /*call*/, Datetime x) { return x; }
Datetime ToCivil(Call& call, Timestamp x) { return call.zone().ToCivil(x); }
Datetime DateToDatetime(Date x) { return Combine(x); }

template <typename From, typename To>
RowResult<To> ConvertTime(Call& call, From x) {
  const Datetime civil = ToCivil(call, x);
  if constexpr (std::is_same_v<To, Time>) {
    return TimeOf(civil);
  } else {
    To result;
    if constexpr (std::is_same_v<To, Date>) {
      result = DateOf(civil);
    } else if constexpr (std::is_same_v<To, Datetime>) {
      result = civil;
    } else {
      result = call.zone().FromCivil(civil);
    }
    if (IsValid(result)) return result;
    return call.Fail("Cannot convert %s %s to %s: out of range", NameOf<From>(), ToText(x),
                     NameOf<To>());
  }
}

// Type parameters.

template <typename Text>
RowResult<Text> LimitLength(Call& call, Text text) {
  const auto length =
      static_cast<int64_t>(std::is_same_v<Text, String> ? CountCharacters(text) : text.size());
  const int64_t limit = call.result_type().modifiers().max_length.value_or(length);
  if (length <= limit) return text;
  return call.Fail("%s has maximum length %d but got a value with length %d",
                   call.result_type().ToString(), limit, length);
}

template <typename Decimal>
RowResult<Decimal> LimitDigits(Call& call, Decimal x) {
  const TypeModifiers& modifiers = call.result_type().modifiers();
  const int precision = modifiers.precision.value_or(0);
  const std::optional<Decimal> rounded =
      Round(x, modifiers.scale,
            modifiers.round_half_even ? Rounding::kHalfEven : Rounding::kHalfAwayFromZero);
  if (rounded && Round(*rounded, modifiers.scale - precision, Rounding::kTowardZero) == Decimal{})
    return *rounded;
  return call.Fail("%s has precision %d and scale %d but got a value that is not in range: %s",
                   call.result_type().ToString(), precision, modifiers.scale, ToText(x));
}

// Types with parts.

// Flags the rows that a cast under SAFE turned to NULL.
Vector<uint8_t> FailedRows(const Column& before, const Column& after) {
  Vector<uint8_t> failed(before.size());
  for (size_t row = 0; row < before.size(); ++row)
    failed[row] = after.IsNull(row) && !before.IsNull(row);
  return failed;
}

Column CastStruct(Call& call) {
  const Column from = call.argument(0).Flattened();
  std::vector<Column> fields;
  Buffer failed;
  for (const Field& field : call.result_type().fields()) {
    const Column& before = from.field_slots()[fields.size()];
    fields.push_back(CastColumn(before, field.type, call.environment(), call.safe()));
    if (call.safe())
      failed = UnionOfNulls(failed, FailedRows(before, fields.back()).buffer(), call.size());
  }
  return Column::Struct(call.result_type(), call.size(), std::move(fields), from.null_buffer())
      .WithNulls(failed);
}

Column CastArray(Call& call) {
  // A copy holds no element that belongs to another row.
  ColumnBuilder copy(call.argument(0).type());
  copy.Append(call.argument(0));
  const Column from = copy.Finish();
  const Column elements =
      CastColumn(from.elements(), call.result_type().element(), call.environment(), call.safe());
  const Column arrays = Column::Array(call.result_type(), call.size(), from.cell_buffer(), elements,
                                      from.null_buffer());
  if (!call.safe()) return arrays;
  const Vector<uint8_t> failed_elements = FailedRows(from.elements(), elements);
  Vector<uint8_t> failed(call.size());
  for (size_t row = 0; row < call.size(); ++row) {
    const ArrayCell array = from.Get<ArrayCell>(row);
    failed[row] = std::count(failed_elements.data() + array.offset,
                             failed_elements.data() + array.offset + array.length, 1) > 0;
  }
  return arrays.WithNulls(failed.buffer());
}

Column CastWithParameters(Call& call) {
  const Type& to = call.result_type();
  if (to.is_struct()) return CastStruct(call);
  if (to.is_array()) return CastArray(call);
  const Column plain = CastColumn(call.argument(0), to.kind(), call.environment(), call.safe());
  Call limit(call.site(), call.environment(), {&plain, 1}, call.size());
  switch (to.kind()) {
    case TypeKind::kString:
      return LiftedFunction<LimitLength<String>>::Run(limit);
    case TypeKind::kBytes:
      return LiftedFunction<LimitLength<Bytes>>::Run(limit);
    case TypeKind::kNumeric:
      return LiftedFunction<LimitDigits<Numeric>>::Run(limit);
    default:
      return LiftedFunction<LimitDigits<BigNumeric>>::Run(limit);
  }
}

Column Relabel(Call& call) { return call.argument(0).WithType(call.result_type()); }

enum GeneralCast : uint8_t { kRelabel, kWithParameters, kOfStruct };

std::vector<Overload> CastOverloads() {
  using Big = const BigNumeric&;
  return {Columnwise({{kAnyType}}, kAnyType, Relabel).NeverFails(),
          Columnwise({{kAnyType}}, kAnyType, CastWithParameters),
          Columnwise({{kAnyType}}, kAnyType, CastStruct),
          Columnwise({{TypeKind::kString}}, TypeKind::kBytes, Relabel).NeverFails(),
          Lift<BytesToString>(),
          Lift<BoolToInt64>(),
          Lift<Int64ToBool>(),
          LiftDense<Int64ToDouble, QuickInt64ToDouble>(),
          LiftDense<DoubleToInt64, QuickDoubleToInt64>(),
          Lift<Widen<int64_t, Numeric, ToNumeric>>(),
          Lift<Widen<int64_t, BigNumeric, ToBigNumeric>>(),
          Lift<Widen<Numeric, BigNumeric, ToBigNumeric>>(),
          Lift<Widen<Numeric, double, ToDouble>>(),
          Lift<Widen<Big, double, ToDouble>>(),
          Lift<Narrow<Numeric, int64_t, ToInt64>>(),
          Lift<Narrow<Big, int64_t, ToInt64>>(),
          Lift<Narrow<Big, Numeric, ToNumeric>>(),
          Lift<Narrow<double, Numeric, ToNumeric>>(),
          Lift<Narrow<double, BigNumeric, ToBigNumeric>>(),
          Printing<bool>(),
          Printing<int64_t>(),
          Printing<double>(),
          Printing<Numeric>(),
          Printing<BigNumeric>(),
          Printing<Date>(),
          Printing<Time>(),
          Printing<Datetime>(),
          Printing<Timestamp>(),
          Printing<Interval>(),
          Printing<Range>(),
          Lift<Parse<bool, ParseBool>>(),
          Lift<Parse<int64_t, ParseInt64>>(),
          Lift<Parse<double, ParseFloat64>>(),
          Lift<Parse<Numeric, ParseNumeric>>(),
          Lift<Parse<BigNumeric, ParseBigNumeric>>(),
          Lift<Parse<Date, ParseDate>>(),
          Lift<Parse<Time, ParseTime>>(),
          Lift<Parse<Datetime, ParseDatetime>>(),
          Lift<Parse<Interval, ParseInterval>>(),
          Lift<StringToTimestamp>(),
          Lift<StringToRange>(),
          Lift<DateToDatetime>(),
          Lift<ConvertTime<Date, Timestamp>>(),
          Lift<ConvertTime<Datetime, Date>>(),
          Lift<ConvertTime<Datetime, Time>>(),
          Lift<ConvertTime<Datetime, Timestamp>>(),
          Lift<ConvertTime<Timestamp, Date>>(),
          Lift<ConvertTime<Timestamp, Time>>(),
          Lift<ConvertTime<Timestamp, Datetime>>()};
}

bool Accepts(const TypePattern& pattern, const Type& type) {
  if (pattern.kind == kRangeOfT) return type.is(TypeKind::kRange);
  return pattern.kind == TypePattern::Kind::kExact && type.is(pattern.type.kind());
}

}  // namespace

const Function& CastFunction() {
  static const Function* const kCast = new Function{.name = "CAST", .overloads = CastOverloads()};
  return *kCast;
}

const Overload& FindCast(const Type& from, const Type& to) {
  const std::vector<Overload>& overloads = CastFunction().overloads;
  if (to.HasParameters()) return overloads[kWithParameters];
  if (from.Equivalent(to)) return overloads[kRelabel];
  if (to.is_struct()) return overloads[kOfStruct];
  const auto found = std::ranges::find_if(overloads, [&](const Overload& overload) {
    return Accepts(overload.parameters[0].type, from) && Accepts(overload.result, to);
  });
  if (found == overloads.end()) InternalError("no such cast");
  return *found;
}

Column CastColumn(const Column& column, const Type& to, const Environment& environment, bool safe) {
  CheckStack();
  const CallSite site(to, safe);
  Call call(site, environment, {&column, 1}, column.size());
  return FindCast(column.type(), to).kernel(call);
}

}  // namespace bqemu
