#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bqemu/plan/expr.h"
#include "bqemu/script/variables.h"

namespace bqemu {

// The sums and comparisons of INT64 variables that drive most loops, evaluated without columns.
class CounterExpr {
 public:
  explicit CounterExpr(const Expr& e);

  // A BOOL is 0 or 1. Empty for any other kind of expression, a NULL or an overflow, all of which
  // are left to the ordinary evaluator.
  std::optional<int64_t> Evaluate(const VariableStack& variables) const;

 private:
  enum class Op : uint8_t { kConstant, kVariable, kAdd, kSubtract, kMultiply, kCompare };
  struct Step {
    Op op;
    int64_t operand;  // For kCompare, a bit each for less, equal and greater.
  };

  bool Compile(const Expr& e);

  std::vector<Step> steps_;  // In postfix order.
};

}  // namespace bqemu
