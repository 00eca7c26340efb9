#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "bqemu/server/world.h"

// What each kind of job does. Making the work checks the request and completes `job`; doing it may
// take long, and throws what the job fails with.

namespace bqemu::server {

using JobWork = std::function<void(World& world, JobOutcome& outcome)>;

// query_jobs.cc: `settings` has dryRun and jobTimeoutMs.
JobWork PrepareQuery(World& world, Job& job, const Document& query, const Document& settings);

// The session that a job's settings name or create, if any.
std::shared_ptr<SharedSession> JoinSession(World& world, const Document& settings, Job& job);

// transfer_jobs.cc
JobWork PrepareLoad(World& world, Job& job, const Document& load, std::optional<Source> upload);
JobWork PrepareCopy(Job& job, const Document& copy);
Destination ReadDestination(const Document& configuration, const std::string& project,
                            Destination::Mode usual);

// parameters.cc
std::pair<std::string, Value> ReadParameter(const Document& parameter);

// job_calls.cc: starts the job of a jobs.insert, and answers it.
struct Call;
struct Response;
Response StartJob(const Call& call, const Document& resource, std::optional<Source> upload);

}  // namespace bqemu::server
