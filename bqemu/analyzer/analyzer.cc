#include "bqemu/analyzer/analyzer.h"

#include <algorithm>
#include <utility>

namespace bqemu::analysis {

PlanColumn Analyzer::NewColumn(Type type) {
  // Views and functions are expanded at each use, which can multiply a short text.
  constexpr ColumnId kMostColumns = 2'000'000;
  if (plan.next_column > kMostColumns) {
    FailAs(Reason::kResourcesExceeded,
           "Resources exceeded during query execution: Not enough resources "
           "for query planning - too many subqueries or query is too complex.");
  }
  return plan.NewColumn(std::move(type));
}

ExprPtr Analyzer::Capture(ExprPtr e, const Scope& scope) {
  if (e->is_invariant()) return e;
  shallowest_use = std::min(shallowest_use, scope.depth());
  for (Captures& subquery : std::span(subqueries_).subspan(scope.level())) {
    ExprPtr& parameter = subquery.known[e];
    if (parameter == nullptr) {
      parameter = MakeRef(subquery.parameters.emplace_back(NewColumn(e->type)), e->position);
      parameter_ids_.insert(subquery.parameters.back().id);
      subquery.arguments.push_back(e);
    }
    e = parameter;
  }
  return e;
}

Analyzer::Captures Analyzer::LeaveSubquery() {
  Captures captures = std::move(subqueries_.back());
  subqueries_.pop_back();
  return captures;
}

}  // namespace bqemu::analysis
