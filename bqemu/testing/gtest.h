#pragma once

#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "bqemu/database.h"
#include "bqemu/testing/row_diff.h"
#include "bqemu/testing/test_file.h"

// A fixture and matchers for GoogleTest. Rows are YAML or JSON, such as "[{id: 1, name: a}]".

namespace bqemu {

inline void PrintTo(const Result& result, std::ostream* out) {
  *out << "a result of " << result.row_count() << " rows";
}

}  // namespace bqemu

namespace bqemu::testing {

// Gives each test a database of its own, with the default dataset `test`, and a fixed clock and
// seed.
class DatabaseTest : public ::testing::Test {
 protected:
  DatabaseTest() : DatabaseTest(Database(RepeatableOptions({.dataset = "test"}))) {}

  // For one that is set up already, such as a fork.
  explicit DatabaseTest(Database database) : database_(std::move(database)) {}

  Database& database() { return database_; }

  absl::StatusOr<Result> Sql(std::string_view script, const QueryOptions& options = {}) {
    return database_.Run(script, options);
  }

  // Appends rows to a table, which is created from them if there is none.
  absl::StatusOr<Result> Given(std::string_view table, std::string_view rows) {
    return database_.loader().LoadText(table, "rows.yaml", rows);
  }

  absl::StatusOr<Result> Table(std::string_view name) {
    const absl::StatusOr<ObjectName> table = database_.metadata().Qualify(name);
    return table.ok() ? ReadAllRows(database_, *table) : table.status();
  }

 private:
  Database database_;
};

// These match an absl::StatusOr<Result>.

MATCHER(Succeeds, negation ? "fails" : "succeeds") {
  if (!arg.ok())
    *result_listener << "which failed: " << arg.status().message() << '\n'
                     << DetailsOf(arg.status()).notes;
  return arg.ok();
}

MATCHER_P(FailsWith, regex,
          std::string(negation ? "does not fail" : "fails") + " with " +
              ::testing::PrintToString(regex)) {
  *result_listener << (arg.ok() ? "which succeeded"
                                : "which failed: " + std::string(arg.status().message()));
  return !arg.ok() &&
         ::testing::Value(std::string(arg.status().message()), ::testing::ContainsRegex(regex));
}

MATCHER_P2(HasRowsAs, rows, how,
           std::string(negation ? "does not have" : "has") + " the rows " + rows) {
  if (!::testing::ExplainMatchResult(Succeeds(), arg, result_listener)) return false;
  const absl::StatusOr<std::string> diff = DiffRows(*arg, {"rows.yaml", rows}, how);
  // Even a negated match must not pass because its rows are mistyped.
  if (!diff.ok()) ADD_FAILURE() << diff.status().message();
  if (diff.ok() && !diff->empty()) *result_listener << '\n' << *diff;
  return diff.ok() && diff->empty();
}

inline auto HasRows(std::string rows, RowComparison how = {}) {
  return HasRowsAs(std::move(rows), std::move(how));
}

}  // namespace bqemu::testing
