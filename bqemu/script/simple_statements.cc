#include "bqemu/script/simple_statements.h"

#include "bqemu/statements/table_writes.h"

namespace bqemu {
namespace {

// Whether the statement is DDL, and if so whether it is on a temporary object.
std::optional<bool> IsDdlOnTemporary(const ast::Statement& statement, SessionState& session) {
  if (const auto* table = statement.As<ast::CreateTable>()) return table->creation.temporary;
  if (const auto* routine = statement.As<ast::CreateRoutine>()) return routine->creation.temporary;
  if (const auto* drop = statement.As<ast::Drop>()) {
    const Workspace& workspace = session.workspace();
    if (drop->kind == ObjectKind::kTable)
      return workspace.ResolveTable(drop->name, session.defaults).in.is_temporary();
    const RoutinePtr routine = drop->kind == ObjectKind::kFunction
                                   ? workspace.FindRoutine(drop->name, session.defaults)
                                   : nullptr;
    return routine != nullptr && routine->name.in.is_temporary();
  }
  if (const auto* load = statement.As<ast::LoadData>()) return load->table.creation.temporary;
  const bool is_ddl = statement.As<ast::ExportData>() || statement.As<ast::CreateSchema>() ||
                      statement.As<ast::CreateIndex>() || statement.As<ast::Alter>() ||
                      statement.As<ast::Grant>();
  return is_ddl ? std::optional(false) : std::nullopt;
}

}  // namespace

void CheckDdlAllowed(Job& job) {
  const ast::Statement& statement = *job.frame().statement;
  SessionState& session = job.session();
  if (session.in_transaction() && IsDdlOnTemporary(statement, session) == false) {
    Fail(
        "DDL statements are not supported in a transaction, except for those creating or droping "
        "temporary tables or temporary functions.");
  }
  const auto* table = statement.As<ast::CreateTable>();
  if (table != nullptr && table->creation.temporary && !job.state().is_script && !session.id()) {
    Fail("Use of CREATE TEMPORARY TABLE requires a script or session");
  }
}

Column EvaluateAs(Job& job, const ast::Expr& e, const Type* type) {
  return job.Evaluate(
      &e, [&](const AnalysisInput& input) { return AnalyzeExpression(e, input, type); });
}

void RunSimple(Job& job, const ast::QueryStatement& query) {
  const Destination* destination = job.options().destination;
  job.RunStatement(destination != nullptr, [&](const StatementContext& context, Outcome& outcome) {
    outcome.rows = std::make_shared<const RowSet>(RunQuery(*query.query, context));
    if (destination != nullptr) WriteRows(*destination, *outcome.rows, context);
  });
}

void RunSimple(Job& job, const ast::Declare& declare) {
  std::optional<Type> type;
  if (declare.type != nullptr) type = ResolveType(*declare.type);
  const Column value = declare.default_value != nullptr
                           ? EvaluateAs(job, *declare.default_value, type ? &*type : nullptr)
                           : Column::Null(type->WithoutParameters(), 1);
  if (!type) job.NoteInferredType(&declare, value.type());
  for (const ast::Identifier& name : declare.names)
    job.variables().Declare(name.name, type.value_or(value.type()), value);
}

void RunSimple(Job& job, const ast::Set& set) {
  VariableStack& variables = job.variables();
  if (set.is_system) {
    const std::string name = ast::PathText(set.names);
    const Type type =
        FindSystemVariable(name).value_or(VariableScope::Variable{{}, TypeKind::kString}).type;
    WriteSystemVariable(name, EvaluateAs(job, *set.value, &type).GetValue(0), job.session());
    job.ForgetPlans();
  } else if (!set.is_tuple) {
    const size_t index = variables.Require(set.names[0]);
    variables.Assign(index, EvaluateAs(job, *set.value, &variables[index].type));
  } else {
    std::vector<Field> fields;
    for (const ast::Identifier& name : set.names)
      fields.push_back({"", variables[variables.Require(name)].type});
    const Type type = Type::Struct(std::move(fields));
    const Column values = EvaluateAs(job, *set.value, &type);
    for (size_t i = 0; i < set.names.size(); ++i)
      variables.Assign(variables.Require(set.names[i]), values.Field(i));
  }
}

void RunSimple(Job& job, const ast::Raise& raise) {
  if (raise.message == nullptr) throw ScriptError(*job.state().handled_error);
  const Type text = TypeKind::kString;
  const Value message = EvaluateAs(job, *raise.message, &text).GetValue(0);
  throw job.Locate(Error(Reason::kInvalidQuery, ""), &message);
}

void RunSimple(Job& job, const ast::Transaction& transaction) {
  SessionState& session = job.session();
  switch (transaction.kind) {
    case ast::Transaction::Kind::kBegin:
      session.Begin(session.ReadClock());
      session.transaction_id = job.state().ChildId(job.state().child_jobs) + "_transaction";
      return job.Count({{.statement_type = "BEGIN_TRANSACTION"}});
    case ast::Transaction::Kind::kCommit:
      session.Commit();
      return job.Count({{.statement_type = "COMMIT_TRANSACTION"}});
    case ast::Transaction::Kind::kRollback:
      session.Rollback();
      return job.Count({{.statement_type = "ROLLBACK_TRANSACTION"}});
  }
}

}  // namespace bqemu
