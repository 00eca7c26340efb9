#include <algorithm>
#include <array>
#include <chrono>

#include "bqemu/script/simple_statements.h"

// ASSERT.

namespace bqemu {
namespace {

// The operands of a comparison, or of the first one in an AND that does not hold.
std::string ExplainFailure(Job& job, const ast::Expr& condition) {
  constexpr auto kComparisons = std::to_array<std::string_view>(
      {"=", "!=", "<", "<=", ">", ">=", "LIKE", "IS DISTINCT FROM", "BETWEEN"});
  const auto* operation = condition.As<ast::Operation>();
  if (operation == nullptr) return "";
  const std::vector<const ast::Expr*>& operands = operation->operands;
  if (operation->symbol == "NOT") return ExplainFailure(job, *operands[0]);
  const auto evaluate = [&](const ast::Expr* e) {
    Statistics free_of_charge;
    const auto analyze = [&](const AnalysisInput& input) { return AnalyzeExpression(*e, input); };
    return job.Evaluate(e, analyze, &free_of_charge).GetValue(0);
  };
  if (operation->symbol == "AND") {
    const auto failed =
        std::ranges::find_if(operands, [&](const ast::Expr* e) { return !evaluate(e).is_true(); });
    return failed == operands.end() ? "" : ExplainFailure(job, **failed);
  }
  if (!std::ranges::contains(kComparisons, operation->symbol)) return "";
  std::string notes = "left:  " + evaluate(operands[0]).ToSql() + "\nright: ";
  for (size_t i = 1; i < operands.size(); ++i)
    notes += (i > 1 ? " AND " : "") + evaluate(operands[i]).ToSql();
  return notes + "\n";
}

}  // namespace

void RunSimple(Job& job, const ast::Assert& assertion) {
  const auto start = std::chrono::steady_clock::now();
  const ast::Expr& condition = *assertion.condition.expr;
  const auto analyze = [&](const AnalysisInput& input) {
    return AnalyzeCondition(condition, input, "ASSERT expression");
  };
  Outcome outcome{{.statement_type = "ASSERT"}};
  if (!job.Evaluate(&condition, analyze, &outcome.statistics).GetValue(0).is_true() &&
      !job.is_dry_run()) {
    const Value message(assertion.description.value_or("Assertion failed: " +
                                                       std::string(assertion.condition.text)));
    ScriptError failure = job.Locate(Error(Reason::kInvalidQuery, ""), &message);
    // The sides are evaluated again, which would not give a random number's value.
    bool is_volatile = false;
    job.RunUncounted([&](const StatementContext& context) {
      is_volatile = analyze(context.analysis()).expr->is_volatile;
    });
    try {
      if (!is_volatile) failure.Explain(ExplainFailure(job, condition));
    } catch (const Error& error) {
      // A side that the comparison did not need may fail on its own.
      if (!error.catchable()) throw;
    }
    job.Count(outcome, false, &failure);
    throw failure;
  }
  outcome.statistics.elapsed = std::chrono::steady_clock::now() - start;
  job.Report(std::move(outcome));
}

}  // namespace bqemu
