#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "bqemu/analyzer/analyzer.h"

namespace bqemu::analysis {

struct GroupKeys {
  Exprs keys;

  // For ROLLUP, CUBE and GROUPING SETS: which keys each set has.
  std::optional<std::vector<std::vector<size_t>>> sets;

  // The index of `key`, which is added unless it is there. `what` is for an error: "Grouping by".
  size_t Add(const ExprPtr& key, std::string_view what, Position position);

 private:
  ExprMap<size_t> indices_;
};

// Resolves each expression of a GROUP BY with `resolve`, and expands its sets.
GroupKeys ResolveGroupBy(std::span<const ast::Grouping> items,
                         absl::FunctionRef<ExprPtr(const ast::SelectItem&)> resolve);

// Restates expressions over an operator's input as ones over its output.
class Restater {
 public:
  // A column in `lost` that is left over is an error: "... which is " + `complaint`.
  Restater(const Names& names, ColumnSet lost, std::string_view complaint)
      : names_(names), lost_(std::move(lost)), complaint_(complaint) {}

  void Add(const ExprPtr& before, ExprPtr after);
  ExprPtr Apply(const ExprPtr& e, std::string_view clause) const;

 private:
  ExprPtr ApplyToArguments(const ExprPtr& e, std::string_view clause) const;

  const Names& names_;
  ColumnSet lost_;  // Less those that are replaced as they are.
  std::string_view complaint_;
  ExprMap<ExprPtr> replacements_;
  mutable std::map<ExprPtr, ExprPtr> restated_volatiles_;
};

// Puts the aggregation on top of `plan`, whose columns have `names`.
Restater Group(Analyzer& analyzer, Operator& plan, const Names& names, const GroupKeys& keys,
               Aggregation aggregation,
               std::string_view complaint = "neither grouped nor aggregated");

// Removes repeated rows of these columns, which are then all that is left.
Restater Deduplicate(Analyzer& analyzer, Operator& plan, const Names& names, NamedColumns& columns,
                     std::string_view what, Position position);

}  // namespace bqemu::analysis
