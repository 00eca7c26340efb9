#include <algorithm>
#include <cmath>
#include <ranges>

#include "bqemu/column/compare.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/registry.h"

// Functions of no family: randomness, ERROR, and those that order values of any type.

namespace bqemu {
namespace {

using enum TypeKind;

Column Rand(Call& call) {
  const RandomKey random = call.random();
  const uint64_t first = call.first_draw();
  Vector<double> out(call.size());
  for (size_t row = 0; row < out.size(); ++row) out[row] = random.FractionAt(first + row);
  return Column::Of(kFloat64, out);
}

// Version 4 of RFC 4122.
Column GenerateUuid(Call& call) {
  ResultWriter<String> out(call);
  std::string text(36, '-');
  for (size_t row = 0; row < call.size(); ++row) {
    const uint64_t draw = 2 * (call.first_draw() + row);
    UInt128 bits = UInt128{call.random().At(draw)} << 64 | call.random().At(draw + 1);
    for (size_t i = 0; i < text.size(); ++i) {
      if (i == 8 || i == 13 || i == 18 || i == 23) continue;
      const auto digit = static_cast<size_t>(bits & 15);
      text[i] = "0123456789abcdef"[i == 14 ? 4 : i == 19 ? 8 + digit % 4 : digit];
      bits >>= 4;
    }
    out.Set(row, String(text));
  }
  return out.Finish();
}

// Its result takes whatever type is wanted.
Column RaiseError(Call& call) {
  const Column& message = call.argument(0);
  call.Fail("%s", message.IsNull(0) ? "NULL" : message.GetText(0));
  return Column::Null(call.result_type(), call.size());
}

String SessionUser() { return String("user@bqemu.invalid"); }

bool IsNan(const Column& column, size_t row) {
  return column.type().is(kFloat64) && std::isnan(column.Get<double>(row));
}

// GREATEST for a sign of 1, LEAST for -1. NaN wins either way.
template <int kSign>
Column Extreme(Call& call) {
  const std::span<const Column> arguments = call.arguments();
  Vector<RowIndex> winners(call.size());
  VisitScalarCell(call.result_type().kind(), [&]<typename Cell>(Cell) {
    for (size_t row = 0; row < call.size(); ++row) {
      size_t best = 0;
      for (size_t i = 1; i < arguments.size() && !IsNan(arguments[best], row); ++i) {
        const int order = CompareCells(arguments[i].Get<Cell>(row), arguments[best].Get<Cell>(row));
        if (order * kSign > 0 || IsNan(arguments[i], row)) best = i;
      }
      winners[row] = static_cast<RowIndex>(best * call.size() + row);
    }
  });
  return Concatenate(call.result_type(), arguments).Gather(winners).WithNulls(call.NullRows());
}

// How many of the sorted boundaries are at or below the point.
RowResult<int64_t> FindBucket(Call& call, size_t row, bool check_boundaries) {
  const Column& points = call.argument(0);
  const Column& elements = call.argument(1).elements();
  const ArrayCell array = call.argument(1).Get<ArrayCell>(row);
  for (size_t i = array.offset; check_boundaries && i < array.offset + array.length; ++i) {
    if (elements.IsNull(i))
      return call.Fail("Elements in input array to RANGE_BUCKET cannot be null.");
    if (IsNan(elements, i))
      return call.Fail("Elements in input array to RANGE_BUCKET cannot be NaN.");
    if (i > array.offset && CompareRows(elements, i - 1, elements, i) > 0) {
      return call.Fail("Elements in input array to RANGE_BUCKET must be in ascending order.");
    }
  }
  const auto indices = std::views::iota(size_t{0}, size_t{array.length});
  return std::ranges::partition_point(
             indices,
             [&](size_t i) { return CompareRows(elements, array.offset + i, points, row) <= 0; }) -
         indices.begin();
}

Column RangeBucket(Call& call) {
  ResultWriter<int64_t> out(call);
  bool checked = false;
  for (size_t row = 0; row < call.size(); ++row) {
    if (call.argument(0).IsNull(row) || call.argument(1).IsNull(row) ||
        IsNan(call.argument(0), row)) {
      out.SetNull(row);
      continue;
    }
    const RowResult<int64_t> bucket = FindBucket(call, row, !checked);
    checked = bucket && call.argument(1).is_constant();
    out.Set(row, bucket);
  }
  return out.Finish();
}

}  // namespace

void RegisterUtilityFunctions(FunctionRegistry& registry) {
  registry.AddScalar("RAND", {Columnwise({}, kFloat64, Rand).NeverFails()}, Function::kVolatile);
  registry.AddScalar("GENERATE_UUID", {Columnwise({}, kString, GenerateUuid).NeverFails()},
                     Function::kVolatile);
  registry.AddScalar("ERROR", {Columnwise({{kString}}, kInt64, RaiseError)});
  registry.AddScalar("SESSION_USER", {Lift<SessionUser>()});
  const auto extreme = [](Kernel kernel) {
    return Columnwise({{kT}, {kT, Parameter::Count::kRepeated}}, kT, kernel)
        .Requires(Requirement::kOrdering)
        .NeverFails();
  };
  registry.AddScalar("GREATEST", {extreme(Extreme<1>)});
  registry.AddScalar("LEAST", {extreme(Extreme<-1>)});
  registry.AddScalar(
      "RANGE_BUCKET",
      {Columnwise({{kT}, {kArrayOfT}}, kInt64, RangeBucket).Requires(Requirement::kOrdering)});
}

}  // namespace bqemu
