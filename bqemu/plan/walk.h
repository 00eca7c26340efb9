#pragma once

#include <absl/functional/function_ref.h>

#include "bqemu/plan/operator.h"
#include "bqemu/plan/rewrite.h"

namespace bqemu {

// Visits the expressions of one operator, not those of its inputs.
void ForEachExpr(Operator& node, absl::FunctionRef<void(ExprPtr&)> visit);
void ForEachExpr(const Operator& node, absl::FunctionRef<void(const ExprPtr&)> visit);

// Visits every operator from `root` down, including those of subqueries but not of CTEs.
void ForEachOperator(const Operator& root, absl::FunctionRef<void(const Operator&)> visit);

// In the order of the operator's batches.
PlanColumns OutputColumns(const Operator& node);

ColumnSet IdsOf(const PlanColumns& columns);

// Assignments that pass `columns` on as they are.
std::vector<Assignment> PassThrough(const PlanColumns& columns);

}  // namespace bqemu
