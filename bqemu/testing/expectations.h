#pragma once

#include <optional>
#include <string>

#include "bqemu/testing/test_case.h"

namespace bqemu::testing {

// What running a test's scripts gave.
struct Observed {
  Database& database;
  std::optional<Session> session;  // Of the last script, if NeedsSession.
  std::optional<Result> result;
  absl::Status error;
  std::string described_error;
  Statistics totals;
};

// Whether it is about variables or temporary tables. It may be null.
bool NeedsSession(const Document* expect);

// Adds to `outcome` each way in which it is not as `expect` says, which may be null.
void CheckExpectations(const Document* expect, Observed& observed, const TestSettings& settings,
                       bool may_update, TestOutcome& outcome);

}  // namespace bqemu::testing
