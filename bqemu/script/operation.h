#pragma once

#include <memory>
#include <string_view>

#include "bqemu/script/job.h"

// What the API does without a script.

namespace bqemu {

// Calls `body` with `session`, or if that is null with one of its own, brought up to date.
template <typename Body>
auto InSession(const std::shared_ptr<DatabaseState>& database, SessionState* session, Body body) {
  std::optional<SessionState> own;
  if (session == nullptr) session = &own.emplace(database, std::nullopt);
  session->Refresh(session->ReadClock());
  return body(*session);
}

// Runs `body` as the one statement of a job.
Outcome RunOperation(SessionState& session, const Cancellation* cancellation,
                     absl::FunctionRef<void(const StatementContext&, Outcome&)> body);

// Completes a name such as "shop.orders", which needs no backticks.
ObjectName QualifyTable(std::string_view path, SessionState& session);

}  // namespace bqemu
