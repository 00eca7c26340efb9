#include <algorithm>
#include <chrono>
#include <sstream>
#include <string>

#include "bqemu/formats/row_writers.h"
#include "bqemu/testing/gtest.h"

namespace bqemu::testing {
namespace {

Value Fingerprint(Database& database) {
  return Unwrap(database.Run(
                    "SELECT FORMAT('%t', (COUNT(*), BIT_XOR(FARM_FINGERPRINT(TO_JSON_STRING(t))))) "
                    "FROM (FROM t |> UNION ALL (FROM u)) AS t"))
      .at(0, 0);
}

TEST(LimitsTest, ALimitStopsTheStatementAndLeavesTheDatabaseUsable) {
  Database database(
      {.dataset = "d", .memory_limit = size_t{16} << 20, .timeout = std::chrono::seconds(20)});
  Unwrap(database.Run("CREATE TABLE t AS SELECT * FROM UNNEST(GENERATE_ARRAY(1, 5000)) AS n"));
  EXPECT_THAT(database.Run("INSERT t SELECT a.n + b.n FROM t AS a, t AS b"),
              FailsWith("memory limit of 16.0 MiB"));
  EXPECT_THAT(database.Run("LOOP END LOOP", {.timeout = std::chrono::milliseconds(5)}),
              FailsWith("timed out"));
  EXPECT_THAT(database.Run("SELECT COUNT(*) AS n FROM t"), HasRows("[{n: 5000}]"));
}

// The limit rises by less than any block, so each allocation that raises the peak fails in turn.
TEST(MemoryLimit, AChangeThatRunsOutLeavesEveryTableWhole) {
  constexpr size_t kStep = 8 << 10;
  Database template_database({.dataset = "d", .threads = 1});
  Unwrap(template_database.Run(R"(
      CREATE TABLE t PARTITION BY day AS
      SELECT DATE '2024-06-14' + MOD(n, 2) AS day, n, CONCAT('a text that is long ', n) AS s FROM UNNEST(GENERATE_ARRAY(1, 4000)) AS n;
      CREATE TABLE u AS SELECT day, 2 * n AS n, s FROM t)"));
  const Value before = Fingerprint(template_database);
  for (const char* change : {
           "INSERT t SELECT * FROM u",
           "UPDATE t SET s = UPPER(s), day = day + 1 WHERE TRUE",
           "DELETE t WHERE n IN (SELECT n FROM u)",
           R"(MERGE t USING u ON t.n = u.n WHEN MATCHED THEN UPDATE SET s = u.s
              WHEN NOT MATCHED THEN INSERT ROW)",
           "CREATE OR REPLACE TABLE t PARTITION BY day AS SELECT DISTINCT * FROM u",
           "BEGIN TRANSACTION; INSERT u SELECT * FROM t; INSERT t SELECT * FROM u; COMMIT",
       }) {
    Database unlimited = template_database.Fork();
    ASSERT_THAT(unlimited.Run(change), Succeeds());
    size_t failures = 0;
    for (bool done = false; !done; ++failures) {
      Database limited({.dataset = "d", .threads = 1, .memory_limit = (failures + 1) * kStep});
      limited.Restore(template_database);
      const absl::StatusOr<Result> result = limited.Run(change);
      done = result.ok();
      ASSERT_THAT(result, ::testing::AnyOf(Succeeds(), FailsWith("memory limit")));
      Database inspected = template_database.Fork();
      inspected.Restore(limited);
      ASSERT_EQ(Fingerprint(inspected), done ? Fingerprint(unlimited) : before) << change;
    }
    EXPECT_GT(failures, 2) << change;
  }
}

TEST(MemoryLimit, CountsSmallBlocksAndTheStateOfAggregates) {
  Database database({.dataset = "d", .memory_limit = size_t{8} << 20});
  Unwrap(database.Run("CREATE TABLE t AS SELECT * FROM UNNEST(GENERATE_ARRAY(1, 2000)) AS n"));
  const size_t at_rest = database.memory_bytes();
  for (const char* query : {
           "SELECT a.n, b.n AS m, a.n + b.n AS sum FROM t AS a, t AS b WHERE MOD(a.n + b.n, 5) = 0",
           "SELECT APPROX_COUNT_DISTINCT(b.n) FROM t AS a, t AS b GROUP BY a.n",
       }) {
    EXPECT_THAT(database.Run(query), FailsWith("memory limit")) << query;
    EXPECT_EQ(database.memory_bytes(), at_rest) << query;
  }
}

TEST(MemoryLimit, IsEnoughForFewRowsThatSeemMany) {
  Database database({.dataset = "d", .memory_limit = size_t{48} << 20});
  Unwrap(database.Run(R"(
      CREATE TABLE t AS SELECT x, x * 5000 AS id FROM UNNEST(GENERATE_ARRAY(1, 20000)) AS x;
      CREATE TABLE skewed AS SELECT -1 AS x FROM t LIMIT 2000)"));
  for (const char* query : {
           "SELECT COUNT(DISTINCT id) AS n FROM t, UNNEST([x]) AS y LEFT JOIN skewed USING (x)",
           R"(SELECT COUNT(ids[SAFE_ORDINAL(r)]) AS n
              FROM (SELECT ids, RANK() OVER (ORDER BY x) AS r FROM t, (SELECT ARRAY_AGG(x) AS ids FROM t)))",
           R"(SELECT COUNT(s.ids[SAFE_ORDINAL(r)]) AS n FROM (
              SELECT s, RANK() OVER (ORDER BY x) AS r FROM t, (SELECT STRUCT(ARRAY_AGG(x) AS ids) AS s FROM t)))",
       }) {
    EXPECT_THAT(database.Run(query), HasRows("[{n: 20000}]")) << query;
  }
}

// The function is called once, and would take hours.
TEST(Timeout, StopsOneLongCall) {
  Database database({.timeout = std::chrono::milliseconds(200)});
  for (const char* heavy :
       {"TRIM(s, CONCAT(REPEAT('è', 500000), 'é'))", "EDIT_DISTANCE(s, UPPER(s))"}) {
    EXPECT_THAT(
        database.Run(std::string("SELECT ") + heavy + " FROM (SELECT REPEAT('é', 500000) AS s)"),
        FailsWith("timed out"));
  }
}

// Nothing follows the call that could notice the deadline in its place.
TEST(Timeout, StopsWorkOnOneLongText) {
  Database database({.dataset = "d"});
  Unwrap(database.Run(R"(CREATE TABLE t AS
      SELECT COLLATE(STRING_AGG(REPEAT('ǆΐ㌀', 100000), ''), 'und:ci') AS s FROM UNNEST(GENERATE_ARRAY(1, 40)))"));
  for (const char* heavy :
       {"STRPOS(s, 'z')", "s = 'z'", "LENGTH(UPPER(s))", "LENGTH(NORMALIZE(s, NFKC))"}) {
    EXPECT_THAT(database.Run(std::string("SELECT ") + heavy + " FROM t",
                             {.timeout = std::chrono::milliseconds(20)}),
                FailsWith("timed out"));
  }
}

TEST(Cancellation, ReachesNeitherACallbackNorTheNextJob) {
  Database database;
  Cancellation cancellation;
  size_t rows = 0;
  const auto read = [&](const Result& result) {
    cancellation.Request();
    std::ostringstream out;
    WriteCsv(out, *result.row_set());
    rows = std::ranges::count(out.view(), '\n') - 1;
  };
  EXPECT_THAT(database.Run("FROM UNNEST(GENERATE_ARRAY(1, 100000))",
                           {.cancellation = &cancellation, .on_statement = read}),
              Succeeds());
  EXPECT_EQ(rows, 100'000);
  EXPECT_THAT(database.Run("FROM UNNEST(GENERATE_ARRAY(1, 100000)) AS n |> ORDER BY -n"),
              Succeeds());
}

TEST(Timeout, StopsAFunctionThatWorksOnLongValues) {
  Database database({.timeout = std::chrono::milliseconds(20)});
  for (const char* heavy : {"REGEXP_REPLACE(s, 'a|b', 'cc')", "EDIT_DISTANCE(s, REVERSE(s))",
                            "SHA512(s)", "NORMALIZE_AND_CASEFOLD(s)"}) {
    EXPECT_EQ(DetailsOf(database
                            .Run(std::string("SELECT COUNT(DISTINCT ") + heavy +
                                 ") FROM (SELECT CONCAT(n, REPEAT('abé', 200000)) AS s FROM "
                                 "UNNEST(GENERATE_ARRAY(1, 1000)) AS n)")
                            .status())
                  .reason,
              Reason::kTimeout)
        << heavy;
  }
}

}  // namespace
}  // namespace bqemu::testing
