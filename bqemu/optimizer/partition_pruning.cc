#include "bqemu/optimizer/partition_pruning.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "bqemu/base/limits.h"
#include "bqemu/column/compare.h"
#include "bqemu/eval/compiler.h"

namespace bqemu {
namespace {

bool IsKnownBeforehand(const ExprPtr& e) { return e->is_invariant() && !e->has_subquery; }

// Whether `e` is the column, or a function of it that never decreases.
bool FollowsColumn(const Expr& e, ColumnId column, bool through_functions) {
  if (const auto* ref = e.As<expr::ColumnRef>()) return ref->id == column;
  const auto* call = e.As<expr::Call>();
  if (call == nullptr || call->safe || !through_functions || e.arguments.empty() ||
      !std::all_of(e.arguments.begin() + 1, e.arguments.end(), IsKnownBeforehand)) {
    return false;
  }
  const Type& from = e.arguments[0]->type;
  const bool casts_date = e.IsCallOf("CAST") && HasInt64Cells(e.type) &&
                          (e.type.is(TypeKind::kDate) || from.is(TypeKind::kDate));
  const bool extracts_year = e.IsCallOf("EXTRACT") && e.arguments[1]->value()->as_int64() ==
                                                          static_cast<int64_t>(DatePart::kYear);
  return (call->overload->monotonic || casts_date || extracts_year) &&
         FollowsColumn(*e.arguments[0], column, true);
}

}  // namespace

class PartitionJudge {
  using Outcomes = PartitionOutcomes;

 public:
  PartitionJudge(const Table& table, std::optional<ColumnId> column, const RunContext& run)
      : data_(table.data),
        spec_(table.definition->partitioning),
        column_(column),
        run_(run),
        count_(data_.partition_count()),
        begin_(spec_ ? data_.LowerBound(kNullPartition + 1) : 0),
        end_(spec_ ? data_.LowerBound(kOutOfRangePartition) : 0) {}

  Outcomes Judge(const Expr& e) {
    CheckStack();
    if (e.As<expr::And>() != nullptr || e.As<expr::Or>() != nullptr) return JudgeConnective(e);
    if (e.IsCallOf("NOT")) return Negated(Judge(*e.arguments[0]));
    // A value that cannot be computed prunes nothing; the filter will say why, if a row reaches it.
    try {
      if (std::optional<Outcomes> outcomes = JudgeTest(e)) return *std::move(outcomes);
    } catch (const Error& error) {
      if (!error.catchable()) throw;
    }
    return {count_, Outcomes::kAnything, false};
  }

 private:
  // Where a value falls among the ordinary partitions, by index.
  struct Cut {
    size_t reaches;    // The first whose greatest value is not below it.
    size_t starts_at;  // The first whose least value is not below it.
    size_t passes;     // The first whose greatest value is above it.
    size_t beyond;     // The first whose least value is above it.
    bool in_range;     // Only ordinary partitions can hold it.
  };

  static Outcomes Negated(Outcomes outcomes) {
    for (uint8_t& set : outcomes.outcomes_)
      set = (set & Outcomes::kNull) | (set >> 2 & 1) | (set & 1) << 2;
    return outcomes;
  }

  // With FALSE < NULL < TRUE, AND is the least of two outcomes; OR is its dual.
  Outcomes JudgeConnective(const Expr& e) {
    const bool is_or = e.As<expr::Or>() != nullptr;
    Outcomes all(count_, Outcomes::kTrue, is_or);
    for (const ExprPtr& operand : e.arguments) {
      const Outcomes next = is_or ? Negated(Judge(*operand)) : Judge(*operand);
      const auto up_to_greatest = [](uint8_t set) { return set | set >> 1 | set >> 2; };
      std::ranges::transform(
          all.outcomes_, next.outcomes_, all.outcomes_.begin(), [&](uint8_t a, uint8_t b) {
            return static_cast<uint8_t>((a & up_to_greatest(b)) | (b & up_to_greatest(a)));
          });
      all.eliminates_ =
          is_or ? all.eliminates_ && next.eliminates_ : all.eliminates_ || next.eliminates_;
    }
    return is_or ? Negated(std::move(all)) : all;
  }

  std::optional<Outcomes> JudgeTest(const Expr& e) {
    if (e.is_invariant() && !e.has_subquery) {
      const Value value = EvaluateToValue(e, run_);
      return Outcomes(count_,
                      value.is_null()   ? Outcomes::kNull
                      : value.is_true() ? Outcomes::kTrue
                                        : Outcomes::kFalse,
                      !value.is_true());
    }
    if (!column_ || e.arguments.empty()) return std::nullopt;
    const size_t side =
        e.arguments.size() == 2 && e.arguments[0]->is_invariant() && e.As<expr::In>() == nullptr
            ? 1
            : 0;
    const Expr& tested = *e.arguments[side];
    const std::span others =
        side == 0 ? std::span(e.arguments).subspan(1) : std::span(e.arguments).first(1);
    if (!FollowsColumn(tested, *column_, !spec_->is_range()) ||
        !std::ranges::all_of(others, IsKnownBeforehand))
      return std::nullopt;
    const auto* in = e.As<expr::In>();
    if (HasNullArgument(tested)) {
      if (e.IsCallOf("IS NULL")) return Outcomes(count_, Outcomes::kTrue, true);
      if (in == nullptr && !e.IsComparison()) return std::nullopt;
      return Outcomes(count_, in != nullptr ? Outcomes::kNull | Outcomes::kFalse : Outcomes::kNull,
                      true);
    }
    const PlanColumn input{*column_};
    function_ = tested.As<expr::ColumnRef>() != nullptr
                    ? nullptr
                    : ExprCompiler().Compile(tested, Layout({&input, 1}));

    if (e.IsCallOf("IS NULL"))
      return WithNullPartition(Outcomes(count_, Outcomes::kFalse, true), Outcomes::kTrue);
    if (in != nullptr) return JudgeMembership(others, in->over_array);
    if (e.IsCallOf("=")) return JudgeMembership(others, false);
    if (e.IsCallOf("!=")) return Negated(JudgeMembership(others, false));
    constexpr std::array kOrders = {"<", "<=", ">=", ">"};
    for (size_t i = 0; i < kOrders.size(); ++i) {
      if (!e.IsCallOf(kOrders[i])) continue;
      const size_t order = side == 0 ? i : 3 - i;
      Outcomes below = JudgeBelow(EvaluateToValue(*others[0], run_), order % 2 == 1);
      return order < 2 ? below : Negated(std::move(below));
    }
    return std::nullopt;
  }

  // Then a function of the column is NULL in every partition, and has no order to go by.
  bool HasNullArgument(const Expr& tested) const {
    return !tested.arguments.empty() &&
           (HasNullArgument(*tested.arguments[0]) ||
            std::any_of(tested.arguments.begin() + 1, tested.arguments.end(),
                        [&](const ExprPtr& e) { return EvaluateToValue(*e, run_).is_null(); }));
  }

  Outcomes WithNullPartition(Outcomes outcomes, uint8_t outcome) const {
    if (begin_ > 0) outcomes.outcomes_[0] = outcome;
    return outcomes;
  }

  // How the tested function of `raw`, a value of the partitioning column, compares with `value`.
  int CompareAt(int64_t raw, const Value& value) const {
    if (function_ == nullptr) return CompareCells(raw, value.as_int64());
    const Batch row{1, {Column::Constant(Value(spec_->column_kind, raw))}};
    EvalContext context(run_, run_.random);
    return CompareRows(function_->Evaluate(row, row, context), 0, Column::Constant(value), 0);
  }

  // The same for the function's least or greatest value in a partition.
  int CompareExtreme(size_t partition, bool greatest, const Value& value) const {
    const auto [low, high] = spec_->BoundsOf(data_.partition(partition)->key);
    int order = CompareAt(greatest ? high : low, value);
    // Some zones have set their clocks back across midnight, so within an hour a date can go back.
    if (function_ != nullptr && spec_->column_kind == TypeKind::kTimestamp &&
        spec_->unit == DatePart::kHour) {
      for (int64_t moment = low; moment < high; moment += 15 * kMicrosPerMinute) {
        const int there = CompareAt(moment, value);
        order = greatest ? std::max(order, there) : std::min(order, there);
      }
    }
    return order;
  }

  Cut CutAt(const Value& value) const {
    const auto first_above = [&](bool greatest, int order) -> size_t {
      const auto indices = std::views::iota(begin_, end_);
      return begin_ +
             (std::ranges::partition_point(
                  indices,
                  [&](size_t index) { return CompareExtreme(index, greatest, value) <= order; }) -
              indices.begin());
    };
    const auto [first, last] = spec_->Coverage();
    return {first_above(true, -1), first_above(false, -1), first_above(true, 0),
            first_above(false, 0),
            end_ == count_ || (CompareAt(first - 1, value) < 0 && CompareAt(last + 1, value) > 0)};
  }

  // tested < value, or tested <= value.
  Outcomes JudgeBelow(const Value& value, bool or_equal) const {
    if (value.is_null()) return {count_, Outcomes::kNull, true};
    const Cut cut = CutAt(value);
    Outcomes outcomes(count_, Outcomes::kTrue | Outcomes::kFalse, true);
    uint8_t* sets = outcomes.outcomes_.data();
    std::fill(sets + begin_, sets + (or_equal ? cut.passes : cut.reaches), Outcomes::kTrue);
    std::fill(sets + (or_equal ? cut.beyond : cut.starts_at), sets + end_, Outcomes::kFalse);
    return WithNullPartition(std::move(outcomes), Outcomes::kNull);
  }

  Outcomes JudgeMembership(std::span<const ExprPtr> items, bool over_array) const {
    std::vector<Value> values;
    for (const ExprPtr& item : items) values.push_back(EvaluateToValue(*item, run_));
    if (over_array) {
      const Value array = std::exchange(values, {})[0];
      if (!array.is_null()) values.assign(array.children().begin(), array.children().end());
    }
    if (values.empty()) return {count_, Outcomes::kFalse, true};
    const bool has_null = std::erase_if(values, std::mem_fn(&Value::is_null)) > 0;
    Outcomes outcomes(count_, has_null ? Outcomes::kNull : Outcomes::kFalse, true);
    for (const Value& value : values) {
      const Cut cut = CutAt(value);
      for (size_t i = cut.reaches; i < cut.beyond; ++i) {
        const bool all_equal = i >= cut.starts_at && i < cut.passes;
        outcomes.outcomes_[i] =
            all_equal ? Outcomes::kTrue : outcomes.outcomes_[i] | Outcomes::kTrue;
      }
      if (!cut.in_range) outcomes.outcomes_[end_] |= Outcomes::kTrue;
    }
    return WithNullPartition(std::move(outcomes), Outcomes::kNull);
  }

  const TableData& data_;
  const std::optional<PartitionSpec>& spec_;
  std::optional<ColumnId> column_;
  const RunContext& run_;
  size_t count_;
  size_t begin_;  // The ordinary partitions lie between __NULL__ and __UNPARTITIONED__.
  size_t end_;
  EvaluatorPtr
      function_;  // What the current test makes of the column; null if it takes it as it is.
};

PartitionOutcomes PartitionOutcomes::Of(const Expr& condition, const Table& table,
                                        std::optional<ColumnId> column, const RunContext& run) {
  return PartitionJudge(table, column, run).Judge(condition);
}

}  // namespace bqemu
