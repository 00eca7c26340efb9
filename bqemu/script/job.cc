#include "bqemu/script/job.h"

#include <ranges>
#include <utility>

#include "bqemu/base/status.h"
#include "bqemu/script/counter_expr.h"
#include "bqemu/script/structure.h"

namespace bqemu {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kAttemptsInParallel = 2;

Position WithinBody(Position position, const CallFrame& frame) {
  if (frame.procedure == nullptr) return position;
  const Position begin = std::get<const ast::Statement*>(frame.procedure->syntax->body)->position;
  return {position.line - begin.line + 1,
          position.line == begin.line ? position.column - begin.column + 1 : position.column};
}

}  // namespace

Job::Job(SessionState& session, const JobOptions& options, ScriptPtr script)
    : session_(session),
      options_(options),
      state_{.number = session.database().jobs++,
             .given_id = options.id,
             .is_script = IsMultiStatement(script->statements),
             .created = session.ReadClock()},
      random_(RandomKey(session.database().seed).Derive(state_.number)),
      run_{{}, random_, this, session.database().threads.get()},
      started_(Clock::now()),
      interruption_{options.cancellation} {
  if (options.timeout) interruption_.deadline = started_ + *options.timeout;
  frames_.push_back({std::move(script), &session.variables, options.parameters});
}

void Job::NoteInferredType(const void* node, const Type& type) {
  // Types that differ only in collation are equal, but do not give the same plans.
  types_vary_ |=
      inferred_types_.try_emplace(node, type).first->second != type || type.HasCollation();
  if (types_vary_) ForgetPlans();
}

void Job::UnwindTo(size_t depth) {
  if (types_vary_) ForgetPlans();
  frames_.resize(depth);
}

CallFrame& Job::PushFrame(ScriptPtr script) {
  if (types_vary_) ForgetPlans();
  CallFrame& pushed = frames_.emplace_back(CallFrame{std::move(script)});
  pushed.own_variables = std::make_unique<VariableStack>();
  pushed.variables = pushed.own_variables.get();
  return pushed;
}

ScriptError Job::Locate(const Error& error, const Value* raised) const {
  if (const auto* located = dynamic_cast<const ScriptError*>(&error)) return *located;
  std::vector<ScriptError::Place> stack;
  for (const CallFrame& each : std::views::reverse(frames_)) {
    if (each.statement == nullptr) continue;
    stack.push_back({WithinBody(each.statement->position, each),
                     each.procedure != nullptr ? each.procedure->name.ToPath() : "",
                     each.is_dynamic});
  }
  const CallFrame& inner = frames_.back();
  const ast::Statement& statement =
      *(inner.statement != nullptr ? inner : frames_[frames_.size() - 2]).statement;
  const Position own = error.position() ? error.position() : statement.position;
  const Position shown = frames_.size() == 1 ? own : frames_[0].statement->position;

  std::string message = error.message();
  const bool is_refusal = error.reason() == Reason::kInvalidQuery;
  if (state_.is_script && is_refusal && !message.starts_with("Syntax error"))
    message = "Query error: " + message;
  if (state_.is_script || (error.position() && (is_refusal || !error.catchable()))) {
    const Position at = inner.statement != nullptr ? WithinBody(own, inner) : own;
    absl::StrAppendFormat(&message, " at [%s%d:%d]",
                          inner.procedure != nullptr ? inner.procedure->name.ToPath() + ":" : "",
                          at.line, at.column);
  }
  return {error.reason(), raised != nullptr ? *raised : Value(message), shown,
          std::string(statement.text), std::move(stack)};
}

std::optional<VariableScope::Variable> Job::Find(std::string_view name) const {
  const VariableStack& stack = *frames_.back().variables;
  const size_t index = stack.IndexOf(name);
  if (index == stack.size()) return std::nullopt;
  return Variable{{false, static_cast<uint32_t>(index)}, stack[index].type.WithoutParameters()};
}

std::vector<std::string> Job::Names() const {
  const VariableStack& stack = *frames_.back().variables;
  std::vector<std::string> names;
  for (size_t i = 0; i < stack.size(); ++i) names.push_back(stack[i].name);
  return names;
}

Column Job::Read(VariableSlot slot) const {
  return slot.is_system ? Column::Constant(ReadSystemVariable(slot, session_, state_))
                        : (*frames_.back().variables)[slot.index].value;
}

// Each statement and expression has a time and random numbers of its own.
void Job::Tick() {
  CheckInterruption();
  run_.environment.now = session_.ReadClock();
  run_.environment.zone = session_.zone;
  if (const std::optional<uint64_t>& shuffle = session_.database().shuffle)
    run_.permutation = RandomKey(*shuffle).Derive(state_.number).Derive(ticks_);
  run_.random = random_.Derive(ticks_++);
}

StatementContext Job::ContextFor(Workspace& workspace, Statistics& statistics) {
  const CallFrame& current = frames_.back();
  return {workspace, session_.defaults,  run_,           options_.settings,
          this,      current.parameters, current.script, KeepsPlans() ? &cache_ : nullptr,
          statistics};
}

void Job::Count(const Outcome& outcome, bool is_expression, const Error* error) {
  state_.totals.Add(outcome.statistics);
  const int64_t number = state_.child_jobs++;
  const ast::Statement* statement = frame().statement;
  if (!options_.on_child_job || statement == nullptr) return;
  const bool is_in_transaction =
      session_.in_transaction() || statement->As<ast::Transaction>() != nullptr;
  const Interruption::Scope in_callers_code(nullptr);
  options_.on_child_job(
      outcome,
      {.id = state_.ChildId(number),
       .sql = statement->text,
       .position = frames_[0].statement->position,
       .is_in_script = state_.is_script,
       .is_expression = is_expression,
       .transaction_id = is_in_transaction ? session_.transaction_id : "",
       .status = error != nullptr ? Guarded([&] { throw Locate(*error); }) : absl::OkStatus()});
}

struct Job::ScriptExpr {
  CounterExpr counter;
  PreparedExpr general;
};

const Job::ScriptExpr* Job::FindPrepared(const void* key) {
  return KeepsPlans() ? cache_.Find<ScriptExpr>(key, session_.workspace()) : nullptr;
}

bool Job::Holds(const void* key, absl::FunctionRef<AnalyzedExpr(const AnalysisInput&)> analyze) {
  if (const ScriptExpr* known = FindPrepared(key)) {
    if (const std::optional<int64_t> holds = known->counter.Evaluate(variables()))
      return *holds != 0;
  }
  const Column value = Evaluate(key, analyze);
  return !value.IsNull(0) && value.Get<bool>(0);
}

Column Job::Evaluate(const void* key, absl::FunctionRef<AnalyzedExpr(const AnalysisInput&)> analyze,
                     Statistics* statistics) {
  // Such an expression has no need to know the time, or what other sessions have done.
  if (const ScriptExpr* known = FindPrepared(key); known != nullptr && known->general.is_plain()) {
    const std::optional<int64_t> count = known->general.type().is(TypeKind::kInt64)
                                             ? known->counter.Evaluate(variables())
                                             : std::nullopt;
    return count ? Column::Sequence(*count, 1) : known->general.EvaluatePlain(run_);
  }
  Tick();
  Outcome own;
  const StatementContext context =
      ContextFor(session_.workspace(), statistics != nullptr ? *statistics : own.statistics);
  session_.Refresh(context.now());
  const auto prepared = context.Prepare<ScriptExpr>(key, [&] {
    AnalyzedExpr analyzed = analyze(context.analysis());
    return ScriptExpr{CounterExpr(*analyzed.expr), PreparedExpr(std::move(analyzed), context)};
  });
  const PreparedExpr& general = prepared->general;
  Column value = general.Evaluate(context).WithType(general.type());
  if (general.reads_tables() && statistics == nullptr) Count(own, true);
  return value;
}

void Job::RunStatement(bool writes,
                       absl::FunctionRef<void(const StatementContext&, Outcome&)> body) {
  const Clock::time_point start = Clock::now();
  WriterTurn turn(session_.database().writers);
  for (int attempts = 0;; ++attempts) {
    // Quicker writers could otherwise get there first for ever.
    if (attempts == kAttemptsInParallel) turn.Take();
    Tick();
    session_.Refresh(run_.environment.now);
    Outcome outcome;
    Workspace copy = writes ? session_.workspace() : Workspace();
    try {
      body(ContextFor(writes ? copy : session_.workspace(), outcome.statistics), outcome);
    } catch (const Error& error) {
      turn.End();
      // BigQuery does not charge for a statement that fails.
      if (error.catchable()) Count({}, false, &error);
      throw;
    }
    if (writes && !session_.Adopt(std::move(copy), turn)) continue;
    turn.End();
    outcome.statistics.elapsed = Clock::now() - start;
    return Report(std::move(outcome));
  }
}

Statistics Job::RunUncounted(absl::FunctionRef<void(const StatementContext&)> body) {
  Tick();
  session_.Refresh(run_.environment.now);
  Statistics statistics;
  body(ContextFor(session_.workspace(), statistics));
  return statistics;
}

void Job::Report(Outcome outcome) {
  Count(outcome);
  if (const ast::Statement* statement = frame().statement) {
    outcome.position = frames_[0].statement->position;

    const std::vector<int64_t>& rows = outcome.statistics.rows_by_clause;
    for (size_t i = 0; statement->As<ast::Merge>() != nullptr && i < rows.size(); ++i)
      CountBranch(*statement, i, rows[i]);
  }
  const std::optional<DmlStatistics>& dml = outcome.statistics.dml;
  state_.row_count = dml ? std::optional(dml->affected()) : std::nullopt;
  if (options_.on_statement) {
    const Interruption::Scope in_callers_code(nullptr);
    options_.on_statement(outcome);
  }
  if (outcome.statistics.statement_type != "ASSERT" || !state_.is_script)
    last_ = std::move(outcome);
}

Outcome Job::Finish() {
  if (!state_.is_script) return std::move(last_);
  state_.totals.statement_type = "SCRIPT";
  state_.totals.dml = last_.statistics.dml;
  state_.totals.plan = std::move(last_.statistics.plan);
  state_.totals.elapsed = Clock::now() - started_;
  return {std::move(state_.totals), last_.position, std::move(last_.rows)};
}

}  // namespace bqemu
