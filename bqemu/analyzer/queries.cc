#include "bqemu/analyzer/queries.h"

#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"

namespace bqemu::analysis {
namespace {

[[gnu::noinline]] Relation ResolveSetOperation(Analyzer& analyzer,
                                               const ast::SetOperation& operation,
                                               const Scope& scope, Position position) {
  std::vector<Relation> inputs;
  inputs.reserve(operation.inputs.size());
  for (const ast::Query* input : operation.inputs)
    inputs.push_back(ResolveQuery(analyzer, *input, scope));
  return Combine(analyzer, operation.op, std::move(inputs), position);
}

Relation ResolveStandardQuery(Analyzer& analyzer, const ast::Query& query, const Scope& scope) {
  Relation relation = std::visit(
      Overloaded{[&](const ast::Select& select) {
                   return ResolveSelect(analyzer, select, query.order_by, scope);
                 },
                 [&](const ast::SetOperation& operation) {
                   return ResolveSetOperation(analyzer, operation, scope, query.position);
                 },
                 [&](const ast::Query* nested) { return ResolveQuery(analyzer, *nested, scope); },
                 [&](const ast::TableExpr* from) { return ResolveTable(analyzer, *from, scope); }},
      query.body);
  if (!query.order_by.items.empty() && !std::holds_alternative<ast::Select>(query.body))
    ApplyOrderBy(analyzer, relation, query.order_by, scope);
  if (query.limit.count != nullptr) ApplyLimit(analyzer, relation, query.limit, scope);
  return relation;
}

// The query as far as its first so many pipe operators.
Relation ResolveWithPipes(Analyzer& analyzer, const ast::Query& query, size_t pipes,
                          const Scope& scope) {
  CheckStack();
  std::deque<Scope> scopes;
  scopes.emplace_back(scope, nullptr, analyzer.level());
  DefineCommonTables(analyzer, query.with, scopes);
  size_t applied = 0;
  Piped piped{ResolveStandardQuery(analyzer, query, scopes.back()),
              [&] { return ResolveWithPipes(analyzer, query, applied, scope); }};
  for (; applied < pipes; ++applied) ApplyPipe(analyzer, piped, query.pipes[applied], scopes);
  return Seal(analyzer, std::move(piped.relation));
}

bool IsOwnColumn(const Analyzer& analyzer, const ExprPtr& e) {
  return e->As<expr::ColumnRef>() != nullptr && !analyzer.IsParameter(IdOf(e));
}

// The fields of (subquery).* all have one operand, which should be evaluated once.
void ShareStructOperands(Analyzer& analyzer, Operator& plan, NamedColumns& columns) {
  const auto operand = [](const NamedColumn& column) {
    return column.value->As<expr::GetField>() != nullptr ? column.value->arguments[0] : nullptr;
  };
  for (size_t i = 0; i + 1 < columns.size(); ++i) {
    const ExprPtr shared = operand(columns[i]);
    if (shared == nullptr || shared != operand(columns[i + 1]) || shared->As<expr::ColumnRef>() ||
        shared->As<expr::GetField>())
      continue;
    const ExprPtr computed = Extend(analyzer, plan, shared);
    for (size_t j = i; j < columns.size() && operand(columns[j]) == shared; ++j) {
      columns[j].value = MakeGetField(computed, columns[j].value->As<expr::GetField>()->index);
    }
  }
}

}  // namespace

Relation ResolveQuery(Analyzer& analyzer, const ast::Query& query, const Scope& scope) {
  CheckStack();
  const bool is_plain = query.with.tables.empty() && query.pipes.empty() &&
                        !std::holds_alternative<const ast::TableExpr*>(query.body);
  return is_plain ? ResolveStandardQuery(analyzer, query, scope)
                  : ResolveWithPipes(analyzer, query, query.pipes.size(), scope);
}

void ApplyLimit(Analyzer& analyzer, Relation& relation, const ast::Limit& limit,
                const Scope& scope) {
  const Context context{analyzer, scope, "LIMIT"};
  relation.plan.Stack(
      op::Limit{ResolveCount(context, *limit.count, "LIMIT"),
                limit.offset != nullptr ? ResolveCount(context, *limit.offset, "OFFSET") : 0});
}

Relation Project(Analyzer& analyzer, Operator plan, NamedColumns columns) {
  if (columns.size() > kMaxColumns)
    Fail("Too many columns: %d, where the limit is %d", columns.size(), kMaxColumns);
  ShareStructOperands(analyzer, plan, columns);
  op::Project project;
  project.assignments.reserve(columns.size());
  ColumnSet passed;
  for (NamedColumn& column : columns) {
    // Two names for one column must part, since grouping or PIVOT may treat them differently.
    if (IsOwnColumn(analyzer, column.value) && passed.insert(IdOf(column.value)).second) {
      project.assignments.push_back({IdOf(column.value), column.value});
    } else {
      const PlanColumn computed = analyzer.NewColumn(column.value->type);
      project.assignments.push_back({computed.id, std::exchange(column.value, MakeRef(computed))});
    }
  }
  plan.Stack(std::move(project));
  return {std::move(plan), {std::move(columns)}};
}

Relation ProjectValue(Analyzer& analyzer, Operator plan, NamedColumn value) {
  Relation relation = Project(analyzer, std::move(plan), {std::move(value)});
  relation.value = relation.names.columns[0].value;
  if (relation.value->type.is_struct()) relation.names.columns = ColumnsOfValue(relation.value, "");
  return relation;
}

Relation Seal(Analyzer& analyzer, Relation relation) {
  const bool is_ordered = relation.is_ordered;
  relation =
      relation.value != nullptr
          ? ProjectValue(analyzer, std::move(relation.plan), OutputsOf(relation)[0])
          : Project(analyzer, std::move(relation.plan), VisibleColumns(relation.names.columns));
  relation.is_ordered = is_ordered;
  return relation;
}

NamedColumns OutputsOf(const Relation& relation) {
  if (relation.value == nullptr || !relation.value->type.is_struct())
    return VisibleColumns(relation.names.columns);
  return {{"", relation.value}};
}

ExprPtr Extend(Analyzer& analyzer, Operator& plan, const ExprPtr& value) {
  if (IsOwnColumn(analyzer, value)) return value;
  const PlanColumn column = analyzer.NewColumn(value->type);
  plan.Stack(op::Project{{{column.id, value}}, true});
  return MakeRef(column, value->position);
}

}  // namespace bqemu::analysis
