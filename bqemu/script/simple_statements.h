#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "bqemu/script/job.h"

// What the interpreter does for statements with no others inside them, and around calls.

namespace bqemu {

// simple_statements.cc
void RunSimple(Job& job, const ast::QueryStatement& query);
void RunSimple(Job& job, const ast::Declare& declare);
void RunSimple(Job& job, const ast::Set& set);
void RunSimple(Job& job, const ast::Raise& raise);

void RunSimple(Job& job, const ast::Transaction& transaction);

// Fails if the running statement is DDL that may not run now.
void CheckDdlAllowed(Job& job);

// assertions.cc
void RunSimple(Job& job, const ast::Assert& assertion);

// procedure_checks.cc: fails unless the body's tables and columns exist, as strict_mode has it.
void CheckProcedure(const ast::CreateRoutine& create, const StatementContext& context);

// DML and DDL.
template <typename Syntax>
void RunSimple(Job& job, const Syntax& syntax) {
  CheckDdlAllowed(job);
  job.RunStatement(true, [&](const StatementContext& context, Outcome&) {
    if constexpr (std::is_same_v<Syntax, ast::CreateRoutine>) CheckProcedure(syntax, context);
    Run(syntax, context);
  });
}

// Evaluates `e`, coerced to `type` if that is given.
Column EvaluateAs(Job& job, const ast::Expr& e, const Type* type = nullptr);

// procedures.cc: fails unless there is one that takes so many arguments.
RoutinePtr FindProcedure(const ast::CallProcedure& call, const Workspace& workspace,
                         const NameDefaults& defaults);

// Evaluates a CALL's arguments and pushes the procedure's frame.
class ProcedureCall {
 public:
  ProcedureCall(Job& job, const ast::CallProcedure& call);

  const ast::Statement& body() const {
    return *std::get<const ast::Statement*>(procedure_->syntax->body);
  }

  // Pops the frame and copies out the OUT and INOUT arguments.
  void Return(Job& job) const;

 private:
  RoutinePtr procedure_;
  std::vector<std::pair<size_t, size_t>> outputs_;  // A parameter, and the caller's variable.
};

// dynamic_sql.cc: parses the statement of an EXECUTE IMMEDIATE and pushes its frame.
const ast::Statement& EnterDynamicSql(Job& job, const ast::ExecuteImmediate& execute);

// Runs that statement, pops its frame and assigns its row.
void RunDynamicQueryInto(Job& job, const ast::Statement& statement, const ast::Path& into);

}  // namespace bqemu
