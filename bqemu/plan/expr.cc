#include "bqemu/plan/expr.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "bqemu/base/overloaded.h"
#include "bqemu/column/hash.h"
#include "bqemu/functions/binding.h"
#include "bqemu/functions/registry.h"

namespace bqemu {
namespace {

size_t HashOf(const Value& value) {
  if (const auto* number = std::get_if<int64_t>(&value.data())) return *number;
  const auto* text = std::get_if<std::string>(&value.data());
  return text != nullptr ? std::hash<std::string>()(*text) : 0;
}

// Adds what the node itself contributes, and returns its share of the hash.
size_t Describe(Expr& e) {
  return std::visit(
      Overloaded{
          [&](const expr::Constant& node) { return HashOf(node.value); },
          [&](const expr::ColumnRef& node) -> size_t {
            e.columns.push_back(node.id);
            return node.id;
          },
          [&](const expr::Variable& node) -> size_t {
            e.reads_state = true;
            return node.slot.index;
          },
          [&](const expr::Call& node) {
            const std::span parameters =
                std::span(node.overload->parameters)
                    .first(std::min(e.arguments.size(), node.overload->parameters.size()));
            e.can_fail |= !node.safe && (node.overload->can_fail ||
                                         std::ranges::any_of(parameters, &Parameter::prepared));
            e.is_volatile |= node.function->has(Function::kVolatile);
            e.reads_state |= node.function->has(Function::kReadsClock);
            return std::hash<const void*>()(node.overload);
          },
          [&](const expr::GetField& node) { return node.index; },
          [&](const expr::Let& node) -> size_t {
            const auto bound = [&](ColumnId id) { return std::ranges::contains(node.ids, id); };
            e.columns.erase(std::remove_if(e.columns.begin(), e.columns.end(), bound),
                            e.columns.end());
            return 0;
          },
          [&](const expr::Subquery& node) -> size_t {
            e.can_fail = e.reads_state = e.has_subquery = true;
            e.is_volatile |= node.is_volatile && !node.parameters.empty();
            return 0;
          },
          [](const auto&) -> size_t { return 0; }},
      e.node);
}

template <typename Node>
ExprPtr MakeConnective(Exprs operands, bool identity) {
  if (operands.empty()) return MakeConstant(Value(identity));
  if (operands.size() == 1) return operands[0];
  const Position position = operands[0]->position;
  return MakeExpr(TypeKind::kBool, Node(), std::move(operands), position);
}

}  // namespace

ExprPtr MakeExpr(Type type, Expr::Node node, Exprs arguments, Position position) {
  auto e = std::make_shared<Expr>(
      Expr{std::move(type), std::move(node), std::move(arguments), position});
  for (const ExprPtr& argument : e->arguments) {
    e->columns.insert(e->columns.end(), argument->columns.begin(), argument->columns.end());
    e->can_fail |= argument->can_fail;
    e->is_volatile |= argument->is_volatile;
    e->reads_state |= argument->reads_state;
    e->has_subquery |= argument->has_subquery;
    e->size = std::min<size_t>(e->size + argument->size, UINT32_MAX);
    // Two bodies may be the same but for the ids that they bind.
    if (e->As<expr::Let>() == nullptr || &argument != &e->arguments.back())
      e->hash = MixBits(e->hash + argument->hash);
  }
  if (!std::ranges::is_sorted(e->columns)) std::ranges::sort(e->columns);
  e->columns.erase(std::unique(e->columns.begin(), e->columns.end()), e->columns.end());
  e->hash = MixBits(e->hash + Describe(*e) * 16 + e->node.index());
  return e;
}

ExprPtr MakeConstant(Value value) {
  Type type = value.type();
  return MakeExpr(std::move(type), expr::Constant{std::move(value)});
}

ExprPtr MakeRef(const PlanColumn& column, Position position) {
  return MakeExpr(column.type, expr::ColumnRef{column.id}, {}, position);
}

ExprPtr MakeGetField(ExprPtr operand, size_t index) {
  Type type = operand->type.fields()[index].type;
  const Position position = operand->position;
  return MakeExpr(std::move(type), expr::GetField{index}, {std::move(operand)}, position);
}

ExprPtr MakeAnd(Exprs conjuncts) { return MakeConnective<expr::And>(std::move(conjuncts), true); }
ExprPtr MakeOr(Exprs disjuncts) { return MakeConnective<expr::Or>(std::move(disjuncts), false); }

ExprPtr MakeIf(ExprPtr condition, ExprPtr then, ExprPtr otherwise) {
  const Type type = then->type;
  if (otherwise == nullptr) otherwise = MakeConstant(Value::Null(type));
  return MakeExpr(type, expr::Case(),
                  {std::move(condition), std::move(then), std::move(otherwise)});
}

const Function& BuiltinFunction(std::string_view name) {
  const Function* function = FunctionRegistry::Builtins().Find(name);
  if (function == nullptr) NotImplemented(name);
  return *function;
}

ExprPtr MakeCall(std::string_view name, Exprs arguments) {
  const Function* function = &BuiltinFunction(name);
  std::vector<Argument> described;
  described.reserve(arguments.size());
  for (const ExprPtr& argument : arguments) described.push_back({{argument->type}});
  const Binding binding = Bind(*function, described);
  return MakeExpr(binding.result, expr::Call{function, binding.overload}, std::move(arguments));
}

bool Expr::IsComparison() const {
  constexpr std::array kNames = {"=", "!=", "<", "<=", ">", ">="};
  return std::ranges::any_of(kNames, [this](const char* name) { return IsCallOf(name); });
}

}  // namespace bqemu
