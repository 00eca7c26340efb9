#include <algorithm>

#include "bqemu/base/overloaded.h"
#include "bqemu/base/text.h"
#include "bqemu/functions/cast.h"
#include "bqemu/script/simple_statements.h"
#include "bqemu/script/structure.h"
#include "bqemu/syntax/parse.h"

// EXECUTE IMMEDIATE.

namespace bqemu {
namespace {

// Null for what dynamic SQL may be: a query, DML, DDL, ASSERT, CALL, transaction control or a
// block.
const char* ForbiddenKind(const ast::Statement& statement) {
  return std::visit(
      Overloaded{[](const ast::Branching& x) {
                   return x.operand != nullptr ? "CaseStatement" : "IfStatement";
                 },
                 [](const ast::Loop&) { return "WhileStatement"; },
                 [](const ast::ForLoop&) { return "ForInStatement"; },
                 [](const ast::Jump&) { return "ReturnStatement"; },
                 [](const ast::Raise&) { return "RaiseStatement"; },
                 [](const ast::Declare&) { return "VariableDeclaration"; },
                 [](const ast::Set& x) { return x.is_system ? nullptr : "SingleAssignment"; },
                 [](const ast::ExecuteImmediate&) { return "ExecuteImmediateStatement"; },
                 [](const auto&) -> const char* { return nullptr; }},
      statement.node);
}

QueryParameters EvaluateParameters(Job& job, const std::vector<ast::NamedExpr>& written) {
  QueryParameters parameters;
  for (const ast::NamedExpr& parameter : written) {
    const std::string& name = parameter.name.name;
    if (name.empty() != written[0].name.name.empty()) {
      FailAt(parameter.expr->position,
             "EXECUTE IMMEDIATE USING parameters must be all positional or all named.");
    }
    if (!name.empty() && std::ranges::any_of(parameters, [&](const auto& other) {
          return EqualsIgnoreCase(other.first, name);
        })) {
      FailAt(parameter.name.position,
             "EXECUTE IMMEDIATE USING parameters must have unique names, found duplicate name: %s",
             name);
    }
    parameters.emplace_back(name, EvaluateAs(job, *parameter.expr).GetValue(0));
  }
  return parameters;
}

}  // namespace

const ast::Statement& EnterDynamicSql(Job& job, const ast::ExecuteImmediate& execute) {
  if (job.frame().is_dynamic)
    Fail(
        "SQL created by EXECUTE IMMEDIATE contains unsupported statement type: "
        "ExecuteImmediateStatement");
  for (const ast::Identifier& name : execute.into) job.variables().Require(name);
  const Type text = TypeKind::kString;
  const Value sql = EvaluateAs(job, *execute.sql, &text).GetValue(0);
  if (sql.is_null()) Fail("EXECUTE IMMEDIATE sql string cannot be NULL");
  QueryParameters parameters = EvaluateParameters(job, execute.parameters);

  ScriptPtr script;
  try {
    script = ParseScript(sql.as_string());
    if (script->statements.size() == 1 && ForbiddenKind(*script->statements[0]) == nullptr)
      CheckStructure(script->statements, {});
  } catch (const Error& error) {
    FailAs(error.reason(), "Invalid EXECUTE IMMEDIATE sql string `%s`, %s", sql.as_string(),
           error.Describe());
  }
  if (script->statements.size() != 1)
    Fail("EXECUTE IMMEDIATE sql string must contain exactly one statement");
  const ast::Statement& statement = *script->statements[0];
  if (const char* kind = ForbiddenKind(statement))
    Fail("SQL created by EXECUTE IMMEDIATE contains unsupported statement type: %s", kind);
  if (!execute.into.empty() && statement.As<ast::QueryStatement>() == nullptr)
    Fail("EXECUTE IMMEDIATE with INTO clause must use a query statement");

  CallFrame& frame = job.PushFrame(std::move(script));
  frame.is_dynamic = true;
  frame.statement = &statement;
  frame.own_parameters = std::move(parameters);
  frame.parameters = &frame.own_parameters;
  return statement;
}

void RunDynamicQueryInto(Job& job, const ast::Statement& statement, const ast::Path& into) {
  RowSet rows;
  const auto query = [&](const StatementContext& context) {
    rows = RunQueryForScript(*statement.As<ast::QueryStatement>()->query, context);
  };
  job.Count({job.RunUncounted(query)}, true);
  job.UnwindTo(job.depth() - 1);
  if (rows.schema.size() != into.size()) {
    Fail(
        "Variables returned by Dynamic SQL do not match number of variables in INTO clause, "
        "expected %d columns, but got %d",
        into.size(), rows.schema.size());
  }
  if (rows.CountRows() > 1) Fail("DynamicSQL may only return 0 or 1 rows with INTO clause");
  VariableStack& variables = job.variables();
  std::vector<Column> values;
  for (size_t i = 0; i < into.size(); ++i) {
    const Type& type = variables[variables.Require(into[i])].type;
    const Type& given = rows.schema[i].type;
    if (!CoercionCost({given}, type)) {
      Fail(
          "Value returned by Dynamic SQL has type %s which is not assignable to variable %s of "
          "type %s",
          given.ToString(), into[i].name, type.ToString());
    }
    values.push_back(CastColumn(
        rows.batches.empty() ? Column::Null(given, 1) : rows.batches[0].columns[i].Decoded(), type,
        {}));
  }
  for (size_t i = 0; i < into.size(); ++i) variables.Assign(variables.Require(into[i]), values[i]);
}

}  // namespace bqemu
