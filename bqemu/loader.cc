#include "bqemu/loader.h"

#include <filesystem>

#include "bqemu/base/status.h"
#include "bqemu/formats/arrow.h"
#include "bqemu/formats/conform.h"
#include "bqemu/formats/schema_json.h"
#include "bqemu/script/operation.h"
#include "bqemu/statements/table_writes.h"

namespace bqemu {
namespace {

Schema SchemaBeside(std::filesystem::path file) {
  if (file.extension() == ".gz") file.replace_extension();
  std::error_code unknown;
  if (file.empty() || !std::filesystem::exists(file.replace_extension(".schema.json"), unknown))
    return {};
  return ReadSchema(Document::ParseJson(Source::OfFile(file).Decoded("")));
}

absl::StatusOr<Result> Operate(const std::shared_ptr<DatabaseState>& database, SessionState* own,
                               const Cancellation* cancellation,
                               absl::FunctionRef<void(const StatementContext&, Outcome&)> body) {
  return Guarded([&] {
    return Result(InSession(database, own, [&](SessionState& session) {
      return RunOperation(session, cancellation, body);
    }));
  });
}

}  // namespace

Loader Loader::CancelledBy(const Cancellation* cancellation) const {
  Loader copy = *this;
  copy.cancellation_ = cancellation;
  return copy;
}

absl::StatusOr<Destination> Loader::Prepare(std::string_view table, const std::string& path) {
  return Guarded([&] {
    return InSession(state_, session_, [&](SessionState& session) {
      Destination destination{{QualifyTable(table, session)}, Destination::Mode::kAppend};
      destination.creates_dataset = !destination.table.name.in.is_temporary();
      if (session.workspace().FindTable(DecoratedName(destination.table.name).table) == nullptr)
        destination.table.schema = SchemaBeside(path);
      return destination;
    });
  });
}

absl::StatusOr<Result> Loader::Load(const Destination& destination,
                                    const std::function<RowSet(const ReadRequest&)>& read) {
  return Operate(state_, session_, cancellation_,
                 [&](const StatementContext& context, Outcome& outcome) {
                   outcome.statistics.statement_type = "LOAD_DATA";
                   LoadRows(destination, read, context);
                 });
}

absl::StatusOr<Result> Loader::LoadFile(std::string_view table, const std::string& path,
                                        const ReadOptions& options) {
  const absl::StatusOr<Destination> destination = Prepare(table, path);
  if (!destination.ok()) return destination.status();
  return Load(*destination, [&](const ReadRequest& request) {
    return ReadRows({Source::OfFile(path)}, options, request);
  });
}

absl::StatusOr<Result> Loader::LoadText(std::string_view table, std::string name,
                                        std::string_view text, const ReadOptions& options) {
  const absl::StatusOr<Destination> destination = Prepare(table);
  if (!destination.ok()) return destination.status();
  const Source source{std::move(name), text};
  return Load(*destination,
              [&](const ReadRequest& request) { return ReadRows({source}, options, request); });
}

absl::StatusOr<Result> Loader::LoadArrow(std::string_view table, ArrowArrayStream& stream) {
  return Guarded([&] {
    const MemoryPool::Scope memory(&state_->memory);
    const RowSet rows = ImportArrow(stream);
    return Unwrap(Load(Unwrap(Prepare(table)), [&](const ReadRequest& request) {
      return request.schema != nullptr ? ConformRows(rows, *request.schema, {.converts = true})
                                       : rows;
    }));
  });
}

absl::StatusOr<Result> Loader::Write(const Destination& destination, const Result& rows) {
  return Load(destination,
              [&](const ReadRequest&) { return rows.has_rows() ? *rows.row_set() : RowSet(); });
}

absl::StatusOr<Result> Loader::ReadTable(const ObjectName& name, bool with_partition_times) const {
  return Operate(
      state_, session_, cancellation_, [&](const StatementContext& context, Outcome& outcome) {
        outcome.rows =
            std::make_shared<const RowSet>(ReadStoredRows(name, with_partition_times, context));
      });
}

}  // namespace bqemu
