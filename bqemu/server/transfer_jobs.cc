#include <algorithm>
#include <iterator>

#include "bqemu/formats/conform.h"
#include "bqemu/formats/file_options.h"
#include "bqemu/formats/schema_json.h"
#include "bqemu/formats/value_reader.h"
#include "bqemu/metadata/ddl_text.h"
#include "bqemu/server/job_work.h"
#include "bqemu/server/option_fields.h"
#include "bqemu/server/table_rows.h"

// Load and copy jobs.

namespace bqemu::server {
namespace {

using Mode = Destination::Mode;

void Write(const Loader& loader, const Job& job, const Destination& destination,
           const std::function<RowSet(const ReadRequest&)>& read, JobOutcome& outcome) {
  outcome.result = Unwrap(loader.CancelledBy(&job.cancellation).Load(destination, read));
  outcome.output_rows = outcome.result->statistics().dml->inserted;
  outcome.output_bytes = outcome.result->statistics().bytes_inserted;
}

// A whole table is cloned, which keeps all that describes it and copies no row.
void Clone(World& world, const ObjectName& source, const Destination& destination,
           const std::string& operation, JobOutcome& outcome) {
  const TableInfo original = Unwrap(world.database->metadata().GetTable(source));
  if (!destination.may_create) Unwrap(world.database->metadata().GetTable(destination.table.name));
  const Value* expiration = FindOption(destination.table.options, "expiration_timestamp");
  const std::string sql = absl::StrFormat(
      "CREATE %s%sTABLE %s %s %s%s", destination.mode == Mode::kReplace ? "OR REPLACE " : "",
      operation == "SNAPSHOT" ? "SNAPSHOT " : "", PathText(destination.table.name),
      operation == "COPY" ? "COPY" : "CLONE", PathText(source),
      expiration != nullptr ? " OPTIONS (expiration_timestamp = " + expiration->ToSql() + ")" : "");
  Unwrap(world.database->Run(sql));
  outcome.output_rows = original.row_count;
  outcome.output_bytes = original.logical_bytes;
}

}  // namespace

Destination ReadDestination(const Document& configuration, const std::string& project, Mode usual) {
  Destination destination{{ReadReference(configuration.Get("destinationTable"), project)},
                          usual,
                          configuration.TextAt("createDisposition") != "CREATE_NEVER"};
  if (const Document* disposition = configuration.Find("writeDisposition")) {
    constexpr std::array kNames = {"WRITE_APPEND", "WRITE_TRUNCATE", "WRITE_TRUNCATE_DATA",
                                   "WRITE_EMPTY"};
    const auto* found = std::ranges::find(kNames, disposition->AsText());
    if (found == kNames.end())
      disposition->Fail("unknown writeDisposition: " + QuoteForMessage(disposition->AsText()));
    destination.mode = static_cast<Mode>(found - kNames.begin());
  }
  const std::vector<std::string> updates = configuration.TextsAt("schemaUpdateOptions");
  destination.may_add_columns = std::ranges::contains(updates, "ALLOW_FIELD_ADDITION");
  destination.may_relax_columns = std::ranges::contains(updates, "ALLOW_FIELD_RELAXATION");
  ReadLayout(configuration, destination.table);
  ReadFields(configuration, TableFields(), destination.table.options);
  if (const Document* properties = configuration.Find("destinationTableProperties"))
    ReadFields(*properties, TableFields(), destination.table.options);
  return destination;
}

JobWork PrepareLoad(World& world, Job& job, const Document& load, std::optional<Source> upload) {
  Destination destination = ReadDestination(load, job.project, Mode::kAppend);
  std::shared_ptr<SharedSession> shared = JoinSession(world, load, job);
  if (ObjectName& name = destination.table.name;
      shared != nullptr && name.in.dataset == kSessionDataset)
    name = ObjectName::Temporary(name.name);
  if (const Document* schema = load.Find("schema")) destination.table.schema = ReadSchema(*schema);
  OptionValues options{{"format", Value("CSV")}, {"autodetect", Value(load.BoolAt("autodetect"))}};
  ReadFields(load, FileFields(), options);
  const bool has_types = load.BoolAt("autodetect") || load.TextAt("sourceFormat") == "PARQUET" ||
                         !destination.table.schema.empty();
  return [&job, destination, options, upload = std::move(upload), has_types,
          shared = std::move(shared)](World& in, JobOutcome& outcome) mutable {
    ReadOptionsOf(options);  // What is not supported is said first.
    const std::unique_lock turn = TakeTurn(shared);
    const Metadata metadata =
        shared != nullptr ? shared->session.metadata() : in.database->metadata();
    const absl::StatusOr<TableInfo> table =
        metadata.GetTable(DecoratedName(destination.table.name).table);
    if (!has_types && (table.ok() ? table->schema.empty() : destination.may_create))
      FailAs(Reason::kInvalid, "No schema specified on job or table.");
    if (!has_types && destination.mode == Mode::kReplace) destination.mode = Mode::kReplaceRows;
    Write(
        shared != nullptr ? shared->session.loader() : in.database->loader(), job, destination,
        [&](const ReadRequest& request) {
          const std::vector<Source> sources =
              upload ? std::vector{*upload} : OpenUris(options, *request.files);
          outcome.input_files = std::ssize(sources);
          outcome.input_bytes = 0;
          for (const Source& source : sources) outcome.input_bytes += std::ssize(source.bytes);
          return ReadAsBigQuery(sources, options, request);
        },
        outcome);
  };
}

JobWork PrepareCopy(Job& job, const Document& copy) {
  std::vector<ObjectName> sources;
  for (const Document& source : copy.ListAt("sourceTables"))
    sources.push_back(ReadReference(source, job.project));
  if (sources.empty()) sources.push_back(ReadReference(copy.Get("sourceTable"), job.project));
  std::string operation = copy.TextAt("operationType", "COPY");
  if (operation == "OPERATION_TYPE_UNSPECIFIED") operation = "COPY";
  Destination destination = ReadDestination(copy, job.project, Mode::kOnlyIfEmpty);
  if (const Document* expiration = copy.Find("destinationExpirationTime"))
    destination.table.options["expiration_timestamp"] =
        ReadValue(*expiration, TypeKind::kTimestamp);
  return [&job, sources, operation, destination](World& world, JobOutcome& outcome) mutable {
    const Metadata metadata = world.database->metadata();
    const absl::StatusOr<TableInfo> first = metadata.GetTable(sources[0]);
    const bool is_whole = sources.size() == 1 && first.ok() &&
                          !(sources[0].name + destination.table.name.name).contains('$');
    const bool is_new = metadata.GetTable(DecoratedName(destination.table.name).table).ok()
                            ? destination.mode == Mode::kReplace
                            : destination.may_create;
    if (operation != "COPY" || (is_whole && is_new))
      return Clone(world, sources[0], destination, operation, outcome);
    if (first.ok() && is_new) {
      destination.table.schema = first->schema;
      destination.table.partitioning = first->partitioning;
      destination.table.clustering = first->clustering;
    }
    destination.gets_partition_times =
        first.ok() && first->partitioning && first->partitioning->column.empty();
    const auto rows_of = [&](const ObjectName& source) {
      return destination.gets_partition_times
                 ? Unwrap(world.database->loader().ReadTable(source, true))
                 : RowsOf(world, source);
    };
    RowSet all = *rows_of(sources[0]).row_set();
    for (const ObjectName& source : std::span(sources).subspan(1)) {
      RowSet more =
          ConformRows(*rows_of(source).row_set(), SchemaOf(all.schema), {.fills_columns = true});
      std::ranges::move(more.batches, std::back_inserter(all.batches));
    }
    Write(
        world.database->loader(), job, destination, [&](const ReadRequest&) { return all; },
        outcome);
  };
}

}  // namespace bqemu::server
