#include "bqemu/eval/filtering.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/vectorized.h"

namespace bqemu {
namespace {

BQEMU_VECTORIZED size_t ClearUnless(const uint8_t* values, const uint8_t* nulls,
                                    std::span<uint8_t> flags) {
  uint8_t* __restrict out = flags.data();
  RowIndex count = 0;
  for (size_t i = 0; nulls != nullptr && i < flags.size(); ++i) out[i] &= ~nulls[i];
  for (size_t i = 0; i < flags.size(); ++i) count += out[i] &= values[i];
  return count;
}

// Takes the first conjunct, and then light ones for as long as many rows are left.
Column TestAllRows(std::span<const EvaluatorPtr>& conjuncts, const Batch& batch,
                   EvalContext& context) {
  const auto take = [&] {
    return std::exchange(conjuncts, conjuncts.subspan(1))[0]->Evaluate(batch, batch, context);
  };
  const auto is_light_next = [&] { return !conjuncts.empty() && conjuncts[0]->is_light(); };
  Column first = take();
  if (!is_light_next()) return first;
  Vector<uint8_t> flags(batch.size, 1);
  const auto keep = [&](const Column& condition) {
    const Column flat = condition.Flattened();
    return ClearUnless(flat.cells<uint8_t>(), flat.nulls(), flags);
  };
  for (size_t left = keep(first); is_light_next() && left > batch.size / 16;) left = keep(take());
  return Column::Of(TypeKind::kBool, flags);
}

}  // namespace

bool IsLightCondition(const Expr& e) {
  const auto is_at_hand = [](const ExprPtr& side) {
    return (HasInt64Cells(side->type) || side->type.is(TypeKind::kFloat64)) &&
           (side->As<expr::ColumnRef>() != nullptr || side->is_invariant());
  };
  return e.IsComparison() && std::ranges::all_of(e.arguments, is_at_hand);
}

bool EqualMeansIdentical(const Type& type) {
  return !type.Contains(TypeKind::kFloat64) && !type.Contains(TypeKind::kInterval) &&
         !type.Contains(TypeKind::kArray);
}

bool LooksUpTables(const Expr& e) {
  if (!e.has_subquery) return false;
  CheckStack();
  const auto* subquery = e.As<expr::Subquery>();
  return (subquery != nullptr && subquery->reads_tables && !subquery->parameters.empty()) ||
         std::ranges::any_of(e.arguments, [](const ExprPtr& part) { return LooksUpTables(*part); });
}

Vector<RowIndex> FilterRows(std::span<const EvaluatorPtr> conjuncts, const Batch& batch,
                            EvalContext& context) {
  Vector<RowIndex> rows = TrueRows(TestAllRows(conjuncts, batch, context));
  for (const EvaluatorPtr& conjunct : conjuncts) {
    if (rows.empty()) break;
    const bool all = rows.size() == batch.size;
    Vector<RowIndex> passed =
        TrueRows(conjunct->Evaluate(batch, all ? Selection(batch) : rows, context));
    if (!all) {
      for (RowIndex& row : passed) row = rows[row];
    }
    rows = std::move(passed);
  }
  return rows;
}

}  // namespace bqemu
