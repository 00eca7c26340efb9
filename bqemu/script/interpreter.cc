#include "bqemu/script/interpreter.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/script/branches.h"
#include "bqemu/script/simple_statements.h"
#include "bqemu/script/structure.h"

// Control flow: the statements that have others inside them, or call others.

namespace bqemu {
namespace {

using JumpKind = ast::Jump::Kind;

// How a statement ended: null if it simply did, and otherwise the jump that is under way.
using Flow = const ast::Jump*;

bool Targets(Flow jump, const ast::Statement& statement, bool is_loop) {
  return jump->kind != JumpKind::kReturn &&
         (jump->label ? EqualsIgnoreCase(jump->label.name, statement.label.name) : is_loop);
}

class Interpreter {
 public:
  explicit Interpreter(Job& job) : job_(job) {}

  Flow RunAll(const ast::Statements& statements) {
    for (const ast::Statement* statement : statements) {
      if (const Flow jump = Run(*statement)) return jump;
    }
    return nullptr;
  }

 private:
  Flow Run(const ast::Statement& statement) {
    CheckStack();
    job_.frame().statement = &statement;
    job_.CountStatement(statement);
    return std::visit([&](const auto& node) { return Run(statement, node); }, statement.node);
  }

  template <typename Simple>
  Flow Run(const ast::Statement& /*statement*/, const Simple& node) {
    RunSimple(job_, node);
    return nullptr;
  }

  Flow Run(const ast::Statement& /*statement*/, const ast::Jump& jump) { return &jump; }

  Flow Run(const ast::Statement& statement, const ast::Block& block) {
    VariableStack& variables = job_.variables();
    const size_t outer = variables.size();
    const Flow jump = block.handler ? RunGuarded(statement, block, outer) : RunAll(block.body);
    variables.Truncate(outer);
    return jump != nullptr && Targets(jump, statement, false) ? nullptr : jump;
  }

  Flow RunGuarded(const ast::Statement& statement, const ast::Block& block,
                  size_t outer_variables) {
    const size_t depth = job_.depth();
    const int loops = job_.loops;
    const ScriptError* outer_error = job_.state().handled_error;
    std::optional<ScriptError> caught;
    try {
      const Flow jump = RunAll(block.body);
      job_.CountBranch(statement, kNoError);
      return jump;
    } catch (const Error& error) {
      if (!error.catchable()) throw;
      caught = job_.Locate(error);
    }
    job_.UnwindTo(depth);
    job_.CountBranch(statement, kErrorHandled);
    job_.loops = loops;
    job_.variables().Truncate(outer_variables);
    job_.state().handled_error = &*caught;
    const Flow jump = RunAll(*block.handler);
    job_.state().handled_error = outer_error;
    return jump;
  }

  bool Holds(const ast::Statement& statement, const ast::Expr& condition) {
    job_.frame().statement = &statement;
    return job_.Holds(&condition, [&](const AnalysisInput& input) {
      return AnalyzeCondition(condition, input, "The condition");
    });
  }

  // The index of a branch, or their count for ELSE.
  size_t Choose(const ast::Statement& statement, const ast::Branching& branching) {
    if (branching.operand == nullptr) {
      const auto holds = [&](const auto& branch) { return Holds(statement, *branch.first); };
      return std::ranges::find_if(branching.branches, holds) - branching.branches.begin();
    }
    const Column choice = job_.Evaluate(branching.operand, [&](const AnalysisInput& input) {
      std::vector<const ast::Expr*> candidates;
      for (const auto& [candidate, body] : branching.branches) candidates.push_back(candidate);
      return AnalyzeChoice(*branching.operand, candidates, input);
    });
    return choice.IsNull(0) ? branching.branches.size() : choice.Get<int64_t>(0);
  }

  Flow Run(const ast::Statement& statement, const ast::Branching& branching) {
    const size_t chosen = Choose(statement, branching);
    job_.CountBranch(statement, chosen);
    return RunAll(chosen < branching.branches.size() ? branching.branches[chosen].second
                                                     : branching.otherwise);
  }

  // `prepare` and `finish` come before and after each turn, and say whether to go on.
  template <typename Prepare, typename Finish>
  Flow Repeat(const ast::Statement& statement, const ast::Statements& body, Prepare prepare,
              Finish finish) {
    ++job_.loops;
    Flow jump = nullptr;
    while (prepare()) {
      CheckInterruption();
      job_.CountBranch(statement, kTurnTaken);
      jump = RunAll(body);
      if (jump != nullptr && !Targets(jump, statement, true)) break;
      const bool breaks = jump != nullptr && jump->kind == JumpKind::kBreak;
      jump = nullptr;
      // In a dry run no rows change, so a loop that waits for that would never end.
      if (breaks || job_.is_dry_run() || !finish()) break;
    }
    job_.CountBranch(statement, kLoopEnded);
    --job_.loops;
    return jump;
  }

  Flow Run(const ast::Statement& statement, const ast::Loop& loop) {
    return Repeat(
        statement, loop.body,
        [&] { return loop.while_condition == nullptr || Holds(statement, *loop.while_condition); },
        [&] {
          return loop.until_condition == nullptr || !Holds(statement, *loop.until_condition);
        });
  }

  Flow Run(const ast::Statement& statement, const ast::ForLoop& loop) {
    RowSet rows;
    const auto query = [&](const StatementContext& context) {
      rows = RunQueryForScript(*loop.query, context);
    };
    job_.Count({job_.RunUncounted(query)}, true);
    const Type type = Type::Struct(rows.schema);
    job_.NoteInferredType(&loop, type);
    const size_t outer = job_.variables().size();
    auto batch = rows.batches.begin();
    size_t row = 0;
    const auto next_row = [&] {
      if (batch != rows.batches.end() && row == batch->size) {
        ++batch;
        row = 0;
      }
      if (batch == rows.batches.end()) return false;
      job_.frame().statement = &statement;
      job_.variables().Truncate(outer);
      job_.variables().Declare(loop.variable.name, type,
                               Column::Struct(type, 1, batch->Slice(row++, 1).columns));
      return true;
    };
    const Flow jump = Repeat(statement, loop.body, next_row, [] { return true; });
    job_.variables().Truncate(outer);
    return jump;
  }

  Flow Run(const ast::Statement& /*statement*/, const ast::CallProcedure& call) {
    const ProcedureCall prepared(job_, call);
    const ScriptError* outer_error = std::exchange(job_.state().handled_error, nullptr);
    Run(prepared.body());
    job_.state().handled_error = outer_error;
    prepared.Return(job_);
    return nullptr;
  }

  Flow Run(const ast::Statement& /*statement*/, const ast::ExecuteImmediate& execute) {
    const ast::Statement& dynamic = EnterDynamicSql(job_, execute);
    if (!execute.into.empty()) {
      RunDynamicQueryInto(job_, dynamic, execute.into);
      return nullptr;
    }
    const size_t depth = job_.depth();
    Run(dynamic);
    job_.UnwindTo(depth - 1);
    return nullptr;
  }

  Job& job_;
};

}  // namespace

Outcome RunScript(SessionState& session, ScriptPtr script, const JobOptions& options) {
  CheckStructure(script->statements, session.variables);
  if (options.destination != nullptr &&
      (IsMultiStatement(script->statements) || script->statements.empty() ||
       script->statements.back()->As<ast::QueryStatement>() == nullptr)) {
    FailAs(Reason::kInvalid,
           "configuration.query.destinationTable cannot be set for scripts, DML or DDL");
  }
  if (options.coverage != nullptr) ListPlaces(*script, *options.coverage);
  size_t kept = session.variables.size();
  const std::string earlier_transaction = session.transaction_id;
  Job job(session, options, script);
  try {
    Interpreter(job).RunAll(script->statements);
  } catch (const Error& error) {
    // A session keeps the variables of the script's outermost level, as far as it got.
    for (const ast::Statement* statement : script->statements) {
      if (const auto* declare = statement->As<ast::Declare>()) kept += declare->names.size();
    }
    session.variables.Truncate(kept);
    // One that an earlier script began is left for the session's owner to end.
    if (session.in_transaction() && session.transaction_id != earlier_transaction)
      session.Rollback();
    throw job.Locate(error);
  }
  return job.Finish();
}

}  // namespace bqemu
