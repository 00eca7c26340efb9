#include "bqemu/server/job_resource.h"

#include <algorithm>

#include "bqemu/formats/rest_json.h"
#include "bqemu/server/errors.h"
#include "bqemu/server/table_rows.h"

namespace bqemu::server {
namespace {

using std::to_string;

Json JobReference(const Job& job) {
  Json reference{{"projectId", job.project}, {"location", job.location}};
  if (!job.id.empty()) reference["jobId"] = job.id;
  return reference;
}

// The members that a query's statistics share with its answer.
Json CostJson(const Result& result) {
  const Statistics& statistics = result.statistics();
  Json json{{"totalBytesProcessed", to_string(statistics.bytes_processed)},
            {"totalBytesBilled", to_string(statistics.bytes_billed)},
            {"cacheHit", false}};
  if (result.has_rows()) json["schema"] = SchemaJson(SchemaOf(result.schema()));
  if (statistics.dml && statistics.statement_type != "SELECT")
    json.update(Json::parse('{' + DmlMembersJson(*statistics.dml) + '}'));
  return json;
}

Json QueryStatisticsJson(const Result& result) {
  const Statistics& statistics = result.statistics();
  Json json = CostJson(result);
  json["statementType"] = statistics.statement_type.empty() ? "SELECT" : statistics.statement_type;
  json["totalPartitionsProcessed"] = to_string(statistics.partitions_read);
  for (const auto& [table, use] : statistics.tables) {
    const bool is_only_written =
        use.read.empty() && !use.rewritten.empty() &&
        (statistics.statement_type == "SELECT" || !statistics.ddl_operation.empty());
    if (!table.in.is_temporary() && !is_only_written)
      json["referencedTables"].push_back(ReferenceJson(table));
  }
  if (statistics.ddl_operation.empty()) return json;
  json["ddlOperationPerformed"] = statistics.ddl_operation;
  const ObjectName& target = *statistics.target;
  if (target.name.empty()) {
    json["ddlTargetDataset"] = ReferenceJson(target.in);
  } else if (statistics.statement_type.ends_with("FUNCTION") ||
             statistics.statement_type.ends_with("PROCEDURE")) {
    json["ddlTargetRoutine"] = ReferenceJson(target, "routineId");
  } else {
    json["ddlTargetTable"] = ReferenceJson(target);
  }
  return json;
}

Json ScriptStatisticsJson(const JobOutcome& child, const Json& sql) {
  const Json frame{{"startLine", child.place.position.line},
                   {"startColumn", child.place.position.column},
                   {"text", sql}};
  return {{"evaluationKind", child.place.is_expression ? "EXPRESSION" : "STATEMENT"},
          {"stackFrames", Json::array({frame})}};
}

void AddOutcome(const Job& job, const JobOutcome& outcome, Json& json) {
  Json& statistics = json["statistics"];
  statistics["endTime"] = to_string(outcome.ended);
  if (outcome.child_count > 0) statistics["numChildJobs"] = to_string(outcome.child_count);
  if (!outcome.transaction_id.empty())
    statistics["transactionInfo"]["transactionId"] = outcome.transaction_id;
  if (!job.parent_id.empty())
    statistics["scriptStatistics"] =
        ScriptStatisticsJson(outcome, json["configuration"]["query"]["query"]);
  if (!outcome.status.ok()) {
    if (outcome.child_count > 0)
      statistics["query"] = {{"statementType", "SCRIPT"},
                             {"totalBytesProcessed", to_string(outcome.child_bytes)}};
    json["status"]["errorResult"] = Json::parse(ErrorJson(HttpError(outcome.status)));
    json["status"]["errors"].push_back(json["status"]["errorResult"]);
  } else if (job.kind == Job::Kind::kLoad) {
    statistics["load"] = {{"inputFiles", to_string(outcome.input_files)},
                          {"inputFileBytes", to_string(outcome.input_bytes)},
                          {"outputRows", to_string(outcome.output_rows)},
                          {"outputBytes", to_string(outcome.output_bytes)},
                          {"badRecords", "0"}};
  } else if (job.kind == Job::Kind::kCopy) {
    statistics["copy"] = {{"copiedRows", to_string(outcome.output_rows)},
                          {"copiedLogicalBytes", to_string(outcome.output_bytes)}};
  } else {
    const Result& result = *outcome.result;
    statistics["totalBytesProcessed"] = to_string(result.statistics().bytes_processed);
    statistics["query"] = QueryStatisticsJson(result);

    const bool wrote_table =
        result.statistics().dml || statistics["query"].contains("ddlTargetTable");
    const std::optional<ObjectName> destination =
        result.has_rows() ? ObjectName{{job.project, std::string(kResultsDataset)}, job.id}
        : wrote_table     ? result.statistics().target
                          : std::nullopt;
    if (destination && !destination->in.is_temporary() && !job.has_destination && !job.id.empty())
      json["configuration"]["query"]["destinationTable"] = ReferenceJson(*destination);
  }
}

}  // namespace

Json JobJson(const Job& job, const JobOutcome* outcome) {
  constexpr std::array kKinds = {"QUERY", "LOAD", "COPY"};
  Json json{{"kind", "bigquery#job"},
            {"id", job.project + ":" + job.location + "." + job.id},
            {"jobReference", JobReference(job)},
            {"configuration", Json::parse(job.configuration)},
            {"status", {{"state", outcome != nullptr ? "DONE" : "RUNNING"}}},
            {"statistics",
             {{"creationTime", to_string(job.created)}, {"startTime", to_string(job.created)}}}};
  json["configuration"]["jobType"] = kKinds[static_cast<size_t>(job.kind)];
  if (!job.parent_id.empty()) json["statistics"]["parentJobId"] = job.parent_id;
  if (!job.session_id.empty()) json["statistics"]["sessionInfo"]["sessionId"] = job.session_id;
  if (outcome != nullptr) AddOutcome(job, *outcome, json);
  return json;
}

Json QueryJson(const Job& job, const JobOutcome* outcome) {
  Json json = outcome != nullptr ? CostJson(*outcome->result) : Json::object();
  json["jobReference"] = JobReference(job);
  json["location"] = job.location;
  json["jobComplete"] = outcome != nullptr;
  json["creationTime"] = json["startTime"] = to_string(job.created);
  if (outcome != nullptr) json["endTime"] = to_string(outcome->ended);
  if (!job.session_id.empty()) json["sessionInfo"]["sessionId"] = job.session_id;
  return json;
}

}  // namespace bqemu::server
