#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "bqemu/eval/evaluator.h"

namespace bqemu {

// Where each column is in a batch.
class Layout {
 public:
  explicit Layout(std::span<const PlanColumn> columns = {});

  size_t PositionOf(ColumnId id) const;

 private:
  std::vector<std::pair<ColumnId, uint32_t>> positions_;  // In the order of the ids.
};

// Runs the plan of a subquery. The executor supplies these.
class SubqueryRunner {
 public:
  virtual ~SubqueryRunner() = default;

  // Runs it for every row of `arguments` at once. `consume` gets batches of the result column and,
  // for a subquery with parameters, the parent row; it returns whether it wants more. If `is_only`,
  // no other run will follow.
  virtual void Run(const Batch& arguments, RandomKey random, bool is_only,
                   absl::FunctionRef<bool(Batch)> consume) const = 0;
};

class ExprCompiler {
 public:
  // What a `reusable` compiler makes may serve several runs, so it remembers no variable's value.
  explicit ExprCompiler(bool reusable = false) : reusable_(reusable) {}
  virtual ~ExprCompiler() = default;

  EvaluatorPtr Compile(const Expr& e, const Layout& layout);
  std::vector<EvaluatorPtr> Compile(std::span<const ExprPtr> exprs, const Layout& layout);

  // Tells apart the places that draw random numbers.
  uint64_t NextSite() { return next_site_++; }

  // Whether what an invariant expression gave may be kept.
  bool MayRemember(const Expr& e) const { return !reusable_ || !e.reads_state; }

  virtual std::unique_ptr<const SubqueryRunner> CompileSubquery(const expr::Subquery& subquery);

 private:
  EvaluatorPtr CompileNode(const Expr& e, const Layout& layout);

  bool reusable_;
  const Expr* remembered_ = nullptr;  // The enclosing expression that is evaluated just once.
  uint64_t next_site_ = 0;
};

// The selected rows of each.
Batch EvaluateAll(std::span<const EvaluatorPtr> evaluators, const Batch& batch, Selection selection,
                  EvalContext& context);

// One row, for an expression that uses no column.
Column EvaluateOnce(const Evaluator& evaluator, const RunContext& run);

// Compiles and evaluates such an expression, which has no subquery.
Value EvaluateToValue(const Expr& e, const RunContext& run);

}  // namespace bqemu
