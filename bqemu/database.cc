#include "bqemu/database.h"

#include <new>
#include <random>
#include <type_traits>

#include <absl/strings/cord.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "bqemu/base/text.h"
#include "bqemu/formats/value_reader.h"
#include "bqemu/script/interpreter.h"
#include "bqemu/syntax/parse.h"

namespace bqemu {
namespace {

// Holds "reason line column stack".
constexpr const char* kDetailsUrl = "bqemu/ErrorDetails";

absl::StatusCode CodeOf(Reason reason) {
  switch (reason) {
    case Reason::kInvalidQuery:
    case Reason::kInvalid:
      return absl::StatusCode::kInvalidArgument;
    case Reason::kNotFound:
      return absl::StatusCode::kNotFound;
    case Reason::kDuplicate:
      return absl::StatusCode::kAlreadyExists;
    case Reason::kResourceInUse:
      return absl::StatusCode::kFailedPrecondition;
    case Reason::kResourcesExceeded:
    case Reason::kBytesBilledLimitExceeded:
      return absl::StatusCode::kResourceExhausted;
    case Reason::kNotImplemented:
      return absl::StatusCode::kUnimplemented;
    case Reason::kStopped:
      return absl::StatusCode::kCancelled;
    case Reason::kInternalError:
      break;
  }
  return absl::StatusCode::kInternal;
}

absl::Status ToStatus(const Error& error) {
  const auto* located = dynamic_cast<const ScriptError*>(&error);
  absl::Status status(CodeOf(error.reason()),
                      located != nullptr ? error.message() : error.Describe());
  status.SetPayload(
      kDetailsUrl,
      absl::Cord(absl::StrFormat(
          "%d %d %d %s", static_cast<int>(error.reason()), error.position().line,
          error.position().column,
          located != nullptr && located->stack().size() > 1 ? located->FormatStack() : "")));
  return status;
}

// No exception crosses the API.
template <typename Body>
absl::StatusOr<std::invoke_result_t<Body>> Guarded(Body body) {
  try {
    return body();
  } catch (const Error& error) {
    return ToStatus(error);
  } catch (const std::bad_alloc&) {
    return ToStatus(
        {Reason::kResourcesExceeded, "Resources exceeded during query execution: out of memory"});
  } catch (const std::exception& error) {
    return ToStatus(
        {Reason::kInternalError, std::string("Internal error in bqemu: ") + error.what()});
  }
}

absl::StatusOr<Result> RunIn(SessionState& session, std::string_view script,
                             const QueryOptions& options) {
  return Guarded([&] {
    const DatabaseState& database = session.database();
    const MemoryPool::Scope memory(&database.memory);
    JobOptions job{{database.granularity, database.optimizes, options.dry_run, options.explain,
                    options.maximum_bytes_billed},
                   &options.parameters,
                   options.cancellation};
    if (options.on_statement)
      job.on_statement = [&](const Outcome& outcome) { options.on_statement(Result(outcome)); };
    if (!options.dry_run) return Result(RunScript(session, std::string(script), job));
    SessionState scratch = session;
    scratch.Detach();
    return Result(RunScript(scratch, std::string(script), job));
  });
}

}  // namespace

Database::Database(const Options& options) {
  const NameDefaults defaults{options.project, {options.project, options.dataset}};
  const Granularity usual;
  const Options::Internals& internals = options.internals;
  state_.reset(
      new DatabaseState{defaults,
                        options.now,
                        options.seed ? *options.seed : std::random_device()(),
                        {internals.batch_rows != 0 ? internals.batch_rows : usual.batch_rows,
                         internals.piece_rows != 0 ? internals.piece_rows : usual.piece_rows},
                        internals.optimizes,
                        std::make_shared<ThreadPool>(options.threads),
                        std::make_shared<MemoryPool>(),
                        Store(std::make_shared<const Catalog>())});
  if (options.dataset.empty()) return;
  Catalog catalog;
  EnsureDataset(catalog, defaults.dataset, SessionState(state_, std::nullopt).ReadClock());
  state_->store.Commit(state_->store.Snapshot(), catalog);
}

absl::StatusOr<Result> Database::Run(std::string_view script, const QueryOptions& options) {
  SessionState session(state_, std::nullopt);
  return RunIn(session, script, options);
}

Database Database::Fork() const {
  const DatabaseState& own = *state_;
  return Database(std::shared_ptr<DatabaseState>(
      new DatabaseState{own.defaults, own.fixed_now, own.seed, own.granularity, own.optimizes,
                        own.threads, own.memory, Store(own.store.Snapshot()), own.jobs.load()}));
}

size_t Database::peak_memory_bytes() const { return state_->memory->peak_bytes(); }

Session::Session(Database& database)
    : state_(std::make_unique<SessionState>(
          database.state_, absl::StrFormat("session_%d", database.state_->jobs++))) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

absl::StatusOr<Result> Session::Run(std::string_view script, const QueryOptions& options) {
  return RunIn(*state_, script, options);
}

absl::StatusOr<Value> ParseValue(std::string_view type, std::string_view text) {
  return Guarded([&] {
    ast::Script type_text;
    return ReadValue(text, ResolveType(ParseTypeName(std::string(type), type_text)));
  });
}

ErrorDetails DetailsOf(const absl::Status& status) {
  const std::string payload(status.GetPayload(kDetailsUrl).value_or(absl::Cord()));
  const std::vector<std::string> parts = absl::StrSplit(payload, absl::MaxSplits(' ', 3));
  ErrorDetails details;
  int reason = 0;
  if (parts.size() == 4 && absl::SimpleAtoi(parts[0], &reason) &&
      absl::SimpleAtoi(parts[1], &details.position.line) &&
      absl::SimpleAtoi(parts[2], &details.position.column)) {
    details.reason = static_cast<Reason>(reason);
    details.stack = parts[3];
  }
  return details;
}

}  // namespace bqemu
