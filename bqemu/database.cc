#include "bqemu/database.h"

#include <random>

#include "bqemu/formats/value_reader.h"
#include "bqemu/functions/registry.h"
#include "bqemu/script/interpreter.h"
#include "bqemu/syntax/parse.h"
#include "bqemu/syntax/token.h"

namespace bqemu {
namespace {

DatabaseSettings SettingsOf(const Options& options) {
  const Granularity usual;
  const Options::Internals& internals = options.internals;
  return {{options.project, {options.project, options.dataset}},
          options.now,
          options.seed ? *options.seed : std::random_device()(),
          options.shuffle,
          options.timeout,
          {.granularity = {internals.batch_rows != 0 ? internals.batch_rows : usual.batch_rows,
                           internals.piece_rows != 0 ? internals.piece_rows : usual.piece_rows},
           .optimizes = internals.optimizes,
           .files = std::make_shared<const FileSupport>(options.files)}};
}

void EnsureDefaultDataset(const std::shared_ptr<DatabaseState>& state) {
  const DatasetName& name = state->defaults.dataset;
  const CatalogPtr base = state->store.Snapshot();
  if (name.dataset.empty() || base->FindDataset(name) != nullptr) return;
  Catalog catalog = *base;
  EnsureDataset(catalog, name, SessionState(state, std::nullopt).ReadClock());
  state->store.Commit(base, catalog);
}

std::shared_ptr<DatabaseState> ForkWith(DatabaseSettings settings, const DatabaseState& own) {
  return std::shared_ptr<DatabaseState>(new DatabaseState{
      std::move(settings), own.threads, own.memory, Store(own.store.Snapshot()), own.jobs.load()});
}

JobOptions JobOptionsOf(const QueryOptions& options, const DatabaseState& database) {
  JobOptions job{database.run,         &options.parameters,
                 options.cancellation, options.timeout ? options.timeout : database.timeout,
                 options.coverage,     options.destination ? &*options.destination : nullptr,
                 options.job_id};
  job.settings.dry_run = options.dry_run;
  job.settings.explains = options.explain;
  job.settings.lists_tables = options.lists_tables;
  job.settings.maximum_bytes_billed = options.maximum_bytes_billed;
  if (options.on_statement)
    job.on_statement = [&](const Outcome& outcome) { options.on_statement(Result(outcome)); };
  if (options.on_child_job)
    job.on_child_job = [&](const Outcome& outcome, const ChildJob& child) {
      options.on_child_job(Result(outcome), child);
    };
  return job;
}

absl::StatusOr<Result> RunIn(SessionState& session, std::string_view text,
                             const QueryOptions& options) {
  return Guarded([&] {
    const MemoryPool::Scope memory(&session.database().memory);
    const JobOptions job = JobOptionsOf(options, session.database());
    const ScriptPtr script = ParseScript(std::string(text), options.name);
    if (options.project)
      session.defaults.project = session.defaults.dataset.project = *options.project;
    if (options.dataset) session.defaults.dataset = *options.dataset;
    if (!options.dry_run) return Result(RunScript(session, script, job));
    SessionState scratch = session;
    scratch.Detach();
    return Result(RunScript(scratch, script, job));
  });
}

}  // namespace

Database::Database(const Options& options)
    : state_(new DatabaseState{SettingsOf(options), std::make_shared<ThreadPool>(options.threads),
                               std::make_shared<MemoryPool>(options.memory_limit),
                               Store(std::make_shared<const Catalog>())}) {
  EnsureDefaultDataset(state_);
}

absl::StatusOr<Result> Database::Run(std::string_view script, const QueryOptions& options) {
  SessionState session(state_, std::nullopt);
  return RunIn(session, script, options);
}

Database Database::Fork() const { return Database(ForkWith(*state_, *state_)); }

Database Database::Fork(const Options& options) const {
  Database fork(ForkWith(SettingsOf(options), *state_));
  EnsureDefaultDataset(fork.state_);
  return fork;
}

void Database::Restore(const Database& other) {
  const CatalogPtr content = other.state_->store.Snapshot();
  while (state_->store.Commit(state_->store.Snapshot(), *content)) {
  }
  state_->jobs = other.state_->jobs.load();
}

size_t Database::memory_bytes() const { return state_->memory->used_bytes(); }
size_t Database::peak_memory_bytes() const { return state_->memory->peak_bytes(); }
void Database::ResetPeakMemory() { state_->memory->ResetPeak(); }

Session::Session(Database& database)
    : state_(std::make_unique<SessionState>(
          database.state_, absl::StrFormat("session_%d", database.state_->jobs++))) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

absl::StatusOr<Result> Session::Run(std::string_view script, const QueryOptions& options) {
  return RunIn(*state_, script, options);
}

Metadata Session::metadata() const { return Metadata(state_->shared_database(), state_.get()); }
Loader Session::loader() { return Loader(state_->shared_database(), state_.get()); }
const std::string& Session::id() const { return *state_->id(); }

absl::StatusOr<Value> ParseValue(std::string_view type, std::string_view text) {
  return Guarded([&] { return ReadValue(text, ReadType(type)); });
}

bool IsUnfinished(std::string_view script) {
  const std::vector<Token> tokens = Tokenize(script);
  if (const Token& last = tokens.back(); last.kind == TokenKind::kInvalid)
    return last.value.starts_with("Unclosed triple") || last.value == "Unclosed comment";
  if (tokens.size() == 1) return false;
  if (tokens[tokens.size() - 2].text != ";") return true;
  const absl::Status parsed = Guarded([&] { ParseScript(std::string(script)); });
  return parsed.message().find("end of script") != absl::string_view::npos;
}

std::vector<std::string> BuiltinFunctionNames() {
  std::vector<std::string> names;
  for (const Function* function : FunctionRegistry::Builtins().All()) {
    if (!function->is_operator() && !function->name.starts_with('$'))
      names.push_back(function->name);
  }
  return names;
}

}  // namespace bqemu
