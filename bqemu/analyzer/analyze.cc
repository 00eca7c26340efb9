#include "bqemu/analyzer/analyze.h"

#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/eval/compiler.h"

namespace bqemu {
namespace {

using analysis::Analyzer;
using analysis::NamedColumn;
using analysis::Relation;

AnalyzedQuery Finish(Analyzer& analyzer, Relation relation) {
  AnalyzedQuery query{.is_ordered = relation.is_ordered};
  if (relation.value != nullptr)
    relation =
        analysis::Project(analyzer, std::move(relation.plan), std::move(relation.names.columns));
  query.plan = std::move(analyzer.plan);
  query.plan.root = std::move(relation.plan);
  for (NamedColumn& column : relation.names.columns) {
    query.plan.outputs.push_back({analysis::IdOf(column.value), column.value->type});
    query.schema.push_back({std::move(column.name), column.value->type});
  }
  return query;
}

}  // namespace

AnalyzedQuery AnalyzeQuery(const ast::Query& query, const AnalysisInput& input) {
  Analyzer analyzer(input);
  return Finish(analyzer, ResolveQuery(analyzer, query, analyzer.root()));
}

AnalyzedQuery AnalyzeQuery(const ast::Query& query, const AnalysisInput& input,
                           std::span<const ColumnSchema> columns) {
  Analyzer analyzer(input);
  Relation relation = ResolveQuery(analyzer, query, analyzer.root());
  analysis::NamedColumns given = std::move(relation.names.columns);
  if (given.size() != columns.size()) {
    FailAt(query.position,
           "The number of columns in the column definition list does not match the number of "
           "columns produced by the query");
  }
  for (size_t i = 0; i < given.size(); ++i) {
    const ExprPtr& value = given[i].literal != nullptr ? given[i].literal : given[i].value;
    if (!analysis::Coerces(*value, columns[i].type)) {
      FailAt(query.position,
             "Column '%s' has type %s which cannot be coerced from query output type %s",
             columns[i].name, columns[i].type.ToString(), value->type.ToString());
    }
    given[i].value = Convert(analyzer, value, columns[i].type);
  }
  Relation coerced = Project(analyzer, std::move(relation.plan), std::move(given));
  coerced.is_ordered = relation.is_ordered;
  return Finish(analyzer, std::move(coerced));
}

AnalyzedQuery AnalyzeView(const ast::Query& query, const ObjectName& view,
                          const AnalysisInput& input) {
  Analyzer analyzer(input);
  Relation relation;
  InDefinition(analyzer.root(), view, false, {}, [&](const analysis::Scope& root) {
    relation = ResolveQuery(analyzer, query, root);
  });
  return Finish(analyzer, std::move(relation));
}

AnalyzedExpr AnalyzeExpression(const ast::Expr& e, const AnalysisInput& input, const Type* target) {
  Analyzer analyzer(input);
  ExprPtr resolved = analysis::Resolve({analyzer, analyzer.root(), "a script's expression"}, e);
  if (target != nullptr) {
    if (!analysis::Coerces(*resolved, *target)) {
      FailAt(e.position, "Cannot coerce expression of type %s to type %s",
             resolved->type.ToString(), target->ToString());
    }
    resolved = Convert(analyzer, resolved, *target);
  }
  return {std::move(resolved), std::move(analyzer.plan)};
}

AnalyzedExpr AnalyzeCondition(const ast::Expr& e, const AnalysisInput& input,
                              std::string_view clause) {
  Analyzer analyzer(input);
  ExprPtr resolved = analysis::ResolveCondition({analyzer, analyzer.root(), clause}, e);
  return {std::move(resolved), std::move(analyzer.plan)};
}

AnalyzedExpr AnalyzeChoice(const ast::Expr& operand, std::span<const ast::Expr* const> candidates,
                           const AnalysisInput& input) {
  std::vector<ast::Expr> indices;
  indices.reserve(candidates.size());
  ast::Case choice{&operand};
  for (const ast::Expr* candidate : candidates) {
    indices.push_back({operand.position,
                       ast::Literal{ast::Literal::Kind::kInteger, std::to_string(indices.size())}});
    choice.branches.emplace_back(candidate, &indices.back());
  }
  return AnalyzeExpression({operand.position, std::move(choice)}, input);
}

Value EvaluateStandalone(const ast::Expr& e, const AnalysisInput& input, const Type* target) {
  const AnalyzedExpr analyzed = AnalyzeExpression(e, input, target);
  if (analyzed.expr->has_subquery) FailAt(e.position, "A subquery is not allowed here");
  return EvaluateToValue(*analyzed.expr, input.run);
}

}  // namespace bqemu
