#include <cmath>
#include <functional>

#include "bqemu/base/vectorized.h"
#include "bqemu/functions/extremes.h"
#include "bqemu/functions/lift_aggregate.h"
#include "bqemu/functions/registry.h"
#include "bqemu/functions/sums.h"
#include "bqemu/types/numeric.h"

// The general-purpose aggregates.

namespace bqemu {
namespace {

using enum TypeKind;

// COUNT(*) and COUNT(x).
class Count final : public Accumulator {
 public:
  explicit Count(std::span<const Type> /*arguments*/) {}

  void Resize(size_t groups) override { counts_.resize(groups, 0); }

  void Update(Rows groups, std::span<const Column> arguments) override {
    int64_t* counts = counts_.data();
    if (!arguments.empty() && arguments[0].nulls() != nullptr) {
      for (size_t row = 0; row < groups.size(); ++row)
        counts[groups[row]] += arguments[0].IsNull(row) ? 0 : 1;
    } else if (counts_.size() == 1) {
      counts[0] += std::ssize(groups);
    } else {
      for (const RowIndex group : groups) ++counts[group];
    }
  }

  void Merge(Accumulator& source, Rows from, Rows to) override {
    const Vector<int64_t>& others = static_cast<Count&>(source).counts_;
    for (size_t i = 0; i < from.size(); ++i) counts_[to[i]] += others[from[i]];
  }

  Column Finish(Call& call) override { return Column::Of(kInt64, counts_).Slice(0, call.size()); }

 private:
  Vector<int64_t> counts_;
};

struct CountIf {
  void Add(bool x) { count += x ? 1 : 0; }
  void Merge(const CountIf& later) { count += later.count; }
  int64_t Finish(Call& /*call*/) const { return count; }

  int64_t count = 0;
};

// The halves of up to 2^32 numbers add up without a carry, so the loop vectorizes.
BQEMU_VECTORIZED Int128 SumOf(std::span<const int64_t> numbers) {
  constexpr uint64_t kBias = uint64_t{1} << 63;
  uint64_t low = 0;
  uint64_t high = 0;
  for (const int64_t x : numbers) {
    low += x & UINT32_MAX;
    high += (x ^ kBias) >> 32;
  }
  return (Int128{high} << 32) + low - Int128{kBias} * numbers.size();
}

// Sums overflow only if the total does, whatever the order of the rows.
template <bool kAverage>
struct IntegerSum {
  void Add(int64_t x) { Merge({x, 1}); }
  void AddAll(std::span<const int64_t> numbers) { Merge({SumOf(numbers), std::ssize(numbers)}); }
  void Merge(const IntegerSum& later) {
    sum += later.sum;
    count += later.count;
  }
  RowResult<std::conditional_t<kAverage, double, int64_t>> Finish(Call& call) const {
    if (count == 0) return std::nullopt;
    const auto narrow = static_cast<int64_t>(sum);
    if constexpr (kAverage) {
      return (narrow == sum ? static_cast<double>(narrow) : static_cast<double>(sum)) /
             static_cast<double>(count);
    } else {
      if (narrow != sum) return call.Fail("%s", SumOverflowMessage(TypeKind::kInt64));
      return narrow;
    }
  }

  Int128 sum = 0;
  int64_t count = 0;
};

template <bool kAverage>
struct DoubleSum {
  // Values that might overflow on the way, and those that are not finite, are summed scaled down.
  static constexpr double kHuge = 0x1p900;
  static constexpr double kScale = 0x1p100;

  void Add(double x) {
    ++count;
    if (std::abs(x) < kHuge) [[likely]] {
      sum += x;
    } else {
      scaled_sum += x / kScale;
    }
  }
  void Merge(const DoubleSum& later) {
    sum += later.sum;
    scaled_sum += later.scaled_sum;
    count += later.count;
  }
  RowResult<double> Finish(Call& call) const {
    if (count == 0) return std::nullopt;
    const double divisor = kAverage ? static_cast<double>(count) : 1;
    const double result = sum / divisor + scaled_sum / divisor * kScale;
    if (std::isfinite(scaled_sum) && !std::isfinite(result))
      return call.Fail("%s", SumOverflowMessage(TypeKind::kFloat64));
    return result;
  }

  double sum = 0;
  double scaled_sum = 0;
  int64_t count = 0;
};

template <typename Decimal, bool kAverage>
struct ExactSum {
  void Add(Decimal x) { Merge({{x}, 1}); }
  void Merge(const ExactSum& later) {
    sum.Add(later.sum);
    count += later.count;
  }
  RowResult<Decimal> Finish(Call& call) const {
    if (count == 0) return std::nullopt;
    if (const std::optional<Decimal> result = sum.DividedBy(kAverage ? count : 1)) return *result;
    return call.Fail("%s", SumOverflowMessage(TypeKind::kNumeric));
  }

  DecimalSum<Decimal> sum;
  int64_t count = 0;
};

template <bool kAverage>
std::vector<Overload> Sums() {
  return {LiftAggregate<IntegerSum<kAverage>>(), LiftAggregate<DoubleSum<kAverage>>(),
          LiftAggregate<ExactSum<Numeric, kAverage>>(),
          LiftAggregate<ExactSum<BigNumeric, kAverage>>()};
}

template <typename T, typename Op>
struct Fold {
  void Add(T x) { value = value ? Op()(*value, x) : x; }
  void Merge(const Fold& later) {
    if (later.value) Add(*later.value);
  }
  std::optional<T> Finish(Call& /*call*/) const { return value; }

  std::optional<T> value;
};

// The first value that is not NULL.
class AnyValueOf final : public Accumulator {
 public:
  explicit AnyValueOf(std::span<const Type> arguments) : values_(arguments[0]) {}

  void Resize(size_t groups) override { chosen_.resize(groups, kNoRow); }

  void Update(Rows groups, std::span<const Column> arguments) override {
    Vector<RowIndex> taken;
    for (RowIndex row = 0; row < groups.size(); ++row) {
      if (chosen_[groups[row]] != kNoRow || arguments[0].IsNull(row)) continue;
      chosen_[groups[row]] = static_cast<RowIndex>(values_.size() + taken.size());
      taken.push_back(row);
    }
    values_.AppendRows(arguments[0], taken);
  }

  void Merge(Accumulator& source, Rows from, Rows to) override {
    auto& other = static_cast<AnyValueOf&>(source);
    const auto shift = static_cast<RowIndex>(&other == this ? 0 : values_.size());
    if (&other != this) values_.Append(other.values_.Finish());
    for (size_t i = 0; i < from.size(); ++i) {
      const RowIndex value = other.chosen_[from[i]];
      if (chosen_[to[i]] == kNoRow && value != kNoRow) chosen_[to[i]] = value + shift;
    }
  }

  Column Finish(Call& call) override {
    return values_.Finish().GatherOrNull({chosen_.data(), call.size()});
  }

 private:
  Vector<RowIndex> chosen_;
  ColumnBuilder values_;
};

// ARRAY_AGG.
class CollectValues final : public RowCollector {
 public:
  using RowCollector::RowCollector;

  Column Reduce(Call& call, const Batch& rows, const Vector<ArrayCell>& groups) override {
    Vector<uint8_t> empty(call.size());
    for (size_t group = 0; group < call.size(); ++group) empty[group] = groups[group].length == 0;
    return Column::Array(call.result_type(), call.size(), groups.buffer(), rows.columns[0],
                         empty.buffer());
  }
};

// ARRAY_CONCAT_AGG.
class CollectElements final : public RowCollector {
 public:
  using RowCollector::RowCollector;

  Column Reduce(Call& call, const Batch& rows, const Vector<ArrayCell>& groups) override {
    const Column& arrays = rows.columns[0];
    ColumnBuilder out(call.result_type());
    for (const ArrayCell group : std::span(groups).first(call.size())) {
      bool any = false;
      for (size_t row = group.offset; row < group.offset + group.length; ++row) {
        const ArrayCell array = arrays.Get<ArrayCell>(row);
        out.elements().Append(arrays.elements(), array.offset, array.length);
        any = any || !arrays.IsNull(row);
      }
      any ? out.CloseArray() : out.AddNull();
    }
    return out.Finish();
  }
};

// STRING_AGG.
class CollectText final : public RowCollector {
 public:
  using RowCollector::RowCollector;

  Column Reduce(Call& call, const Batch& rows, const Vector<ArrayCell>& groups) override {
    const Column& texts = rows.columns[0];
    const Column& delimiters = rows.columns[1];
    ResultWriter<Bytes> out(call);
    for (size_t group = 0; group < call.size(); ++group) {
      std::string& joined = call.scratch();
      bool any = false;
      for (size_t i = 0; i < groups[group].length && joined.size() <= kMaxValueBytes; ++i) {
        const size_t row = groups[group].offset + i;
        if (texts.IsNull(row)) continue;
        if (delimiters.IsNull(row)) Fail("Illegal NULL separator in STRING_AGG");
        if (std::exchange(any, true)) joined += delimiters.GetText(row);
        joined += texts.GetText(row);
      }
      any ? out.Set(group, Bytes(joined)) : out.SetNull(group);
    }
    return out.Finish();
  }
};

}  // namespace

void RegisterAggregateFunctions(FunctionRegistry& registry) {
  constexpr uint32_t kDistinct = Function::kDistinct;
  constexpr uint32_t kOrdered = Function::kOrderAndLimit;
  registry.AddAggregate("COUNT",
                        {CustomAggregate<Count>({{kAnyType, Parameter::Count::kOptional}}, kInt64)},
                        kDistinct);
  registry.AddAggregate("COUNTIF", {LiftAggregate<CountIf>()}, kDistinct);
  registry.AddAggregate("SUM", Sums<false>(), kDistinct);
  registry.AddAggregate("AVG", Sums<true>(), kDistinct);
  RegisterExtremes(registry);
  registry.AddAggregate("LOGICAL_AND", {LiftAggregate<Fold<bool, std::logical_and<>>>()},
                        kDistinct);
  registry.AddAggregate("LOGICAL_OR", {LiftAggregate<Fold<bool, std::logical_or<>>>()}, kDistinct);
  registry.AddAggregate("BIT_AND", {LiftAggregate<Fold<int64_t, std::bit_and<>>>()}, kDistinct);
  registry.AddAggregate("BIT_OR", {LiftAggregate<Fold<int64_t, std::bit_or<>>>()}, kDistinct);
  registry.AddAggregate("BIT_XOR", {LiftAggregate<Fold<int64_t, std::bit_xor<>>>()}, kDistinct);
  registry.AddAggregate("ANY_VALUE", {CustomAggregate<AnyValueOf>({{kT}}, kT)}, kDistinct);
  registry.AddAggregate("ARRAY_AGG", {CustomAggregate<CollectValues>({{kT}}, kArrayOfT)},
                        kDistinct | kOrdered | Function::kNullHandling);
  registry.AddAggregate("ARRAY_CONCAT_AGG",
                        {CustomAggregate<CollectElements>({{kArrayOfT}}, kArrayOfT)},
                        kOrdered | Function::kNoOver);
  registry.AddAggregate("STRING_AGG",
                        {CustomAggregate<CollectText>({{kString}, {kString}}, kString)
                             .Default(1, Value(","))
                             .Constant(1),
                         CustomAggregate<CollectText>({{kBytes}, {kBytes}}, kBytes)
                             .Default(1, Value(Bytes(",")))
                             .Constant(1)},
                        kDistinct | kOrdered);
}

}  // namespace bqemu
