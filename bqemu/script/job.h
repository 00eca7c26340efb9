#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "bqemu/base/cancellation.h"
#include "bqemu/base/coverage.h"
#include "bqemu/metadata/child_job.h"
#include "bqemu/script/system_variables.h"
#include "bqemu/statements/statements.h"

namespace bqemu {

// What a query, DML, DDL or ASSERT statement gave.
struct Outcome {
  Statistics statistics;
  Position position;
  std::shared_ptr<const RowSet> rows;  // Null unless it is a query.
};

struct JobOptions {
  RunSettings settings;
  const QueryParameters* parameters = nullptr;
  const Cancellation* cancellation = nullptr;
  std::optional<std::chrono::nanoseconds> timeout;
  Coverage* coverage = nullptr;
  const Destination* destination = nullptr;  // Of a lone query's rows.
  std::string_view id;
  std::function<void(const Outcome&)> on_statement;
  std::function<void(const Outcome&, const ChildJob&)> on_child_job;
};

// The script, a call of a procedure, or one piece of dynamic SQL.
struct CallFrame {
  ScriptPtr script;
  VariableStack* variables = nullptr;
  const QueryParameters* parameters = nullptr;
  RoutinePtr procedure;
  bool is_dynamic = false;
  const ast::Statement* statement = nullptr;  // That is running.
  std::unique_ptr<VariableStack> own_variables;
  QueryParameters own_parameters;
};

// One run of a script, as its statements see it: it runs them one at a time and keeps the accounts.
// Which comes next is the interpreter's business.
class Job final : private VariableScope, private VariableValues {
 public:
  Job(SessionState& session, const JobOptions& options, ScriptPtr script);

  SessionState& session() const { return session_; }
  JobState& state() { return state_; }
  bool is_dry_run() const { return options_.settings.dry_run; }
  const JobOptions& options() const { return options_; }

  // These do nothing unless coverage is measured. The statement is one of the current frame's.
  void CountStatement(const ast::Statement& statement) {
    if (IsCovered()) options_.coverage->CountStatement(frame().script->name, statement.position, 1);
  }
  void CountBranch(const ast::Statement& statement, size_t branch, int64_t times = 1) {
    if (IsCovered())
      options_.coverage->CountBranch(frame().script->name, statement.position, branch, times);
  }

  // Frames are not unwound by an error, so that whoever catches it can still see where it was.
  CallFrame& frame() { return frames_.back(); }
  VariableStack& variables() { return *frame().variables; }
  size_t depth() const { return frames_.size(); }
  CallFrame& PushFrame(ScriptPtr script);
  void UnwindTo(size_t depth);

  // `error`, placed at the running statement. A `raised` one keeps its message as it is.
  ScriptError Locate(const Error& error, const Value* raised = nullptr) const;

  // Plans are kept while a loop runs.
  int loops = 0;
  void ForgetPlans() { cache_.Clear(); }

  // Plans also depend on the types of variables. Call this where `node` does not spell one out.
  void NoteInferredType(const void* node, const Type& type);

  // Evaluates what `analyze` makes of the expression `key`, to one row.
  Column Evaluate(const void* key, absl::FunctionRef<AnalyzedExpr(const AnalysisInput&)> analyze,
                  Statistics* statistics = nullptr);

  // The same for a condition.
  bool Holds(const void* key, absl::FunctionRef<AnalyzedExpr(const AnalysisInput&)> analyze);

  // Runs a statement and reports it. One that `writes` is committed, or tried again if another
  // session has changed the same table meanwhile.
  void RunStatement(bool writes, absl::FunctionRef<void(const StatementContext&, Outcome&)> body);

  // Runs `body` with a statement's context, and returns its cost.
  Statistics RunUncounted(absl::FunctionRef<void(const StatementContext&)> body);

  // Adds the running statement, or an expression in it, to the accounts as a child job.
  void Count(const Outcome& outcome, bool is_expression = false, const Error* error = nullptr);

  // Counts a statement, and makes it the script's last.
  void Report(Outcome outcome);

  // The last statement's, with the whole script's costs.
  Outcome Finish();

 private:
  struct ScriptExpr;

  const ScriptExpr* FindPrepared(const void* key);

  std::optional<Variable> Find(std::string_view name) const override;
  std::optional<Variable> FindSystem(std::string_view name) const override {
    return FindSystemVariable(name);
  }
  std::vector<std::string> Names() const override;
  Column Read(VariableSlot slot) const override;

  bool KeepsPlans() const { return loops > 0 && !frames_.back().is_dynamic; }
  bool IsCovered() const {
    return options_.coverage != nullptr && !frames_.back().script->name.empty();
  }
  void Tick();
  StatementContext ContextFor(Workspace& workspace, Statistics& statistics);

  SessionState& session_;
  const JobOptions& options_;
  JobState state_;
  RandomKey random_;
  uint64_t ticks_ = 0;
  RunContext run_;
  std::deque<CallFrame> frames_;
  PlanCache cache_;
  absl::flat_hash_map<const void*, Type> inferred_types_;
  bool types_vary_ = false;  // If so, two calls of one procedure cannot share plans.
  Outcome last_;
  std::chrono::steady_clock::time_point started_;
  Interruption interruption_;
  Interruption::Scope interruptible_{&interruption_};
};

}  // namespace bqemu
