#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "bqemu/column/sort.h"
#include "bqemu/functions/registry.h"
#include "bqemu/functions/results.h"
#include "bqemu/functions/row_pattern.h"
#include "bqemu/functions/table_functions.h"
#include "bqemu/functions/window_rows.h"
#include "bqemu/types/interpolation.h"
#include "bqemu/types/numeric.h"

// Numbering and navigation functions.

namespace bqemu {
namespace {

using enum TypeKind;

// Where a run of peers stands in its partition, counted in rows from its start.
struct Standing {
  int64_t before;
  int64_t through;
  int64_t total;
  int64_t runs_before;
};

int64_t Rank(Standing s) { return s.before + 1; }
int64_t DenseRank(Standing s) { return s.runs_before + 1; }
double CumeDist(Standing s) {
  return static_cast<double>(s.through) / static_cast<double>(s.total);
}
double PercentRank(Standing s) {
  return s.before == 0 ? 0 : static_cast<double>(s.before) / static_cast<double>(s.total - 1);
}

template <auto kMeasure>
Column ByStanding(Call& call, const WindowRows& rows) {
  Vector<decltype(kMeasure({}))> out(call.size());
  const RowIndex* peer = rows.peers.data();
  ForEachRun(rows.partitions, [&](RowIndex begin, RowIndex end) {
    for (int64_t runs = 0; *peer < end; ++peer, ++runs) {
      Pace(runs);
      std::fill(out.begin() + peer[0], out.begin() + peer[1],
                kMeasure({peer[0] - begin, peer[1] - begin, end - begin, runs}));
    }
  });
  return Column::Of(call.result_type(), out);
}

Column RowNumber(Call& call, const WindowRows& rows) {
  Vector<int64_t> out(call.size());
  ForEachRun(rows.partitions, [&](RowIndex begin, RowIndex end) {
    std::iota(out.begin() + begin, out.begin() + end, 1);
  });
  return Column::Of(kInt64, out);
}

// A constant argument that must be at least `least`.
int64_t CountArgument(Call& call, size_t index, int64_t least, std::string_view what) {
  const Column& column = call.argument(index);
  if (column.IsNull(0)) Fail("The %s must not be null", what);
  const int64_t count = column.Get<int64_t>(0);
  if (count < least) Fail("The %s must not be negative%s", what, least > 0 ? " or zero" : "");
  return count;
}

Column Ntile(Call& call, const WindowRows& rows) {
  const int64_t buckets =
      CountArgument(call, 0, 1, "N value (number of buckets) for the NTILE function");
  Vector<int64_t> out(call.size());
  ForEachRun(rows.partitions, [&](RowIndex begin, RowIndex end) {
    const int64_t size = end - begin;
    for (int64_t bucket = 0; begin < end; ++bucket) {
      const int64_t count = size / buckets + (bucket < size % buckets ? 1 : 0);
      std::fill_n(out.begin() + begin, count, bucket + 1);
      begin += static_cast<RowIndex>(count);
    }
  });
  return Column::Of(kInt64, out);
}

// LEAD for a direction of 1, LAG for -1.
template <int kDirection>
Column Shift(Call& call, const WindowRows& rows) {
  const int64_t offset =
      std::min<int64_t>(CountArgument(call, 1, 0, "offset to the function LEAD or LAG"), kNoRow);
  const bool has_default = call.arguments().size() > 2;
  Vector<RowIndex> sources(call.size());
  ForEachRun(rows.partitions, [&](RowIndex begin, RowIndex end) {
    for (RowIndex row = begin; row < end; ++row) {
      Pace(row);
      const int64_t source = row + kDirection * offset;
      sources[row] = source >= begin && source < end ? source
                     : has_default                   ? call.size() + row
                                                     : kNoRow;
    }
  });
  if (!has_default) return call.argument(0).GatherOrNull(sources);
  return Concatenate(call.result_type(), std::array{call.argument(0), call.argument(2)})
      .Gather(sources);
}

// The value at position `n` of each frame, from 0; a negative `n` counts from the end.
Column ValueInFrame(Call& call, const WindowRows& rows, int64_t n) {
  const Column& values = call.argument(0);
  Vector<RowIndex> candidates;
  Vector<RowIndex> candidates_before(call.size() + 1, 0);
  for (RowIndex row = 0; row < call.size(); ++row) {
    Pace(row);
    if (!rows.ignore_nulls || !values.IsNull(row)) candidates.push_back(row);
    candidates_before[row + 1] = static_cast<RowIndex>(candidates.size());
  }
  Vector<RowIndex> sources(call.size());
  for (size_t row = 0; row < call.size(); ++row) {
    Pace(row);
    const int64_t begin = candidates_before[rows.frame_begins[row]];
    const int64_t end = candidates_before[rows.frame_ends[row]];
    const int64_t index = n < 0 ? end + n : begin + std::min<int64_t>(n, kNoRow);
    sources[row] = index >= begin && index < end ? candidates[index] : kNoRow;
  }
  return values.GatherOrNull(sources);
}

Column NthValue(Call& call, const WindowRows& rows) {
  return ValueInFrame(call, rows,
                      CountArgument(call, 1, 1, "N value for the NthValue function") - 1);
}

// Calls `pick(begin, end, sorted)` with each partition's rows in the order of their values.
template <typename Pick>
void ForEachSortedPartition(Call& call, const WindowRows& rows, Pick pick) {
  const Column& values = call.argument(0);
  Vector<RowIndex> sorted(call.size());
  std::ranges::iota(sorted, 0);
  SortEachRun({&values, 1}, std::array{SortOrder()}, rows.partitions, sorted);
  ForEachRun(rows.partitions, [&](RowIndex begin, RowIndex end) {
    RowIndex first = begin;
    while (rows.ignore_nulls && first < end && values.IsNull(sorted[first])) ++first;
    pick(begin, end, Rows(sorted).subspan(first, end - first));
  });
}

template <typename T>
T FromInteger(int64_t x) {
  if constexpr (std::is_same_v<T, double>) {
    return static_cast<double>(x);
  } else if constexpr (std::is_same_v<T, Numeric>) {
    return ToNumeric(x);
  } else {
    return ToBigNumeric(x);
  }
}

// The percentile times `count`, as a whole number and a fraction.
template <typename T>
std::pair<size_t, T> ScalePercentile(Call& call, size_t count) {
  if (call.argument(1).IsNull(0))
    Fail("The second argument to a percentile function must not be null");
  const T percentile = call.argument(1).Get<T>(0);
  if (!(percentile >= T{} && percentile <= FromInteger<T>(1))) {
    Fail("Percentile argument must be in [0, 1]; got %s", call.argument(1).GetValue(0).ToString());
  }
  if constexpr (std::is_same_v<T, double>) {
    const long double position = static_cast<long double>(percentile) * count;
    return {static_cast<size_t>(position), static_cast<double>(position - std::floor(position))};
  } else {
    const T position = Multiply(percentile, FromInteger<T>(static_cast<int64_t>(count))).value();
    const T whole = Round(position, 0, Rounding::kDown).value();
    return {ToInt64(whole).value(), Subtract(position, whole).value()};
  }
}

template <typename T>
Column PercentileCont(Call& call, const WindowRows& rows) {
  const Column& values = call.argument(0);
  ResultWriter<T> out(call);
  ForEachSortedPartition(call, rows, [&](RowIndex begin, RowIndex end, Rows sorted) {
    const auto [index, fraction] = ScalePercentile<T>(call, std::max<size_t>(sorted.size(), 1) - 1);
    std::optional<T> result;
    if (const size_t next = index + (fraction == T{} ? 0 : 1);
        !sorted.empty() && !values.IsNull(sorted[next])) {
      result = values.Get<T>(sorted[next]);
      if (!values.IsNull(sorted[index]))
        result = Interpolate(values.Get<T>(sorted[index]), *result, fraction);
    }
    for (RowIndex row = begin; row < end; ++row) out.Set(row, result);
  });
  return out.Finish();
}

template <typename T>
Column PercentileDisc(Call& call, const WindowRows& rows) {
  Vector<RowIndex> sources(call.size());
  ForEachSortedPartition(call, rows, [&](RowIndex begin, RowIndex end, Rows sorted) {
    const auto [whole, fraction] = ScalePercentile<T>(call, sorted.size());
    const size_t index = fraction == T{} && whole > 0 ? whole - 1 : whole;
    std::fill(&sources[begin], sources.begin() + end, sorted.empty() ? kNoRow : sorted[index]);
  });
  return call.argument(0).GatherOrNull(sources);
}

template <typename T>
void AddPercentiles(FunctionRegistry& registry) {
  constexpr uint32_t kTraits =
      Function::kNullHandling | Function::kIgnoresNullsByDefault | Function::kForbidsOrder;
  const TypePattern number = SqlType<T>::Pattern();
  registry.AddWindow("PERCENTILE_CONT",
                     {WindowOverload({{number}, {number}}, number, PercentileCont<T>).Constant(1)},
                     kTraits);
  registry.AddWindow("PERCENTILE_DISC",
                     {WindowOverload({{kT}, {number}}, kT, PercentileDisc<T>)
                          .Constant(1)
                          .Requires(Requirement::kOrdering)},
                     kTraits);
}

}  // namespace

void RegisterWindowFunctions(FunctionRegistry& registry) {
  constexpr uint32_t kOrdered = Function::kRequiresOrder;
  constexpr uint32_t kRanks = kOrdered | Function::kPeers;
  constexpr uint32_t kFramed = kOrdered | Function::kFrame | Function::kNullHandling;
  registry.AddWindow("ROW_NUMBER", {WindowOverload({}, kInt64, RowNumber)});
  registry.AddWindow("RANK", {WindowOverload({}, kInt64, ByStanding<Rank>)}, kRanks);
  registry.AddWindow("DENSE_RANK", {WindowOverload({}, kInt64, ByStanding<DenseRank>)}, kRanks);
  registry.AddWindow("PERCENT_RANK", {WindowOverload({}, kFloat64, ByStanding<PercentRank>)},
                     kRanks);
  registry.AddWindow("CUME_DIST", {WindowOverload({}, kFloat64, ByStanding<CumeDist>)}, kRanks);
  registry.AddWindow("NTILE", {WindowOverload({{kInt64}}, kInt64, Ntile).Constant(0)}, kOrdered);

  const auto shift = [](WindowKernel kernel) {
    return WindowOverload({{kT}, {kInt64}, {kT, Parameter::Count::kOptional}}, kT, kernel)
        .Default(1, Value(1))
        .Constant(1);
  };
  registry.AddWindow("LEAD", {shift(Shift<1>)}, kOrdered);
  registry.AddWindow("LAG", {shift(Shift<-1>)}, kOrdered);
  registry.AddWindow("FIRST_VALUE",
                     {WindowOverload({{kT}}, kT,
                                     [](Call& call, const WindowRows& rows) {
                                       return ValueInFrame(call, rows, 0);
                                     })},
                     kFramed);
  registry.AddWindow("LAST_VALUE",
                     {WindowOverload({{kT}}, kT,
                                     [](Call& call, const WindowRows& rows) {
                                       return ValueInFrame(call, rows, -1);
                                     })},
                     kFramed);
  registry.AddWindow("NTH_VALUE", {WindowOverload({{kT}, {kInt64}}, kT, NthValue).Constant(1)},
                     kFramed);
  AddPercentiles<double>(registry);
  AddPercentiles<Numeric>(registry);
  AddPercentiles<BigNumeric>(registry);
  RegisterRowPatterns(registry);
  RegisterTableFunctionParts(registry);
}

}  // namespace bqemu
