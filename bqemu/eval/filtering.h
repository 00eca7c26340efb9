#pragma once

#include <span>

#include "bqemu/eval/evaluator.h"

namespace bqemu {

// Whether `e` compares numbers or times that are at hand, which costs less than picking rows does.
bool IsLightCondition(const Expr& e);

// Whether equal values of a type cannot be told apart, as 0.0 and -0.0 can.
bool EqualMeansIdentical(const Type& type);

// Whether `e` has a subquery that looks into tables for each row.
bool LooksUpTables(const Expr& e);

// The rows for which every conjunct is TRUE. One that could tell sees only the rows that passed
// those before it.
Vector<RowIndex> FilterRows(std::span<const EvaluatorPtr> conjuncts, const Batch& batch,
                            EvalContext& context);

}  // namespace bqemu
