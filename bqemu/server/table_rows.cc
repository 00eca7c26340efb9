#include "bqemu/server/table_rows.h"

namespace bqemu::server {
namespace {

RestTimestamps TimestampsOf(bool uses_int64, const std::string& format) {
  if (format == "ISO8601_STRING") return RestTimestamps::kIso;
  return uses_int64 || format == "INT64" ? RestTimestamps::kMicros : RestTimestamps::kSeconds;
}

Result SummarizePartitions(Database& database, const ObjectName& table) {
  if (!Unwrap(database.metadata().GetTable(table)).partitioning)
    FailAs(Reason::kInvalid,
           "Cannot read partition information from a table that is not partitioned: %s",
           table.ToString());
  return Unwrap(database.Run(
      "SELECT table_catalog AS project_id, table_schema AS dataset_id, table_name AS table_id, "
      "partition_id, "
      "UNIX_MILLIS(last_modified_time) AS last_modified_time FROM INFORMATION_SCHEMA.PARTITIONS "
      "WHERE table_name = @name AND total_rows > 0 ORDER BY partition_id",
      {.parameters = {{"name", Value(table.name)}}, .dataset = table.in}));
}

}  // namespace

bool IsStored(const ObjectName& table) {
  return table.in.dataset != kResultsDataset &&
         DecoratedName(table).partition_id != "__PARTITIONS_SUMMARY__";
}

Result RowsOf(World& world, const ObjectName& table) {
  if (IsStored(table)) return Unwrap(world.database->loader().ReadTable(table));
  if (table.in.dataset != kResultsDataset)
    return SummarizePartitions(*world.database, DecoratedName(table).table);
  const JobPtr job = world.jobs.Get(table.in.project, table.name);
  const JobOutcome* outcome = job->Wait();
  if (outcome == nullptr || !outcome->result || !outcome->result->has_rows())
    FailAs(Reason::kNotFound, "Not found: Table %s", table.ToString());
  return *outcome->result;
}

PageRequest PageRequest::OfQuery(const Call& call) {
  return {call.Count("pageToken").value_or(call.Count("startIndex").value_or(0)),
          call.Count("maxResults").value_or(SIZE_MAX),
          TimestampsOf(call.Flag("formatOptions.useInt64Timestamp"),
                       call.Parameter("formatOptions.timestampOutputFormat"))};
}

PageRequest PageRequest::OfBody(const Document& body) {
  PageRequest page;
  if (const Document* count = body.Find("maxResults")) page.count = count->AsCount();
  if (const Document* format = body.Find("formatOptions"))
    page.timestamps =
        TimestampsOf(format->BoolAt("useInt64Timestamp"), format->TextAt("timestampOutputFormat"));
  return page;
}

void AddPage(std::string& body, const RowSet& rows, PageRequest page) {
  const size_t total = rows.CountRows();
  body.pop_back();
  absl::StrAppendFormat(&body, R"(,"totalRows":"%d")", total);
  size_t end = page.first;
  if (page.count > 0 && page.first < total)
    end += AppendRestRows(body += R"(,"rows":)", rows, page.first, page.count, kMaxPageBytes,
                          page.timestamps);
  if (end < total) absl::StrAppendFormat(&body, R"(,"pageToken":"%d")", end);
  body += '}';
}

}  // namespace bqemu::server
