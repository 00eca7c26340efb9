#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "bqemu/database.h"

// Plausible rows for a table. They are the result of one query, which BigQuery can run too.

namespace bqemu {

struct MockOptions {
  std::string table;  // Such as "shop.orders". It must exist.
  int64_t rows = 0;
  uint64_t seed = 0;

  // YAML, as docs/mock.md has it, and for messages where it is from.
  std::string rules;
  std::string rules_file = "rules";
  size_t rules_line = 1;

  // A file of sample rows, whose profile gives rules to the columns that have none.
  std::string like;
  ReadOptions like_options;
};

absl::StatusOr<std::string> MockSql(Database& database, const MockOptions& options);

// Appends the rows to the table.
absl::Status InsertMockRows(Database& database, const MockOptions& options);

// Gives the same rows a block at a time, at least once, and holds no more than that.
absl::Status StreamMockRows(Database& database, const MockOptions& options,
                            const std::function<void(const Result&)>& consume);

// The rules that `like` gives, as YAML.
absl::StatusOr<std::string> DeriveMockRules(Database& database, const MockOptions& options);

}  // namespace bqemu
