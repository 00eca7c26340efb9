#pragma once

#include <string>

#include <absl/functional/function_ref.h>

#include "bqemu/plan/operator.h"

namespace bqemu {

// Columns are written #id, and variables $slot.
std::string PrintExpr(const Expr& e);

// One operator a line, with its inputs and subqueries indented below it. `annotate` adds to the
// line of each scan.
std::string PrintPlan(const Plan& plan, absl::FunctionRef<std::string(const op::Scan&)> annotate);

}  // namespace bqemu
