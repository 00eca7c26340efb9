#include <algorithm>
#include <array>
#include <vector>

#include "bqemu/column/sort.h"
#include "bqemu/functions/lift_aggregate.h"
#include "bqemu/functions/math/families.h"
#include "bqemu/functions/math/selection.h"

// APPROX_QUANTILES, APPROX_TOP_COUNT and APPROX_TOP_SUM. Their answers here are exact.

namespace bqemu {
namespace {

using enum TypeKind;

// The last argument of each: how many quantiles or values are wanted.
size_t CheckedNumber(const Value& number) {
  constexpr int64_t kMost = 100'000;
  if (number.is_null() || number.as_int64() < 1 || number.as_int64() > kMost)
    Fail("The last argument of an approximate aggregate must be between 1 and %d", kMost);
  return number.as_int64();
}

void CheckNumber(std::span<const Argument> arguments) {
  if (arguments.back().value != nullptr) CheckedNumber(*arguments.back().value);
}

void CheckQuantiles(std::span<const Argument> arguments) {
  if (arguments[0].operand.type.is(kInterval))
    Fail("APPROX_QUANTILES is not defined for arguments of type INTERVAL");
  CheckNumber(arguments);
}

// For each group, an array of the rows of `values` that `pick` adds; NULL for an empty group.
Column PickArrays(Call& call, const Column& values, std::span<const ArrayCell> groups,
                  absl::FunctionRef<void(ArrayCell, Vector<RowIndex>&)> pick) {
  Vector<RowIndex> picked;
  Vector<ArrayCell> arrays(call.size());
  Vector<uint8_t> empty(call.size());
  for (size_t group = 0; group < call.size(); ++group) {
    const auto first = static_cast<RowIndex>(picked.size());
    empty[group] = groups[group].length == 0;
    if (empty[group] == 0) pick(groups[group], picked);
    if (picked.size() >= kNoRow)
      FailAs(Reason::kResourcesExceeded, "Arrays hold too many elements");
    arrays[group] = {first, static_cast<RowIndex>(picked.size() - first)};
  }
  return Column::Array(call.result_type(), call.size(), arrays.buffer(), values.Gather(picked),
                       empty.buffer());
}

// Unlike a RowCollector, it copies the values only once, and does not gather them by group.
class Quantiles final : public Accumulator {
 public:
  explicit Quantiles(std::span<const Type> /*arguments*/) {}

  bool keeps_rows() const override { return true; }
  void Resize(size_t groups) override { group_count_ = groups; }

  void Update(Rows groups, std::span<const Column> arguments) override {
    if (groups.empty()) return;
    number_ = CheckedNumber(arguments[1].GetValue(0));
    groups_.append(groups);
    parts_.push_back(arguments[0]);
  }

  void Merge(Accumulator& source, Rows from, Rows to) override {
    const auto& other = static_cast<Quantiles&>(source);
    number_ = std::max(number_, other.number_);
    const Vector<RowIndex> mapping = GroupMapping(other.group_count_, from, to);
    std::ranges::transform(
        other.groups_, groups_.Extend(other.groups_.size()),
        [&](RowIndex group) { return group == kNoRow ? kNoRow : mapping[group]; });
    parts_.append_range(other.parts_);
  }

  Column Finish(Call& call) override {
    if (parts_.empty()) return Column::Null(call.result_type(), call.size());
    if (groups_.size() >= kNoRow)
      FailAs(Reason::kResourcesExceeded, "Too many rows for APPROX_QUANTILES");
    const Column values = Concatenate(call.result_type().element(), parts_).Flattened();
    const GroupedRows grouped = GroupRows(groups_, group_count_);
    Vector<RowIndex> candidates;
    Vector<RowIndex> starts(1, 0);
    Vector<RowIndex> ranks;
    for (const ArrayCell group : std::span(grouped.groups.data(), call.size())) {
      if (group.length == 0) continue;
      const std::span<RowIndex> of_group(ranks.Extend(number_ + 1), number_ + 1);
      for (size_t i = 0; i <= number_; ++i)
        of_group[i] = i == 0 ? 0 : (i * group.length - 1) / number_;
      AddCandidates(values, {&grouped.rows[group.offset], group.length}, of_group, candidates);
      starts.push_back(candidates.size());
    }
    SortEachRun({&values, 1}, std::array{SortOrder()}, starts, candidates);
    const RowIndex* rank = ranks.data();
    return PickArrays(call, values, grouped.groups,
                      [&](ArrayCell /*group*/, Vector<RowIndex>& picked) {
                        for (size_t i = 0; i <= number_; ++i) picked.push_back(candidates[*rank++]);
                      });
  }

 private:
  std::vector<Column> parts_;
  Vector<RowIndex> groups_;  // Of the rows of all the parts.
  size_t group_count_ = 0;
  size_t number_ = 0;
};

// Ranks the values in each group by another aggregate, which takes each pair of a group and a
// value for a group of its own.
class TopValues final : public Accumulator {
 public:
  explicit TopValues(std::span<const Type> arguments)
      : pairs_(std::array{Type(kInt64), arguments[0]}, kExpectedRows) {
    const std::span<const Type> weights = arguments.subspan(1, arguments.size() - 2);
    const std::vector<Overload>& overloads =
        FunctionRegistry::Builtins().Find(weights.empty() ? "COUNT" : "SUM")->overloads;
    totals_ = std::ranges::find_if(overloads, [&](const Overload& overload) {
                return weights.empty() || overload.result.type.is(weights[0].kind());
              })->make_accumulator(weights);
  }

  bool keeps_rows() const override { return true; }
  void Resize(size_t groups) override { group_count_ = groups; }

  void Update(Rows groups, std::span<const Column> arguments) override {
    if (groups.empty()) return;
    number_ = CheckedNumber(arguments.back().GetValue(0));
    const std::span<const Column> weights = arguments.subspan(1, arguments.size() - 2);
    if (!weights.empty()) CheckWeights(weights[0]);
    totals_->Update(Insert(groups, arguments[0]), weights);
  }

  void Merge(Accumulator& source, Rows from, Rows to) override {
    auto& other = static_cast<TopValues&>(source);
    if (other.pairs_.size() == 0) return;
    number_ = other.number_;
    const Vector<RowIndex> mapping = GroupMapping(other.group_count_, from, to);
    Vector<RowIndex> taken;
    Vector<RowIndex> groups;
    for (RowIndex pair = 0; pair < other.pairs_.size(); ++pair) {
      const RowIndex group = mapping[other.GroupOf(pair)];
      if (group == kNoRow) continue;
      taken.push_back(pair);
      groups.push_back(group);
    }
    totals_->Merge(*other.totals_, taken, Insert(groups, other.pairs_.keys()[1].Gather(taken)));
  }

  Column Finish(Call& call) override {
    const size_t size = pairs_.size();
    if (size == 0) return Column::Null(call.result_type(), call.size());
    const Type& entry = call.result_type().element();
    const CallSite site(entry.fields()[1].type, call.safe());
    Call of_totals(site, call.environment(), {}, size);
    const Column totals = totals_->Finish(of_totals);
    const Vector<RowIndex> sorted = SortRows(std::array{pairs_.keys()[0], totals},
                                             std::array{SortOrder(), SortOrder{true, false}}, size);
    Vector<ArrayCell> groups(group_count_, {});
    for (RowIndex i = 0; i < size; ++i) {
      ArrayCell& group = groups[GroupOf(sorted[i])];
      if (group.length++ == 0) group.offset = i;
    }
    return PickArrays(
        call, Column::Struct(entry, size, {pairs_.keys()[1], totals}), groups,
        [&](ArrayCell group, Vector<RowIndex>& picked) {
          picked.append({&sorted[group.offset], std::min<size_t>(number_, group.length)});
        });
  }

 private:
  static constexpr size_t kExpectedRows = size_t{1} << 16;

  static void CheckWeights(const Column& weights) {
    VisitScalarCell(weights.type().kind(), [&]<typename Cell>(Cell) {
      const CellReader<Cell> cells = weights.Read<Cell>();
      for (size_t row = 0; row < weights.size(); ++row) {
        if (!cells.IsNull(row) && !(cells[row] >= Cell{}))
          Fail("APPROX_TOP_SUM does not support negative or NaN weights");
      }
    });
  }

  int64_t GroupOf(RowIndex pair) const { return pairs_.keys()[0].Get<int64_t>(pair); }

  Vector<RowIndex> Insert(Rows groups, const Column& values) {
    Vector<int64_t> wide(groups.size());
    std::ranges::copy(groups, wide.begin());
    Vector<RowIndex> pairs(groups.size());
    pairs_.Insert(std::array{Column::Of(kInt64, wide), values}, groups.size(), pairs.data());
    totals_->Resize(pairs_.size());
    return pairs;
  }

  KeyTable pairs_;
  std::unique_ptr<Accumulator> totals_;
  size_t group_count_ = 0;
  size_t number_ = 0;
};

Type TopType(std::span<const Type> arguments) {
  const Field total = arguments.size() == 2 ? Field{"count", kInt64} : Field{"sum", arguments[1]};
  return Type::Array(Type::Struct({{"value", arguments[0]}, total}));
}

Overload TopOverload(const std::vector<Parameter>& parameters) {
  return CustomAggregate<TopValues>(parameters, kAnyType)
      .Constant(parameters.size() - 1)
      .Requires(Requirement::kGrouping)
      .Returns(TopType)
      .Check(CheckNumber);
}

}  // namespace

void RegisterRankings(FunctionRegistry& registry) {
  constexpr uint32_t kTraits = Function::kNoOver | Function::kRejectsCollation;
  registry.AddAggregate(
      "APPROX_QUANTILES",
      {CustomAggregate<Quantiles>({{kT}, {kInt64}}, kArrayOfT)
           .Constant(1)
           .Requires(Requirement::kOrdering)
           .Check(CheckQuantiles)},
      kTraits | Function::kDistinct | Function::kNullHandling | Function::kIgnoresNullsByDefault);
  registry.AddAggregate("APPROX_TOP_COUNT", {TopOverload({{kT}, {kInt64}})}, kTraits);
  for (const TypeKind weight : {kInt64, kFloat64, kNumeric, kBigNumeric})
    registry.AddAggregate("APPROX_TOP_SUM", {TopOverload({{kT}, {weight}, {kInt64}})}, kTraits);
}

}  // namespace bqemu
