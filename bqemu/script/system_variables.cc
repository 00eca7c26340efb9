#include "bqemu/script/system_variables.h"

#include <algorithm>
#include <array>

#include "bqemu/base/text.h"

namespace bqemu {
namespace {

using enum TypeKind;
using Session = const SessionState&;
using Job = const JobState&;

Value InScript(Job job, Value value) { return job.is_script ? std::move(value) : Value(); }

struct SystemVariable {
  std::string_view name;
  TypeKind kind;
  Value (*read)(Session, Job);  // Any NULL stands for that of `kind`.
};

constexpr auto kVariables = std::to_array<SystemVariable>({
    {"time_zone", kString, [](Session s, Job) { return Value(s.zone_name); }},
    {"project_id", kString, [](Session s, Job) { return Value(s.defaults.project); }},
    {"dataset_id", kString,
     [](Session s, Job) {
       return s.defaults.dataset.dataset.empty() ? Value() : Value(s.defaults.dataset.dataset);
     }},
    {"dataset_project_id", kString,
     [](Session s, Job) { return Value(s.defaults.dataset.project); }},
    {"query_label", kString, [](Session s, Job) { return s.query_label; }},
    {"reservation", kString, [](Session s, Job) { return s.reservation; }},
    {"location", kString, [](Session s, Job) { return s.location; }},
    {"session_id", kString, [](Session s, Job) { return s.id() ? Value(*s.id()) : Value(); }},
    {"row_count", kInt64,
     [](Session, Job j) { return j.row_count ? Value(*j.row_count) : Value(); }},
    {"current_job_id", kString, [](Session, Job j) { return Value(j.ChildId(j.child_jobs)); }},
    {"last_job_id", kString,
     [](Session, Job j) {
       return j.child_jobs > 0 ? InScript(j, Value(j.ChildId(j.child_jobs - 1))) : Value();
     }},
    {"script.job_id", kString, [](Session, Job j) { return InScript(j, Value(j.id())); }},
    {"script.creation_time", kTimestamp,
     [](Session, Job j) { return InScript(j, Value(j.created)); }},
    {"script.bytes_processed", kInt64,
     [](Session, Job j) { return InScript(j, Value(j.totals.bytes_processed)); }},
    {"script.bytes_billed", kInt64,
     [](Session, Job j) { return InScript(j, Value(j.totals.bytes_billed)); }},
    {"script.num_child_jobs", kInt64,
     [](Session, Job j) { return InScript(j, Value(j.child_jobs)); }},
    // No slots are used, and local time would make results differ from run to run.
    {"script.slot_ms", kInt64, [](Session, Job j) { return InScript(j, Value(0)); }},
    {"error.message", kString,
     [](Session, Job j) {
       return j.handled_error != nullptr ? j.handled_error->message_value() : Value();
     }},
    {"error.statement_text", kString,
     [](Session, Job j) {
       return j.handled_error != nullptr ? Value(j.handled_error->statement_text()) : Value();
     }},
    {"error.formatted_stack_trace", kString,
     [](Session, Job j) {
       return j.handled_error != nullptr ? Value(j.handled_error->FormatStack()) : Value();
     }},
    {"error.stack_trace", kArray,
     [](Session, Job j) {
       return j.handled_error != nullptr ? j.handled_error->StackTrace() : Value();
     }},
});

Type TypeOf(const SystemVariable& variable) {
  return variable.kind == kArray ? ScriptError::StackTraceType() : variable.kind;
}

}  // namespace

std::string JobState::id() const {
  return given_id.empty() ? absl::StrFormat("job_%d", number) : std::string(given_id);
}

std::string JobState::ChildId(int64_t child) const {
  return is_script ? absl::StrFormat("script_%s_%d", id(), child) : id();
}

std::optional<VariableScope::Variable> FindSystemVariable(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kVariables, [&](const SystemVariable& each) { return EqualsIgnoreCase(each.name, name); });
  if (found == kVariables.end()) return std::nullopt;
  return VariableScope::Variable{{true, static_cast<uint32_t>(found - kVariables.begin())},
                                 TypeOf(*found)};
}

Value ReadSystemVariable(VariableSlot slot, const SessionState& session, const JobState& job) {
  const SystemVariable& variable = kVariables[slot.index];
  const Value value = variable.read(session, job);
  return value.is_null() ? Value::Null(TypeOf(variable)) : value;
}

void WriteSystemVariable(const std::string& name, const Value& value, SessionState& session) {
  const std::string lower = AsciiLower(name);
  const std::string text = value.is_null() ? "" : value.as_string();
  if (lower == "time_zone") {
    const std::optional<TimeZone> zone = TimeZone::Parse(text);
    if (!zone) Fail("Invalid time zone: %s", value.ToString());
    session.zone = *zone;
    session.zone_name = text;
  } else if (lower == "dataset_id") {
    session.defaults.dataset.dataset = text;
  } else if (lower == "dataset_project_id") {
    session.defaults.dataset.project = text.empty() ? session.defaults.project : text;
  } else if (lower == "query_label" || lower == "reservation" || lower == "location") {
    (lower == "query_label"   ? session.query_label
     : lower == "reservation" ? session.reservation
                              : session.location) = value;
  } else {
    if (!FindSystemVariable(name)) Fail("Unrecognized name: @@%s", name);
    Fail("System variable @@%s is read-only", name);
  }
}

}  // namespace bqemu
