#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "bqemu/analyzer/scope.h"
#include "bqemu/plan/rewrite.h"

namespace bqemu::analysis {

// What the analysis of one statement shares.
class Analyzer {
 public:
  explicit Analyzer(const AnalysisInput& input)
      : workspace(input.workspace),
        run(input.run),
        surroundings_{input.defaults, input.variables, input.parameters} {}

  const Scope& root() const { return root_; }
  PlanColumn NewColumn(Type type);

  // How many expression subqueries the analysis is inside.
  size_t level() const { return subqueries_.size(); }

  // Brings an expression from `scope` to the current level, as a parameter of each subquery
  // between.
  ExprPtr Capture(ExprPtr e, const Scope& scope);
  bool IsParameter(ColumnId id) const { return parameter_ids_.contains(id); }

  struct Captures {
    PlanColumns parameters;
    Exprs arguments;
    ExprMap<ExprPtr> known;
  };
  void EnterSubquery() { subqueries_.emplace_back(); }
  bool HasCaptures() const {
    return !subqueries_.empty() && !subqueries_.back().parameters.empty();
  }
  Captures LeaveSubquery();

  const Workspace& workspace;
  const RunContext& run;
  Plan plan;

  // These only grow, so comparing them before and after tells what a part of the text has in it.
  size_t volatile_calls = 0;
  size_t table_reads = 0;

  size_t shallowest_use = SIZE_MAX;  // The depth of the outermost scope that gave a column.
  ColumnSet with_variables;          // Those of WITH expressions.

 private:
  Surroundings surroundings_;
  Scope root_{surroundings_, 0};
  std::vector<Captures> subqueries_;
  ColumnSet parameter_ids_;
};

// What the measures of MATCH_RECOGNIZE may ask about a row's match.
struct MatchColumns {
  ExprPtr match_number;
  ExprPtr row_number;
  ExprPtr classifier;
};

// The aggregate calls of one query, each of which stands in its expression as a column.
struct Aggregation {
  std::vector<AggregateCall> calls;
  std::vector<Assignment> groupings;  // GROUPING(key).
  ColumnSet results;
  ExprPtr filter;  // For every call, in PIVOT.
  const MatchColumns* match = nullptr;

  bool empty() const { return results.empty(); }
};

// Likewise its window calls.
struct Windowing {
  std::span<const ast::NamedWindow> named;
  std::vector<op::Window> windows;
  ColumnSet results;
  const ast::WindowSpec* of_match = nullptr;  // In DEFINE, where it is the only one allowed.
};

// Where an expression stands.
struct Context {
  Analyzer& analyzer;
  const Scope& scope;
  std::string_view clause;
  Aggregation* aggregation = nullptr;  // Null where such calls are not allowed.
  Windowing* windowing = nullptr;

  Context In(const Scope& inner) const { return {analyzer, inner, clause, aggregation, windowing}; }
};

// Runs `body`, and gives an error without a position this one.
template <typename Body>
auto At(Position position, Body body) {
  try {
    return body();
  } catch (const Error& error) {
    if (error.position()) throw;
    Throw(error.reason(), error.message(), position);
  }
}

}  // namespace bqemu::analysis
