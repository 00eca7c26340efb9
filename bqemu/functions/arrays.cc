#include <algorithm>
#include <cmath>

#include "bqemu/column/compare.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/registry.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"

namespace bqemu {
namespace {

using enum TypeKind;
using Count = Parameter::Count;

// [a, b, ...]
Column MakeArray(Call& call) {
  const size_t length = call.arguments().size();
  if (length * call.size() >= kNoRow)
    FailAs(Reason::kResourcesExceeded, "Arrays hold too many elements");
  ColumnBuilder by_argument(call.result_type().element());
  for (const Column& argument : call.arguments()) by_argument.Append(argument);
  Vector<ArrayCell> cells(call.size());
  Vector<RowIndex> by_row;
  by_row.reserve(length * call.size());
  for (size_t row = 0; row < call.size(); ++row) {
    cells[row] = {static_cast<RowIndex>(by_row.size()), static_cast<RowIndex>(length)};
    for (size_t i = 0; i < length; ++i)
      by_row.push_back(static_cast<RowIndex>(i * call.size() + row));
  }
  return Column::Array(call.result_type(), call.size(), cells.buffer(),
                       by_argument.Finish().Gather(by_row));
}

Column Length(Call& call) {
  const CellReader<ArrayCell> arrays = call.argument(0).Read<ArrayCell>();
  Vector<int64_t> lengths(call.size());
  for (size_t row = 0; row < call.size(); ++row) lengths[row] = arrays[row].length;
  return Column::Of(kInt64, lengths, call.NullRows());
}

// One element of each array; `choose` gives its index, or nothing for NULL.
template <typename Choose>
Column PickElements(Call& call, Choose choose) {
  const CellReader<ArrayCell> arrays = call.argument(0).Read<ArrayCell>();
  const Buffer nulls = call.NullRows();
  Vector<RowIndex> picked(call.size(), kNoRow);
  for (size_t row = 0; row < call.size(); ++row) {
    if (nulls && nulls.data<uint8_t>()[row] != 0) continue;
    const RowResult<int64_t> index = choose(row, int64_t{arrays[row].length});
    if (index) picked[row] = arrays[row].offset + static_cast<RowIndex>(*index);
  }
  return call.argument(0).elements().GatherOrNull(picked);
}

template <int64_t kFirst>
Column Subscript(Call& call) {
  const CellReader<int64_t> indices = call.argument(1).Read<int64_t>();
  return PickElements(call, [&](size_t row, int64_t length) -> RowResult<int64_t> {
    const int64_t index = indices[row];
    if (index >= kFirst && index - kFirst < length) return index - kFirst;
    return call.Fail("Array index %d is out of bounds (%s)", index,
                     index < kFirst ? "underflow" : "overflow");
  });
}

template <bool kLast>
Column End(Call& call) {
  return PickElements(call, [&](size_t /*row*/, int64_t length) -> RowResult<int64_t> {
    if (length > 0) return kLast ? length - 1 : 0;
    return call.Fail("%s cannot get the %s element of an empty array",
                     kLast ? "ARRAY_LAST" : "ARRAY_FIRST", kLast ? "last" : "first");
  });
}

Column Slice(Call& call) {
  const Column& arrays = call.argument(0);
  Vector<ArrayCell> cells(call.size());
  for (size_t row = 0; row < call.size(); ++row) {
    const ArrayCell array = arrays.Get<ArrayCell>(row);
    const auto position = [&](size_t argument) {
      const int64_t offset = call.argument(argument).Get<int64_t>(row);
      return std::clamp<int64_t>(offset < 0 ? offset + array.length : offset, -1, array.length);
    };
    const int64_t begin = std::max<int64_t>(position(1), 0);
    const int64_t end = std::clamp<int64_t>(position(2) + 1, begin, array.length);
    cells[row] = {array.offset + static_cast<RowIndex>(begin), static_cast<RowIndex>(end - begin)};
  }
  return Column::Array(call.result_type(), call.size(), cells.buffer(), arrays.elements())
      .WithNulls(call.NullRows());
}

Column Reverse(Call& call) {
  const Column& arrays = call.argument(0);
  Vector<ArrayCell> cells(call.size());
  Vector<RowIndex> reversed;
  for (size_t row = 0; row < call.size(); ++row) {
    const ArrayCell array = arrays.Get<ArrayCell>(row);
    if (array.length >= kLongArrayLength) CheckInterruption();
    cells[row] = {static_cast<RowIndex>(reversed.size()), array.length};
    for (RowIndex i = array.length; i-- > 0;) reversed.push_back(array.offset + i);
  }
  return Column::Array(call.result_type(), call.size(), cells.buffer(),
                       arrays.elements().Gather(reversed), call.NullRows());
}

Column Concat(Call& call) {
  ColumnBuilder out(call.result_type());
  const Buffer nulls = call.NullRows();
  for (size_t row = 0; row < call.size(); ++row) {
    if (nulls && nulls.data<uint8_t>()[row] != 0) {
      out.AddNull();
      continue;
    }
    for (const Column& arrays : call.arguments()) {
      const ArrayCell array = arrays.Get<ArrayCell>(row);
      if (array.length >= kLongArrayLength) CheckInterruption();
      out.elements().Append(arrays.elements(), array.offset, array.length);
    }
    out.CloseArray();
  }
  return out.Finish();
}

template <typename Text>
Text JoinElements(Call& call, Array<Text> array, Text delimiter, Optional<Text> null_text) {
  std::string& out = call.scratch();
  bool first = true;
  for (size_t i = 0; i < array.size() && out.size() <= kMaxValueBytes; ++i) {
    if (array.IsNull(i) && !null_text) continue;
    if (!std::exchange(first, false)) out += delimiter;
    out += array.IsNull(i) ? *null_text : array[i];
  }
  return Text(out);
}

template <typename T>
std::optional<T> Step(T x, T step) {
  if constexpr (std::is_same_v<T, int64_t>) {
    return __builtin_add_overflow(x, step, &x) ? std::nullopt : std::optional(x);
  } else if constexpr (std::is_same_v<T, double>) {
    return x + step;
  } else {
    return Add(x, step);
  }
}

template <typename T>
RowResult<ArrayWriter<T>> GenerateArray(Call& call, T start, T end, T step) {
  if (step == T{}) return call.Fail("Sequence step cannot be 0.");
  if constexpr (std::is_same_v<T, double>) {
    if (!std::isfinite(step))
      return call.Fail("Sequence step cannot be %s.", std::isnan(step) ? "NaN" : "+/-inf");
    if (std::isnan(start) || std::isnan(end))
      return call.Fail("Sequence start and end cannot be NaN.");
  }
  CheckInterruption();
  ArrayWriter<T> out(call);
  const bool rising = step > T{};
  for (std::optional<T> x = start; x && (rising ? *x <= end : *x >= end); x = Step(*x, step)) {
    if (out.size() == kMaxGeneratedElements) {
      return call.Fail("GENERATE_ARRAY(%s, %s, %s) produced too many elements", ToText(start),
                       ToText(end), ToText(step));
    }
    out.Add(*x);
  }
  return out;
}

}  // namespace

void RegisterArrayFunctions(FunctionRegistry& registry) {
  registry.AddScalar("$ARRAY",
                     {Columnwise({{kT, Count::kRepeated}}, kArrayOfT, MakeArray).NeverFails()});
  registry.AddScalar("$OFFSET", {Columnwise({{kArrayOfT}, {kInt64}}, kT, Subscript<0>)});
  registry.AddScalar("$ORDINAL", {Columnwise({{kArrayOfT}, {kInt64}}, kT, Subscript<1>)});
  registry.AddScalar("ARRAY_LENGTH", {Columnwise({{kArrayOfT}}, kInt64, Length).NeverFails()});
  registry.AddScalar("ARRAY_FIRST", {Columnwise({{kArrayOfT}}, kT, End<false>)});
  registry.AddScalar("ARRAY_LAST", {Columnwise({{kArrayOfT}}, kT, End<true>)});
  registry.AddScalar(
      "ARRAY_SLICE",
      {Columnwise({{kArrayOfT}, {kInt64}, {kInt64}}, kArrayOfT, Slice).NeverFails()});
  registry.AddScalar("ARRAY_REVERSE", {Columnwise({{kArrayOfT}}, kArrayOfT, Reverse).NeverFails()});
  registry.AddScalar(
      "ARRAY_CONCAT",
      {Columnwise({{kArrayOfT}, {kArrayOfT, Count::kRepeated}}, kArrayOfT, Concat).NeverFails()});
  registry.AddScalar("||",
                     {Columnwise({{kArrayOfT}, {kArrayOfT}}, kArrayOfT, Concat).NeverFails()});
  registry.AddScalar("ARRAY_TO_STRING",
                     {Lift<JoinElements<String>>(), Lift<JoinElements<Bytes>>()});
  registry.AddScalar(
      "GENERATE_ARRAY",
      {Lift<GenerateArray<int64_t>>().Default(2, Value(1)),
       Lift<GenerateArray<double>>().Default(2, Value(1.0)),
       Lift<GenerateArray<Numeric>>().Default(2, Value(ToNumeric(int64_t{1}))),
       Lift<GenerateArray<BigNumeric>>().Default(2, Value(ToBigNumeric(int64_t{1})))});
}

}  // namespace bqemu
