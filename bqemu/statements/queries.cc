#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/statements/plan_run.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/written_values.h"

namespace bqemu {
namespace {

std::shared_ptr<const AnalyzedQuery> PrepareQuery(const ast::Query& query,
                                                  const StatementContext& context) {
  return context.Prepare<AnalyzedQuery>(&query, [&] {
    AnalyzedQuery analyzed = AnalyzeQuery(query, context.analysis());
    Optimize(analyzed.plan, context);
    return analyzed;
  });
}

// Unnamed columns become f0_, f1_, and a repeated name a_1, a_2.
std::vector<ColumnSchema> ResultColumns(const std::vector<Field>& schema) {
  std::vector<ColumnSchema> columns;
  columns.reserve(schema.size());
  absl::flat_hash_map<std::string, size_t> uses;
  size_t unnamed = 0;
  for (const Field& field : schema) {
    const std::string base = field.name.empty() ? absl::StrFormat("f%d_", unnamed++) : field.name;
    std::string name = base;
    while (schema.size() > 1 && !uses.emplace(AsciiLower(name), 0).second)
      name = absl::StrFormat("%s_%d", base, ++uses[AsciiLower(base)]);
    columns.push_back(ColumnSchema::Of(std::move(name), WithNamedFields(field.type)));
  }
  return columns;
}

bool IsPlain(const Expr& e) {
  CheckStack();
  const auto* call = e.As<expr::Call>();
  return !e.has_subquery && !e.is_volatile &&
         (call == nullptr || !call->function->has(Function::kReadsClock)) &&
         std::ranges::all_of(e.arguments,
                             [](const ExprPtr& argument) { return IsPlain(*argument); });
}

}  // namespace

RowSet RunQuery(const ast::Query& query, const StatementContext& context) {
  context.statistics.statement_type = "SELECT";
  const std::shared_ptr<const AnalyzedQuery> prepared = PrepareQuery(query, context);
  const std::vector<ColumnSchema> columns = ResultColumns(prepared->schema);
  RowSet rows;
  rows.schema.reserve(columns.size());
  for (const ColumnSchema& column : columns) rows.schema.push_back({column.name, column.type});
  PlanRun run(prepared->plan, context);
  if (context.settings.dry_run) return rows;
  const Stream stream = run.Open();
  rows.batches = run.scheduler().Collect(
      {stream.pieces, [&](size_t piece, Sink sink) {
         return stream.run(piece, [&](Batch batch) {
           for (size_t i = 0; i < columns.size(); ++i) {
             batch.columns[i] =
                 CheckForWriting(batch.columns[i], columns[i]).Decoded().WithType(columns[i].type);
           }
           return sink(std::move(batch));
         });
       }});
  return rows;
}

RowSet RunQueryForScript(const ast::Query& query, const StatementContext& context) {
  context.statistics.statement_type = "SELECT";
  const std::shared_ptr<const AnalyzedQuery> prepared = PrepareQuery(query, context);
  PlanRun run(prepared->plan, context);
  return {prepared->schema, run.scheduler().Collect(run.Open())};
}

PreparedExpr::PreparedExpr(AnalyzedExpr analyzed, const StatementContext& context)
    : plan_(std::move(analyzed.plan)), is_plain_(IsPlain(*analyzed.expr)) {
  plan_.outputs = {plan_.NewColumn(analyzed.expr->type)};
  if (!analyzed.expr->has_subquery) {
    evaluator_ = ExprCompiler(true).Compile(*analyzed.expr, Layout());
    return;
  }
  plan_.root = {op::Values{plan_.outputs, 1, {std::move(analyzed.expr)}}};
  Optimize(plan_, context);
}

Column PreparedExpr::EvaluatePlain(const RunContext& run) const {
  return EvaluateOnce(*evaluator_, run);
}

Column PreparedExpr::Evaluate(const StatementContext& context) const {
  if (evaluator_ != nullptr) return EvaluatePlain(context.run);
  PlanRun run(plan_, context);
  return RunPiece(run.Open(), 0)[0].columns[0];
}

}  // namespace bqemu
