#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "bqemu/plan/expr.h"

// Comparing expressions, and making changed copies of them.

namespace bqemu {

using ColumnSet = absl::flat_hash_set<ColumnId>;
using Substitutions = absl::flat_hash_map<ColumnId, ExprPtr>;

bool UsesOnly(const Expr& e, const ColumnSet& columns);
bool UsesAny(const Expr& e, const ColumnSet& columns);

// Whether two expressions always have the same value. A volatile one is only the same as itself.
bool SameExpr(const Expr& a, const Expr& b);

struct SameExprHash {
  size_t operator()(const ExprPtr& e) const { return e->hash; }
};
struct SameExprEqual {
  bool operator()(const ExprPtr& a, const ExprPtr& b) const { return SameExpr(*a, *b); }
};
template <typename Mapped>
using ExprMap = absl::flat_hash_map<ExprPtr, Mapped, SameExprHash, SameExprEqual>;

// `e` with each argument mapped; `e` itself if none changes.
ExprPtr MapArguments(const ExprPtr& e, absl::FunctionRef<ExprPtr(const ExprPtr&)> map);

// Puts expressions in the place of columns. A field of a STRUCT that is written out is picked out.
ExprPtr Substitute(const ExprPtr& e, const Substitutions& substitutions);

// Appends the operands of an AND, at any depth, or else `condition` itself.
void SplitConjuncts(const ExprPtr& condition, Exprs& conjuncts);

}  // namespace bqemu
