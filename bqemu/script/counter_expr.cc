#include "bqemu/script/counter_expr.h"

#include <array>
#include <string_view>
#include <utility>

namespace bqemu {
namespace {

constexpr size_t kMostSteps = 32;

}  // namespace

CounterExpr::CounterExpr(const Expr& e) {
  if (e.size > kMostSteps || !Compile(e)) steps_.clear();
}

bool CounterExpr::Compile(const Expr& e) {
  static constexpr auto kOperators =
      std::to_array<std::pair<std::string_view, Step>>({{"+", {Op::kAdd}},
                                                        {"-", {Op::kSubtract}},
                                                        {"*", {Op::kMultiply}},
                                                        {"<", {Op::kCompare, 0b001}},
                                                        {"=", {Op::kCompare, 0b010}},
                                                        {"<=", {Op::kCompare, 0b011}},
                                                        {">", {Op::kCompare, 0b100}},
                                                        {"!=", {Op::kCompare, 0b101}},
                                                        {">=", {Op::kCompare, 0b110}}});
  if (e.type.is(TypeKind::kInt64)) {
    if (const auto* variable = e.As<expr::Variable>()) {
      steps_.push_back({Op::kVariable, variable->slot.index});
      return !variable->slot.is_system;
    }
    if (e.value() != nullptr && !e.value()->is_null()) {
      steps_.push_back({Op::kConstant, e.value()->as_int64()});
      return true;
    }
  }
  for (const auto& [symbol, step] : kOperators) {
    if (!e.IsCallOf(symbol) || e.arguments.size() != 2) continue;
    if (!Compile(*e.arguments[0]) || !Compile(*e.arguments[1])) return false;
    steps_.push_back(step);
    return true;
  }
  return false;
}

std::optional<int64_t> CounterExpr::Evaluate(const VariableStack& variables) const {
  if (steps_.empty()) return std::nullopt;
  std::array<int64_t, kMostSteps> stack;
  size_t depth = 0;
  for (const auto [op, operand] : steps_) {
    if (op == Op::kConstant) {
      stack[depth++] = operand;
    } else if (op == Op::kVariable) {
      const Column& value = variables[operand].value;
      if (value.IsNull(0)) return std::nullopt;
      stack[depth++] = value.Get<int64_t>(0);
    } else {
      const int64_t y = stack[--depth];
      int64_t& x = stack[depth - 1];
      if (op == Op::kCompare) {
        x = operand >> ((x >= y ? 1 : 0) + (x > y ? 1 : 0)) & 1;
      } else if (op == Op::kAdd        ? __builtin_add_overflow(x, y, &x)
                 : op == Op::kSubtract ? __builtin_sub_overflow(x, y, &x)
                                       : __builtin_mul_overflow(x, y, &x)) {
        return std::nullopt;
      }
    }
  }
  return stack[0];
}

}  // namespace bqemu
