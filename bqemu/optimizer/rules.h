#pragma once

#include <optional>
#include <vector>

#include "bqemu/optimizer/optimize.h"
#include "bqemu/plan/walk.h"

// The optimizer's rules, in the order that they apply. Each has a file of its name, and works on
// one tree of operators without entering its subqueries.

namespace bqemu {

// Which CTEs to copy into each place that reads them. The others run once and are shared.
std::vector<bool> ChooseInlinedCtes(const Plan& plan);
void InlineCtes(Operator& root, const Plan& plan, const std::vector<bool>& inlined);

// Makes a subquery's plan run for many rows of arguments at once. Returns the column that says
// which of them a row belongs to, or nothing if the plan uses no parameter after all.
std::optional<ColumnId> Decorrelate(Operator& root, const PlanColumns& parameters, Plan& plan);

void PushFilters(Operator& root, const RunContext& run);
void OrderJoins(Operator& root, const OptimizerSettings& settings);
void ChooseJoinKeys(Operator& root);

// A condition that looks into tables starts a filter of its own, which can then see how few rows
// there are to look up.
void IsolateLookups(Operator& root);

// A subquery that aggregates the rows equal to its arguments looks them up in one GROUP BY.
void GroupBeforeJoin(Operator& root, Plan& plan);

// For a subquery of which it only matters whether a parent has any row.
void StopAtFirstMatch(Operator& root, ColumnId parent);

// `cte_columns` collects what is read from each shared CTE, and kCteIsRead if even its count is.
inline constexpr ColumnId kCteIsRead = UINT32_MAX;
void PruneColumns(Operator& root, ColumnSet needed, std::vector<ColumnSet>& cte_columns);

void ShortenSorts(Operator& root, Plan& plan);

// Whether `e` may fail on some rows and not on others, so that it must not meet more of them.
bool FailsByRow(const Expr& e);

// Splits a condition into conjuncts, evaluates those that are constant and drops the TRUE ones.
void SimplifyCondition(const ExprPtr& condition, const RunContext& run, Exprs& conjuncts);

// Adds what all the branches of a conjunct that is an OR have in common.
void AddImpliedConjuncts(Exprs& conjuncts);

// What a conjunct that is an OR implies of `columns` alone, or null.
ExprPtr ImpliedOf(const Expr& conjunct, const ColumnSet& columns);

// The two sides of `conjunct`, if it is an equality that a hash table can test.
std::optional<op::Join::Key> AsEquality(const Expr& conjunct);

}  // namespace bqemu
