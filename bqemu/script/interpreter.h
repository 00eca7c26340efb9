#pragma once

#include <string>

#include "bqemu/script/job.h"

namespace bqemu {

// Parses, checks and runs a script. What it throws is a ScriptError, unless nothing had run yet.
Outcome RunScript(SessionState& session, std::string text, const JobOptions& options);

}  // namespace bqemu
