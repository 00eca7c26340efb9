#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "bqemu/base/text.h"
#include "bqemu/database.h"
#include "tests/queries/random_queries.h"

namespace bqemu {
namespace {

struct Variant {
  const char* name;
  Options options;
  bool is_partitioned = false;
};

std::vector<std::string> SortedRows(Database& database, const std::string& query) {
  const absl::StatusOr<Result> result = database.Run(query);
  if (!result.ok()) ADD_FAILURE() << result.status() << "\n" << query;
  std::vector<std::string> rows;
  for (size_t i = 0; result.ok() && i < result->row_count(); ++i)
    rows.push_back(Join(result->row(i), ", ", std::mem_fn(&Value::ToSql)));
  std::ranges::sort(rows);
  return rows;
}

// BQEMU_RANDOM_QUERIES sets their number, for a longer run.
TEST(RandomQueries, GiveTheSameRowsHoweverTheyRun) {
  constexpr int kQueriesOfOneSeed = 50;
  const char* wanted = std::getenv("BQEMU_RANDOM_QUERIES");
  const int seeds = (wanted != nullptr ? std::stoi(wanted) : 1000) / kQueriesOfOneSeed;
  const std::vector<Variant> variants{
      {"without the optimizer", {.dataset = "d", .threads = 1, .internals = {.optimizes = false}}},
      {"as usual", {.dataset = "d", .threads = 1}},
      {"partitioned", {.dataset = "d", .threads = 1}, true},
      {"in small batches on two threads",
       {.dataset = "d", .threads = 2, .internals = {.batch_rows = 3, .piece_rows = 5}},
       true}};
  size_t rows_seen = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    RandomQueries random(seed);
    std::vector<Database> databases;
    databases.reserve(variants.size());
    for (const Variant& variant : variants) databases.emplace_back(variant.options);
    for (const std::string table : {"p", "q", "r"}) {
      const std::string fill = "; INSERT " + table + " VALUES " + random.Rows();
      for (size_t i = 0; i < variants.size(); ++i)
        Unwrap(databases[i].Run("CREATE TABLE " + table +
                                " (a INT64, b INT64, s STRING, day DATE)" +
                                (variants[i].is_partitioned ? " PARTITION BY day" : "") + fill));
    }
    for (int n = 0; n < kQueriesOfOneSeed; ++n) {
      const std::string query = random.Query(1 + n % 2);
      const std::vector<std::string> rows = SortedRows(databases[0], query);
      rows_seen += rows.size();
      for (size_t i = 1; i < variants.size(); ++i)
        ASSERT_EQ(SortedRows(databases[i], query), rows)
            << variants[i].name << ", seed " << seed << ":\n"
            << query;
    }
  }
  EXPECT_GT(rows_seen, seeds * kQueriesOfOneSeed);
}

}  // namespace
}  // namespace bqemu
