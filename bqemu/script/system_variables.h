#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bqemu/script/script_error.h"
#include "bqemu/script/session_state.h"

namespace bqemu {

// What the system variables show of a running job.
struct JobState {
  uint64_t number = 0;
  std::string_view given_id;  // May be empty.
  bool is_script = false;
  Timestamp created;
  Statistics totals;
  int64_t child_jobs = 0;
  std::optional<int64_t> row_count;
  const ScriptError* handled_error = nullptr;

  std::string id() const;
  std::string ChildId(int64_t child) const;  // The job's own, unless it is a script.
};

std::optional<VariableScope::Variable> FindSystemVariable(std::string_view name);
Value ReadSystemVariable(VariableSlot slot, const SessionState& session, const JobState& job);

// `value` is a STRING. Fails for a variable that is read-only.
void WriteSystemVariable(const std::string& name, const Value& value, SessionState& session);

}  // namespace bqemu
