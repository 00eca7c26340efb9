#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"

// WITH and WITH RECURSIVE.

namespace bqemu::analysis {
namespace {

using State = CommonTable::State;

// A relation like `shape` over new columns, which are returned with those that they stand for.
Relation WithNewColumns(Analyzer& analyzer, const Relation& shape, PlanColumns& columns,
                        std::vector<ColumnId>& sources) {
  Relation relation{.names = {OutputsOf(shape)}};
  for (NamedColumn& column : relation.names.columns) {
    sources.push_back(IdOf(column.value));
    column = {column.name, MakeRef(columns.emplace_back(analyzer.NewColumn(column.value->type)))};
  }
  if (shape.value != nullptr) {
    relation.value = relation.names.columns[0].value;
    relation.names.columns = ColumnsOfValue(relation.value, "");
  }
  return relation;
}

// Returns whether `node` reads the last turn, which it may do only in ways that go row by row.
bool CheckRecursiveTerm(const Operator& node, Position position) {
  CheckStack();
  if (node.As<op::LastTurn>() != nullptr) return true;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!CheckRecursiveTerm(node.inputs[i], position)) continue;
    using enum op::Join::Kind;
    const auto* join = node.As<op::Join>();
    if (join != nullptr && (join->kind == kFull || join->kind == (i == 0 ? kRight : kLeft))) {
      FailAt(position, "A recursive reference may not be on the NULL-padded side of an outer join");
    }
    const auto* aggregate = node.As<op::Aggregate>();
    if (aggregate != nullptr || node.As<op::Window>() || node.As<op::Sort>() ||
        node.As<op::Limit>()) {
      FailAt(position,
             "A subquery containing a recursive reference may not use DISTINCT, GROUP BY, "
             "aggregate or analytic functions, ORDER BY or LIMIT");
    }
    return true;
  }
  return false;
}

// The base alone gives the table's columns, whatever the recursive term has.
NamedColumns MatchByName(const ast::SetOperator& op, const NamedColumns& base, NamedColumns step,
                         Position position) {
  std::vector<NamedColumns> inputs{base, std::move(step)};
  AlignByName(op, inputs, position);
  NamedColumns matched;
  for (const NamedColumn& column : base) {
    if (const NamedColumn* found = FindColumn(inputs[1], {column.name, position}))
      matched.push_back(*found);
  }
  if (matched.size() != base.size() || inputs[1].size() != base.size())
    FailAt(position, "A recursive UNION ALL by name must give just the columns of its base term");
  return matched;
}

Relation MakeRecursion(Analyzer& analyzer, const ast::SetOperator& op, Relation base, Relation step,
                       Position position) {
  const NamedColumns wanted = OutputsOf(base);
  NamedColumns given = OutputsOf(step);
  if (op.matching != ast::SetOperator::Matching::kByPosition)
    given = MatchByName(op, wanted, std::move(given), position);
  if (given.size() != wanted.size()) {
    FailAt(position,
           "Queries in UNION ALL have mismatched column count; query 1 has %d columns, query 2 has "
           "%d columns",
           wanted.size(), given.size());
  }
  for (size_t i = 0; i < given.size(); ++i) {
    const ExprPtr& value = given[i].literal != nullptr ? given[i].literal : given[i].value;
    const Type& type = wanted[i].value->type;
    if (!Coerces(*value, type)) {
      FailAt(position,
             "Cannot coerce column %d of recursive term (%s) to column type in non-recursive term "
             "(%s)",
             i + 1, value->type.ToString(), type.ToString());
    }
    given[i].value = Convert(analyzer, value, type);
  }
  step = Project(analyzer, std::move(step.plan), std::move(given));
  op::Recursion recursion{.all = {.sources = {{}, {}}}};
  Relation result = WithNewColumns(analyzer, base, recursion.all.columns, recursion.all.sources[0]);
  for (const NamedColumn& column : step.names.columns)
    recursion.all.sources[1].push_back(IdOf(column.value));
  result.plan = {std::move(recursion)};
  result.plan.inputs.push_back(std::move(base.plan));
  result.plan.inputs.push_back(std::move(step.plan));
  return result;
}

// Only the last input of a UNION may refer to the table itself.
Relation ResolvePossiblyRecursive(Analyzer& analyzer, CommonTable& table) {
  const ast::Query* query = table.query;
  const auto is_bare = [&] {
    return query->with.tables.empty() && query->order_by.items.empty() &&
           query->limit.count == nullptr && query->pipes.empty();
  };
  while (is_bare() && std::holds_alternative<const ast::Query*>(query->body))
    query = std::get<const ast::Query*>(query->body);
  const auto* operation = std::get_if<ast::SetOperation>(&query->body);
  if (operation == nullptr || !is_bare() || operation->op.kind != ast::SetOperator::Kind::kUnionAll)
    return ResolveQuery(analyzer, *query, *table.scope);

  std::vector<Relation> inputs;
  for (const ast::Query* input : std::span(operation->inputs).first(operation->inputs.size() - 1))
    inputs.push_back(ResolveQuery(analyzer, *input, *table.scope));
  Relation base =
      inputs.size() == 1 ? inputs[0] : Combine(analyzer, operation->op, inputs, query->position);
  table.shape = {.names = base.names, .value = base.value};
  table.state = State::kInRecursiveTerm;
  const ast::Query& last = *operation->inputs.back();
  Relation step = ResolveQuery(analyzer, last, *table.scope);
  if (table.recursive_references == 0) {
    inputs.push_back(std::move(step));
    return Combine(analyzer, operation->op, std::move(inputs), query->position);
  }

  if (table.recursive_references > 1)
    FailAt(last.position, "Multiple recursive references to %s are not allowed", table.name);
  if (!CheckRecursiveTerm(step.plan, last.position)) {
    FailAt(
        last.position,
        "A recursive reference from inside an expression subquery or a WITH clause is not allowed");
  }
  return MakeRecursion(analyzer, operation->op, std::move(base), std::move(step), last.position);
}

void Define(Analyzer& analyzer, CommonTable& table) {
  DefineAs(analyzer, table, *table.scope, [&analyzer, &table] {
    return table.may_recurse ? ResolvePossiblyRecursive(analyzer, table)
                             : ResolveQuery(analyzer, *table.query, *table.scope);
  });
}

}  // namespace

void DefineAs(Analyzer& analyzer, CommonTable& table, const Scope& scope,
              std::function<Relation()> resolve) {
  const size_t outer_use = std::exchange(analyzer.shallowest_use, SIZE_MAX);
  const size_t volatile_calls = analyzer.volatile_calls;
  table.state = State::kInProgress;
  Relation relation = resolve();
  if (analyzer.shallowest_use > scope.depth()) {
    ShareAs(analyzer, table, std::move(relation), analyzer.volatile_calls > volatile_calls);
  } else {
    table.state = State::kCorrelated;
    table.resolve = std::move(resolve);
  }
  analyzer.shallowest_use = std::min(analyzer.shallowest_use, outer_use);
}

void ShareAs(Analyzer& analyzer, CommonTable& table, Relation sealed, bool is_volatile) {
  table.state = State::kShared;
  table.index = analyzer.plan.ctes.size();
  analyzer.plan.ctes.push_back({std::exchange(sealed.plan, {}), 0, is_volatile});
  table.shape = std::move(sealed);
}

void DefineCommonTables(Analyzer& analyzer, const ast::WithClause& with,
                        std::deque<Scope>& scopes) {
  if (with.recursive && analyzer.level() > 0) {
    FailAt(with.tables[0].name.position,
           "WITH RECURSIVE is only allowed at the top level of a query");
  }
  if (with.recursive && scopes.back().surroundings().is_function)
    FailAt(with.tables[0].name.position, "WITH RECURSIVE is not allowed in functions");
  // Without RECURSIVE, each table sees only those before it, so each gets a scope of its own.
  absl::flat_hash_set<std::string> names;
  std::vector<CommonTable*> tables;
  for (const ast::CommonTable& written : with.tables) {
    if (!names.insert(AsciiLower(written.name.name)).second)
      FailAt(written.name.position, "Duplicate alias %s for WITH subquery", written.name.name);
    const Scope& before = scopes.back();
    if (!with.recursive || tables.empty()) scopes.emplace_back(before, nullptr, analyzer.level());
    CommonTable& table = *tables.emplace_back(&scopes.back().AddTable(written.name));
    table.query = written.query;
    table.scope = with.recursive ? &scopes.back() : &before;
    table.may_recurse = with.recursive;
  }
  for (CommonTable* table : tables) {
    if (table->state == State::kPending) Define(analyzer, *table);
  }
}

Relation ReadCommonTable(Analyzer& analyzer, CommonTable& table, Position position) {
  if (table.state == State::kPending) Define(analyzer, table);
  if (table.state == State::kCorrelated) return table.resolve();
  if (table.state == State::kInProgress) {
    FailAt(position,
           "The recursive query %s does not have the form <non-recursive-term> UNION ALL "
           "<recursive-term>",
           table.name);
  }
  op::CteScan scan{table.index};
  Relation relation = WithNewColumns(analyzer, table.shape, scan.columns, scan.sources);
  ++analyzer.table_reads;
  if (table.state == State::kInRecursiveTerm) {
    ++table.recursive_references;
    relation.plan = {op::LastTurn{std::move(scan.columns)}};
    return relation;
  }
  Cte& cte = analyzer.plan.ctes[table.index];
  ++cte.references;
  if (cte.is_volatile) ++analyzer.volatile_calls;
  relation.plan = {std::move(scan)};
  return relation;
}

}  // namespace bqemu::analysis
