#include <algorithm>
#include <atomic>
#include <random>

#include <absl/strings/ascii.h>

#include "bqemu/base/random.h"
#include "bqemu/base/text.h"
#include "bqemu/server/errors.h"
#include "bqemu/server/job_resource.h"
#include "bqemu/server/job_work.h"
#include "bqemu/server/table_rows.h"

// The calls of the jobs collection.

namespace bqemu::server {
namespace {

using std::chrono::milliseconds;

// Clients poll slowly, so a job gets this long to be done in the answer that creates it. A query is
// waited for by other calls, and may be wanted back soon so as to be cancelled.
constexpr milliseconds kQueryGrace{200};
constexpr milliseconds kUsualWait{10'000};
constexpr milliseconds kLongestWait{200'000};

milliseconds WaitOf(std::optional<int64_t> millis) {
  return millis ? std::clamp(milliseconds(*millis), milliseconds(0), kLongestWait) : kUsualWait;
}

// One that is only a dry run has no id.
JobPtr NewJob(const Call& call, const Document& names, const Document& settings) {
  static const RandomKey kIds(std::random_device{}());
  static std::atomic<uint64_t> count;
  auto job = std::make_shared<Job>();
  job->project = call.ids[0];
  job->location = names.TextAt("location", "US");
  job->id = names.TextAt("jobId");
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (job->id.size() > 1024 || !std::ranges::all_of(job->id, is_allowed))
    FailAs(Reason::kInvalid,
           "Invalid job ID %s: it may have 1,024 letters, digits, underscores and dashes",
           QuoteForMessage(job->id));
  if (job->id.empty()) job->id = absl::StrFormat("job_%016x", kIds.At(count++));
  if (settings.BoolAt("dryRun")) job->id.clear();
  return job;
}

void Start(const std::shared_ptr<World>& world, const JobPtr& job, JobWork work) {
  auto run = [world, job, work = std::move(work)] {
    JobOutcome outcome;
    outcome.status = Guarded([&] { work(*world, outcome); });
    world->jobs.Finish(job, std::move(outcome));
  };
  if (job->id.empty()) {
    run();
    return Unwrap(job->Wait()->status);
  }
  if (!world->jobs.Add(job))
    FailAs(Reason::kDuplicate, "Already Exists: Job %s:%s.%s", job->project, job->location,
           job->id);
  world->threads.Start(std::move(run));
}

const JobOutcome* Await(const Call& call, Job& job, milliseconds longest) {
  constexpr milliseconds kGlance{20};
  const Cancellation* cancellation = call.request.cancellation;
  for (; cancellation != nullptr && longest > kGlance && job.Wait(kGlance) == nullptr;
       longest -= kGlance) {
    if (cancellation->requested()) job.cancellation.Request();
  }
  return job.Wait(longest);
}

Response RespondWithRows(const Call& call, Job& job, milliseconds wait, const char* kind,
                         PageRequest page) {
  const JobOutcome* outcome = Await(call, job, wait);
  if (outcome != nullptr) Unwrap(outcome->status);
  Json json = QueryJson(job, outcome);
  json["kind"] = kind;
  Response response = Respond(json);
  if (outcome != nullptr && outcome->result->has_rows())
    AddPage(response.body, *outcome->result->row_set(), page);
  return response;
}

JobPtr JobOf(const Call& call) { return call.world->jobs.Get(call.ids[0], call.ids[1]); }

// What jobs.query takes at its top, as jobs.insert has it.
std::string ConfigurationOf(const Document& request) {
  Document configuration{.kind = Document::Kind::kMap, .file = request.file};
  Document query = configuration;
  query.key = "query";
  for (const Document& item : request.AsMap()) {
    const auto is = [&](std::initializer_list<std::string_view> keys) {
      return std::ranges::contains(keys, item.key);
    };
    if (is({"kind", "maxResults", "timeoutMs", "location", "formatOptions", "requestId",
            "jobCreationMode"}))
      continue;
    (is({"dryRun", "labels", "jobTimeoutMs"}) ? configuration : query).items.push_back(item);
  }
  configuration.items.push_back(std::move(query));
  return std::string(configuration.ToJson().bytes);
}

}  // namespace

Response Query(const Call& call) {
  const Document body = call.Body();
  const PageRequest page = PageRequest::OfBody(body);
  const milliseconds wait = WaitOf(body.IntAt("timeoutMs"));
  JobPtr job = NewJob(call, body, body);
  job->configuration = ConfigurationOf(body);
  // A request that is sent again comes to the job that it started.
  if (const std::string request = body.TextAt("requestId"); !request.empty() && !job->id.empty())
    job->id = absl::StrFormat("job_%016x", std::hash<std::string>()(request + job->configuration));
  if (JobPtr earlier = call.world->jobs.Find(job->project, job->id)) {
    job = std::move(earlier);
  } else {
    Start(call.world, job, PrepareQuery(*call.world, *job, body, body));
  }
  return RespondWithRows(call, *job, wait, "bigquery#queryResponse", page);
}

Response StartJob(const Call& call, const Document& resource, std::optional<Source> upload) {
  const Document& configuration = resource.Get("configuration");
  const Document* reference = resource.Find("jobReference");
  const JobPtr job = NewJob(call, reference != nullptr ? *reference : resource, configuration);
  job->configuration = configuration.ToJson().bytes;
  if (configuration.Find("extract") != nullptr)
    NotImplemented("extract jobs, for which EXPORT DATA serves,");
  if (const Document* query = configuration.Find("query")) {
    Start(call.world, job, PrepareQuery(*call.world, *job, *query, configuration));
    return Respond(JobJson(*job, Await(call, *job, kQueryGrace)));
  }
  if (job->id.empty()) NotImplemented("a dry run of a load or a copy");
  const Document* copy = configuration.Find("copy");
  job->kind = copy != nullptr ? Job::Kind::kCopy : Job::Kind::kLoad;
  Start(call.world, job,
        copy != nullptr
            ? PrepareCopy(*job, *copy)
            : PrepareLoad(*call.world, *job, configuration.Get("load"), std::move(upload)));
  return Respond(JobJson(*job, Await(call, *job, kUsualWait)));
}

Response InsertJob(const Call& call) { return StartJob(call, call.Body(), std::nullopt); }

Response GetJob(const Call& call) {
  const JobPtr job = JobOf(call);
  return Respond(JobJson(*job, job->Wait()));
}

Response ListJobs(const Call& call) {
  const std::string parent = call.Parameter("parentJobId");
  std::vector<JobPtr> jobs = parent.empty() ? call.world->jobs.Of(call.ids[0])
                                            : call.world->jobs.Get(call.ids[0], parent)->children();
  const auto [first_state, end_state] = call.query.equal_range("stateFilter");
  const std::ranges::subrange states(first_state, end_state);
  std::erase_if(jobs, [&](const JobPtr& job) {
    const auto is_in = [&](const auto& state) {
      return EqualsIgnoreCase(state.second, job->Wait() != nullptr ? "done" : "running");
    };
    const auto created = static_cast<size_t>(job->created);
    return (!states.empty() && std::ranges::none_of(states, is_in)) ||
           created < call.Count("minCreationTime").value_or(0) ||
           created > call.Count("maxCreationTime").value_or(SIZE_MAX);
  });
  const auto newest_first = [&](size_t i) { return absl::StrFormat("%016x", ~jobs[i]->order); };
  return Respond(Page(call, "bigquery#jobList", "jobs", jobs.size(), newest_first, [&](size_t i) {
    Json json = JobJson(*jobs[i], jobs[i]->Wait());
    json["state"] = json["status"]["state"];
    if (json["status"].contains("errorResult")) json["errorResult"] = json["status"]["errorResult"];
    return json;
  }));
}

Response CancelJob(const Call& call) {
  const JobPtr job = JobOf(call);
  job->cancellation.Request();
  return Respond(
      {{"kind", "bigquery#jobCancelResponse"}, {"job", JobJson(*job, job->Wait(kQueryGrace))}});
}

Response DeleteJob(const Call& call) {
  call.world->jobs.Remove(call.ids[0], call.ids[1]);
  return {.body = "{}"};
}

Response GetQueryResults(const Call& call) {
  const JobPtr job = JobOf(call);
  if (job->kind != Job::Kind::kQuery)
    FailAs(Reason::kInvalid, "Job %s:%s is not a query", job->project, job->id);
  return RespondWithRows(call, *job, WaitOf(call.Count("timeoutMs")),
                         "bigquery#getQueryResultsResponse", PageRequest::OfQuery(call));
}

}  // namespace bqemu::server
