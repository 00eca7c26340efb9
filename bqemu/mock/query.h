#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bqemu/database.h"
#include "bqemu/mock/rules.h"

namespace bqemu::mock {

// The query that makes a table's rows. Each is a function of the seed and its number.
class Query {
 public:
  static constexpr int64_t kMostRows = 1'000'000'000'000;

  // `parents_elsewhere` if it is to run where the foreign keys' tables may have rows they lack
  // here.
  Query(Database& database, const TableInfo& table, const Rules& rules, int64_t rows, uint64_t seed,
        bool parents_elsewhere);

  // For `count` rows from number `first`.
  std::string Sql(int64_t first, int64_t count) const;

  int64_t largest_parent() const { return largest_parent_; }

 private:
  friend class Planner;

  int64_t rows_;
  int64_t distinct_rows_;
  uint64_t seed_;
  int64_t largest_parent_ = 0;
  std::vector<std::string> columns_;
  std::vector<std::string> parents_;  // Common table expressions.
  std::vector<std::string> drawn_;    // "value AS name".
  std::string joins_;
  std::vector<std::string> derived_;  // The same, each from those before it.
};

}  // namespace bqemu::mock
