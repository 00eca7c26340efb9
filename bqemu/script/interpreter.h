#pragma once

#include <string>

#include "bqemu/script/job.h"

namespace bqemu {

// Checks and runs a script. What it throws is a ScriptError, unless nothing had run yet.
Outcome RunScript(SessionState& session, ScriptPtr script, const JobOptions& options);

}  // namespace bqemu
