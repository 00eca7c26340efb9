#include "bqemu/plan/rewrite.h"

#include <algorithm>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"

namespace bqemu {
namespace {

bool SameBody(const Expr& a, const Expr& b) {
  const expr::Let& x = *a.As<expr::Let>();
  const expr::Let& y = *b.As<expr::Let>();
  if (x.routine != nullptr || y.routine != nullptr) return x.routine == y.routine;
  Substitutions renamed;
  for (size_t i = 0; i < x.ids.size(); ++i)
    renamed[y.ids[i]] = MakeRef({x.ids[i], a.arguments[i]->type});
  return SameExpr(*a.arguments.back(), *Substitute(b.arguments.back(), renamed));
}

bool SameNode(const Expr& a, const Expr& b) {
  return std::visit(
      Overloaded{[&](const expr::Constant& x) { return x.value == *b.value(); },
                 [&](const expr::ColumnRef& x) { return x.id == b.As<expr::ColumnRef>()->id; },
                 [&](const expr::Variable& x) { return x.slot == b.As<expr::Variable>()->slot; },
                 [&](const expr::Call& x) {
                   const expr::Call& y = *b.As<expr::Call>();
                   return x.overload == y.overload && x.safe == y.safe &&
                          x.collation == y.collation && a.type == b.type;
                 },
                 [&](const expr::GetField& x) { return x.index == b.As<expr::GetField>()->index; },
                 [&](const expr::MakeStruct&) { return a.type == b.type; },
                 [&](const expr::Let&) { return SameBody(a, b); },
                 [&](const expr::Subquery& x) { return x.plan == b.As<expr::Subquery>()->plan; },
                 [](const auto&) { return true; }},
      a.node);
}

}  // namespace

bool UsesOnly(const Expr& e, const ColumnSet& columns) {
  return std::ranges::all_of(e.columns, [&](ColumnId id) { return columns.contains(id); });
}

bool UsesAny(const Expr& e, const ColumnSet& columns) {
  return std::ranges::any_of(e.columns, [&](ColumnId id) { return columns.contains(id); });
}

bool SameExpr(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.hash != b.hash || a.is_volatile || a.node.index() != b.node.index() ||
      a.arguments.size() != b.arguments.size() || !SameNode(a, b)) {
    return false;
  }
  CheckStack();
  const auto end = a.arguments.end() - (a.As<expr::Let>() != nullptr ? 1 : 0);
  return std::equal(a.arguments.begin(), end, b.arguments.begin(), SameExprEqual());
}

ExprPtr MapArguments(const ExprPtr& e, absl::FunctionRef<ExprPtr(const ExprPtr&)> map) {
  CheckStack();
  Exprs arguments;
  arguments.reserve(e->arguments.size());
  for (const ExprPtr& argument : e->arguments) arguments.push_back(map(argument));
  return arguments == e->arguments ? e
                                   : MakeExpr(e->type, e->node, std::move(arguments), e->position);
}

ExprPtr Substitute(const ExprPtr& e, const Substitutions& substitutions) {
  if (std::ranges::none_of(e->columns, [&](ColumnId id) { return substitutions.contains(id); }))
    return e;
  if (const auto* column = e->As<expr::ColumnRef>()) return substitutions.at(column->id);
  ExprPtr changed =
      MapArguments(e, [&](const ExprPtr& argument) { return Substitute(argument, substitutions); });
  const auto* field = changed->As<expr::GetField>();
  if (field == nullptr || changed->arguments[0]->As<expr::MakeStruct>() == nullptr) return changed;
  return changed->arguments[0]->arguments[field->index];
}

void SplitConjuncts(const ExprPtr& condition, Exprs& conjuncts) {
  if (condition->As<expr::And>() == nullptr) return conjuncts.push_back(condition);
  CheckStack();
  for (const ExprPtr& operand : condition->arguments) SplitConjuncts(operand, conjuncts);
}

}  // namespace bqemu
