#pragma once

#include "bqemu/server/resources.h"

namespace bqemu::server {

// `outcome` is the job's, or null while it runs.
Json JobJson(const Job& job, const JobOutcome* outcome);

// What the answers to jobs.query and jobs.getQueryResults share, apart from the rows.
Json QueryJson(const Job& job, const JobOutcome* outcome);

}  // namespace bqemu::server
