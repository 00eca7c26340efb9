#pragma once

#include <memory>
#include <string_view>

#include "bqemu/script/job.h"

// What the API does without a script.

namespace bqemu {

// Runs `body` as the one statement of a job, and commits what it changes.
Outcome RunOperation(const std::shared_ptr<DatabaseState>& database, const Cancellation* cancellation,
                     absl::FunctionRef<void(const StatementContext&, Outcome&)> body);

// Completes a name such as "shop.orders", which needs no backticks.
ObjectName QualifyTable(std::string_view path, const NameDefaults& defaults);

}  // namespace bqemu
