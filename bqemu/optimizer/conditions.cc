#include <algorithm>

#include "bqemu/base/limits.h"
#include "bqemu/eval/compiler.h"
#include "bqemu/optimizer/rules.h"

// What the rules need to know of a condition.

namespace bqemu {
namespace {

// (a AND b) OR (a AND c) implies a, which may then serve as a join key or move on its own.
void AddCommonConjuncts(const Expr& disjunction, Exprs& conjuncts) {
  Exprs common;
  SplitConjuncts(disjunction.arguments[0], common);
  for (const ExprPtr& branch : std::span(disjunction.arguments).subspan(1)) {
    if (common.empty()) return;
    Exprs parts;
    SplitConjuncts(branch, parts);
    std::erase_if(common, [&](const ExprPtr& candidate) {
      return candidate->is_volatile || FailsByRow(*candidate) ||
             std::ranges::none_of(parts,
                                  [&](const ExprPtr& part) { return SameExpr(*part, *candidate); });
    });
  }
  conjuncts.append_range(common);
}

// A constant that fails stays as it is: it is an error only if a row gets there.
ExprPtr Fold(const ExprPtr& e, const RunContext& run) {
  if (!e->is_invariant() || e->reads_state || e->value() != nullptr) return e;
  try {
    return MakeConstant(Value(EvaluateToValue(*e, run).is_true()));
  } catch (const Error& error) {
    if (!error.catchable()) throw;
    return e;
  }
}

bool CanFailWith(const Overload& overload, const Exprs& arguments) {
  const Value* last = overload.is_safe_with != nullptr ? arguments.back()->value() : nullptr;
  return overload.can_fail && (last == nullptr || !overload.is_safe_with(*last));
}

}  // namespace

bool FailsByRow(const Expr& e) {
  if (!e.can_fail || e.is_invariant()) return e.can_fail;
  CheckStack();
  // An invariant argument that is always evaluated fails for every row or for none.
  const auto varies = [](const ExprPtr& argument) {
    return !argument->is_invariant() && FailsByRow(*argument);
  };
  if (const auto* call = e.As<expr::Call>()) {
    const std::vector<Parameter>& parameters = call->overload->parameters;
    bool fails = CanFailWith(*call->overload, e.arguments);
    for (size_t i = 0; i < std::min(parameters.size(), e.arguments.size()); ++i) {
      fails = fails || (parameters[i].prepared && !e.arguments[i]->is_invariant());
    }
    return (fails && !call->safe) || std::ranges::any_of(e.arguments, varies);
  }
  const auto* subquery = e.As<expr::Subquery>();
  if (e.As<expr::In>() != nullptr || (subquery != nullptr && subquery->parameters.empty()))
    return varies(e.arguments[0]);
  return subquery != nullptr || varies(e.arguments[0]) ||
         std::any_of(e.arguments.begin() + 1, e.arguments.end(),
                     [](const ExprPtr& argument) { return argument->can_fail; });
}

void SimplifyCondition(const ExprPtr& condition, const RunContext& run, Exprs& conjuncts) {
  Exprs parts;
  SplitConjuncts(condition, parts);
  for (const ExprPtr& part : parts) {
    ExprPtr folded = Fold(part, run);
    if (folded->value() != nullptr && folded->value()->is_true()) continue;
    conjuncts.push_back(std::move(folded));
  }
}

void AddImpliedConjuncts(Exprs& conjuncts) {
  Exprs implied;
  for (const ExprPtr& conjunct : conjuncts) {
    if (conjunct->As<expr::Or>() != nullptr) AddCommonConjuncts(*conjunct, implied);
  }
  conjuncts.append_range(implied);
}

ExprPtr ImpliedOf(const Expr& conjunct, const ColumnSet& columns) {
  if (conjunct.As<expr::Or>() == nullptr) return nullptr;
  Exprs branches;
  for (const ExprPtr& branch : conjunct.arguments) {
    Exprs parts;
    SplitConjuncts(branch, parts);
    std::erase_if(parts, [&](const ExprPtr& part) {
      return part->is_volatile || part->can_fail || part->has_subquery || part->is_invariant() ||
             !UsesOnly(*part, columns);
    });
    if (parts.empty()) return nullptr;
    branches.push_back(MakeAnd(std::move(parts)));
  }
  return MakeOr(std::move(branches));
}

std::optional<op::Join::Key> AsEquality(const Expr& conjunct) {
  if (conjunct.is_volatile) return std::nullopt;
  if (conjunct.IsCallOf("NOT") && conjunct.arguments[0]->IsCallOf("IS DISTINCT FROM")) {
    const Exprs& sides = conjunct.arguments[0]->arguments;
    return op::Join::Key{sides[0], sides[1], true};
  }
  if (!conjunct.IsCallOf("=")) return std::nullopt;
  return op::Join::Key{conjunct.arguments[0], conjunct.arguments[1]};
}

}  // namespace bqemu
