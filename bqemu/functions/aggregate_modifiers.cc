#include "bqemu/functions/aggregate_modifiers.h"

#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "bqemu/column/sort.h"

namespace bqemu {
namespace {

using AccumulatorPtr = std::unique_ptr<Accumulator>;

// Group numbers as a key column.
Column GroupColumn(Rows groups) {
  if (!groups.empty() && std::equal(groups.begin() + 1, groups.end(), groups.begin())) {
    return Column::Constant(Value(int64_t{groups[0]}), groups.size());
  }
  Vector<int64_t> wide(groups.size());
  std::ranges::copy(groups, wide.begin());
  return Column::Of(TypeKind::kInt64, wide);
}

class Wrapper : public Accumulator {
 public:
  explicit Wrapper(AccumulatorPtr inner) : inner_(std::move(inner)) {}

  void Resize(size_t groups) override { inner_->Resize(groups); }
  void Merge(Accumulator& source, Rows from, Rows to) override {
    inner_->Merge(static_cast<Wrapper&>(source).inner(), from, to);
  }
  Column Finish(Call& call) override { return inner_->Finish(call); }
  bool keeps_rows() const override { return inner_->keeps_rows(); }

 protected:
  Accumulator& inner() { return *inner_; }

 private:
  AccumulatorPtr inner_;
};

// Drops the rows in which one input is NULL.
class SkipNulls final : public Wrapper {
 public:
  SkipNulls(AccumulatorPtr inner, size_t input) : Wrapper(std::move(inner)), input_(input) {}

  void Update(Rows groups, std::span<const Column> inputs) override {
    if (!inputs[input_].HasNull()) return inner().Update(groups, inputs);
    Vector<RowIndex> present;
    present.reserve(groups.size());
    for (RowIndex row = 0; row < groups.size(); ++row) {
      if (!inputs[input_].IsNull(row)) present.push_back(row);
    }
    UpdateWithRows(inner(), groups, inputs, present);
  }

 private:
  size_t input_;
};

// Passes on the first row of each group with each value of input `key`, less that input.
class Distinct final : public Wrapper {
 public:
  Distinct(AccumulatorPtr inner, std::span<const Type> inputs, size_t key, InputHints hints)
      : Wrapper(std::move(inner)),
        key_(key),
        seen_(std::array{Type(TypeKind::kInt64), inputs[key]}, hints.rows) {
    if (!hints.disjoint) passed_ = std::vector<ColumnBuilder>(inputs.begin(), inputs.end());
  }

  void Resize(size_t groups) override { Wrapper::Resize(groups_ = groups); }

  void Update(Rows groups, std::span<const Column> inputs) override {
    Vector<RowIndex> ids(groups.size());
    const Vector<RowIndex> fresh =
        seen_.Insert(std::array{GroupColumn(groups), inputs[key_]}, groups.size(), ids.data());
    if (fresh.empty()) return;
    for (size_t i = 0; i < passed_.size(); ++i) passed_[i].AppendRows(inputs[i], fresh);
    std::vector<Column> rest(inputs.begin(), inputs.end());
    rest.erase(rest.begin() + static_cast<ptrdiff_t>(key_));
    UpdateWithRows(inner(), groups, rest, fresh);
  }

  void Merge(Accumulator& source, Rows from, Rows to) override {
    if (passed_.empty()) return Wrapper::Merge(source, from, to);
    auto& other = static_cast<Distinct&>(source);
    const Vector<RowIndex> mapping = GroupMapping(other.groups_, from, to);
    Vector<RowIndex> groups(other.seen_.size());
    for (size_t row = 0; row < groups.size(); ++row)
      groups[row] = mapping[other.seen_.keys()[0].Get<int64_t>(row)];
    std::vector<Column> inputs;
    for (ColumnBuilder& builder : other.passed_) inputs.push_back(builder.Finish());
    Update(groups, inputs);
  }

  bool keeps_rows() const override { return true; }

 private:
  size_t key_;
  size_t groups_ = 0;
  KeyTable seen_;
  std::vector<ColumnBuilder> passed_;  // For a merge to offer again, unless the keys are disjoint.
};

// ORDER BY ... LIMIT 1, which needs no sort: it keeps the best row of each group so far.
class BestRow final : public Wrapper {
 public:
  BestRow(AccumulatorPtr inner, std::span<const Type> inputs, std::span<const SortOrder> order)
      : Wrapper(std::move(inner)),
        arguments_(inputs.size() - order.size()),
        compare_(inputs.subspan(arguments_), order),
        kept_(inputs.begin(), inputs.end()) {}

  void Resize(size_t groups) override { best_.resize(groups, kNoRow); }

  void Update(Rows groups, std::span<const Column> inputs) override {
    const std::vector<Column> kept = Kept();
    const std::span<const Column> kept_keys = std::span(kept).subspan(arguments_);
    const std::span<const Column> keys = inputs.subspan(arguments_);
    // A best row at or past `base` is one of `winners`, which are not yet kept.
    const auto base = static_cast<RowIndex>(kept[0].size());
    Vector<RowIndex> winners;
    winners.reserve(groups.size());
    for (RowIndex row = 0; row < groups.size(); ++row) {
      RowIndex& best = best_[groups[row]];
      if (best != kNoRow && best >= base) {
        if (compare_(keys, row, keys, winners[best - base]) < 0) winners[best - base] = row;
      } else if (best == kNoRow || compare_(keys, row, kept_keys, best) < 0) {
        best = static_cast<RowIndex>(base + winners.size());
        winners.push_back(row);
      }
    }
    for (size_t i = 0; i < kept_.size(); ++i) kept_[i].AppendRows(inputs[i], winners);
  }

  void Merge(Accumulator& source, Rows from, Rows to) override {
    static_cast<BestRow&>(source).Offer(*this, from, to, kept_.size());
  }

  Column Finish(Call& call) override {
    Vector<RowIndex> all(call.size());
    std::ranges::iota(all, 0);
    inner().Resize(call.size());
    Offer(inner(), all, all, arguments_);
    return inner().Finish(call);
  }

  bool keeps_rows() const override { return true; }

 private:
  std::vector<Column> Kept() {
    std::vector<Column> columns;
    columns.reserve(kept_.size());
    for (ColumnBuilder& builder : kept_) columns.push_back(builder.Finish());
    return columns;
  }

  // Gives `target` the first `width` inputs of the best rows.
  void Offer(Accumulator& target, Rows from, Rows to, size_t width) {
    Vector<RowIndex> rows;
    Vector<RowIndex> groups;
    for (size_t i = 0; i < from.size(); ++i) {
      if (best_[from[i]] == kNoRow) continue;
      rows.push_back(best_[from[i]]);
      groups.push_back(to[i]);
    }
    Batch best{kept_[0].size(), Kept()};
    best.columns.resize(width);
    target.Update(groups, best.Gather(rows).columns);
  }

  size_t arguments_;
  RowComparator compare_;
  std::vector<ColumnBuilder> kept_;
  Vector<RowIndex> best_;
};

// Sorts each group's rows by its last inputs, and passes on the first few, less those inputs.
class Sorted final : public RowCollector {
 public:
  // Without a limit, `ties_only` keeps the rows that tie with the first.
  Sorted(AccumulatorPtr inner, std::span<const Type> inputs, size_t first_key,
         std::vector<SortOrder> order, size_t limit, bool ties_only)
      : RowCollector(inputs),
        inner_(std::move(inner)),
        first_key_(first_key),
        order_(std::move(order)),
        limit_(limit),
        ties_only_(ties_only) {}

  Column Reduce(Call& call, const Batch& rows, const Vector<ArrayCell>& groups) override {
    Vector<RowIndex> group_of(rows.size);
    Vector<RowIndex> starts(1, 0);
    for (RowIndex group = 0; group < groups.size(); ++group) {
      std::fill_n(group_of.data() + groups[group].offset, groups[group].length, group);
      starts.push_back(groups[group].offset + groups[group].length);
    }
    const auto keys_begin = rows.columns.begin() + static_cast<ptrdiff_t>(first_key_);
    const auto keys_end = keys_begin + std::ssize(order_);
    const std::span<const Column> keys(keys_begin, keys_end);
    Vector<RowIndex> sorted(rows.size);
    std::ranges::iota(sorted, 0);
    SortEachRun(keys, order_, starts, sorted);

    Vector<RowIndex> passed;
    const auto is_nan = [&](size_t at) { return std::isnan(keys[0].Get<double>(sorted[at])); };
    for (const ArrayCell group : groups) {
      // With a NaN among the keys the extreme is NaN, which nothing equals.
      if (ties_only_ && group.length > 0 && keys[0].type().is(TypeKind::kFloat64) &&
          (is_nan(group.offset) || is_nan(group.offset + group.length - 1))) {
        continue;
      }
      for (size_t i = 0; i < std::min<size_t>(group.length, limit_); ++i) {
        const RowIndex row = sorted[group.offset + i];
        if (ties_only_ && CompareRows(keys[0], row, keys[0], sorted[group.offset]) != 0) break;
        passed.push_back(row);
      }
    }
    std::vector<Column> rest(rows.columns.begin(), keys_begin);
    rest.insert(rest.end(), keys_end, rows.columns.end());
    inner_->Resize(groups.size());
    UpdateWithRows(*inner_, group_of, rest, passed);
    return inner_->Finish(call);
  }

 private:
  AccumulatorPtr inner_;
  size_t first_key_;
  std::vector<SortOrder> order_;
  size_t limit_;
  bool ties_only_;
};

}  // namespace

AccumulatorPtr MakeAccumulator(const Overload& overload, std::span<const Type> inputs,
                               const AggregateModifiers& modifiers, InputHints hints) {
  // From the inside out. Each wrapper takes one more key than what it wraps.
  const size_t arguments = inputs.size() - modifiers.CountKeys();
  AccumulatorPtr accumulator = overload.make_accumulator(inputs.first(arguments));
  std::vector<Type> types(inputs.begin(), inputs.end());
  const auto keys = types.begin() + static_cast<ptrdiff_t>(arguments);
  types.erase(keys, types.end() - std::ssize(modifiers.order));
  const auto add_key = [&](size_t input) {
    types.insert(types.begin() + static_cast<ptrdiff_t>(arguments), inputs[input]);
  };

  if (modifiers.limit == 1 && !modifiers.order.empty()) {
    accumulator = std::make_unique<BestRow>(std::move(accumulator), types, modifiers.order);
  } else if (modifiers.limit || !modifiers.order.empty()) {
    accumulator =
        std::make_unique<Sorted>(std::move(accumulator), types, arguments, modifiers.order,
                                 modifiers.limit.value_or(SIZE_MAX), false);
  }
  if (modifiers.distinct) {
    add_key(arguments + (modifiers.having_max ? 1 : 0));
    accumulator = std::make_unique<Distinct>(std::move(accumulator), types, arguments, hints);
  }
  if (modifiers.ignore_nulls) accumulator = std::make_unique<SkipNulls>(std::move(accumulator), 0);
  if (modifiers.having_max) {
    add_key(arguments);
    accumulator = std::make_unique<SkipNulls>(
        std::make_unique<Sorted>(std::move(accumulator), types, arguments,
                                 std::vector<SortOrder>{{.descending = *modifiers.having_max}},
                                 SIZE_MAX, true),
        arguments);
  }
  return accumulator;
}

}  // namespace bqemu
