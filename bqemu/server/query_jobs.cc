#include <algorithm>

#include <re2/re2.h>

#include "bqemu/server/job_work.h"
#include "bqemu/types/json_string.h"

namespace bqemu::server {
namespace {

QueryOptions ReadOptionsOf(const Document& query, const Document& settings,
                           const std::string& project) {
  if (query.BoolAt("useLegacySql")) NotImplemented("legacy SQL");
  for (const char* key : {"tableDefinitions", "userDefinedFunctionResources"}) {
    if (const Document* member = query.Find(key); member != nullptr && !member->items.empty())
      NotImplemented(key);
  }
  QueryOptions options{.dry_run = settings.BoolAt("dryRun"),
                       .maximum_bytes_billed = query.IntAt("maximumBytesBilled"),
                       .lists_tables = true,
                       .project = project};
  for (const Document& parameter : query.ListAt("queryParameters"))
    options.parameters.push_back(ReadParameter(parameter));
  if (const Document* dataset = query.Find("defaultDataset"))
    options.dataset = {dataset->TextAt("projectId", project), dataset->Get("datasetId").AsText()};
  if (const int64_t millis = settings.IntAt("jobTimeoutMs").value_or(0); millis > 0)
    options.timeout = std::chrono::milliseconds(std::min<int64_t>(millis, INT32_MAX));
  if (query.Find("destinationTable") != nullptr)
    options.destination = ReadDestination(query, project, Destination::Mode::kOnlyIfEmpty);
  return options;
}

// The id of the session that this script ends, if that is all it does.
std::optional<std::string> AbortedSession(const std::string& sql, const std::string& own) {
  static const LazyRE2 kAbort = {
      R"((?i)\s*CALL\s+BQ\.ABORT_SESSION\s*\(\s*(?:['"](\w+)['"])?\s*\)\s*;?\s*)"};
  std::string id;
  if (!RE2::FullMatch(sql, *kAbort, &id)) return std::nullopt;
  return id.empty() ? own : id;
}

JobPtr ChildOf(const Job& parent, const Result& result, const ChildJob& ran) {
  auto child = std::make_shared<Job>();
  child->project = parent.project;
  child->id = ran.id;
  child->location = parent.location;
  child->parent_id = parent.id;
  child->session_id = parent.session_id;
  child->configuration = R"({"query":{"useLegacySql":false,"query":)";
  AppendJsonString(child->configuration, ran.sql);
  child->configuration += "}}";
  child->Finish({.status = ran.status,
                 .result = result,
                 .transaction_id = ran.transaction_id,
                 .place = {ran.position, ran.is_expression}});
  return child;
}

}  // namespace

std::shared_ptr<SharedSession> JoinSession(World& world, const Document& settings, Job& job) {
  for (const Document& property : settings.ListAt("connectionProperties")) {
    const std::string key = property.TextAt("key");
    if (key == "session_id") job.session_id = property.TextAt("value");
    if (key == "time_zone" || key == "dataset_project_id")
      NotImplemented("the connection property " + key);
  }
  if (!job.session_id.empty()) {
    if (std::shared_ptr<SharedSession> session = world.sessions.Find(job.session_id))
      return session;
    FailAs(Reason::kInvalid, "Session %s has expired and is no longer available.", job.session_id);
  }
  if (!settings.BoolAt("createSession")) return nullptr;
  auto session = std::make_shared<SharedSession>(*world.database);
  world.sessions.Add(job.session_id = session->session.id(), session);
  return session;
}

JobWork PrepareQuery(World& world, Job& job, const Document& query, const Document& settings) {
  const std::string& sql = query.Get("query").AsText();
  QueryOptions options = ReadOptionsOf(query, settings, job.project);
  job.has_destination = options.destination.has_value();
  return [&job, sql = sql, options = std::move(options), shared = JoinSession(world, query, job)](
             World& in, JobOutcome& outcome) mutable {
    if (const std::optional<std::string> ended = AbortedSession(sql, job.session_id)) {
      if (in.sessions.Find(*ended) == nullptr)
        FailAs(Reason::kInvalid, "BQ.ABORT_SESSION needs a session that is open");
      if (!options.dry_run) in.sessions.Remove(*ended);
      sql = "BEGIN END";
    }
    options.cancellation = &job.cancellation;
    options.job_id = job.id;
    options.on_child_job = [&](const Result& result, const ChildJob& child) {
      if (!child.is_in_script) {
        outcome.transaction_id = child.transaction_id;
        return;
      }
      ++outcome.child_count;
      outcome.child_bytes += result.statistics().bytes_processed;
      job.AddChild(ChildOf(job, result, child));
    };
    const std::unique_lock turn = TakeTurn(shared);
    outcome.result = Unwrap(shared != nullptr ? shared->session.Run(sql, options)
                                              : in.database->Run(sql, options));
  };
}

}  // namespace bqemu::server
