#include "bqemu/database.h"

#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace bqemu {
namespace {

using testing::HasSubstr;

template <typename Runner>
int64_t Number(Runner& runner, std::string_view sql, const QueryOptions& options = {}) {
  return runner.Run(sql, options).value().at(0, 0).as_int64();
}

std::string Repeat(std::string_view text, int count) {
  std::string repeated;
  while (count-- > 0) repeated += text;
  return repeated;
}

class DatabaseTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(database_.Run("CREATE TABLE t AS SELECT 1 AS v").ok()); }

  Database database_{{.dataset = "d"}};
};

TEST_F(DatabaseTest, AForkIsIndependent) {
  Database fork = database_.Fork();
  EXPECT_EQ(Number(fork, "INSERT t VALUES (2); SELECT SUM(v) FROM t"), 3);
  EXPECT_EQ(Number(database_, "INSERT t VALUES (5); SELECT SUM(v) FROM t"), 6);
}

TEST_F(DatabaseTest, ASessionKeepsItsStateToItself) {
  Session session(database_);
  ASSERT_TRUE(session.Run("DECLARE x INT64 DEFAULT 40; CREATE TEMP TABLE s AS SELECT 1 AS w").ok());
  ASSERT_TRUE(session.Run("BEGIN TRANSACTION; UPDATE t SET v = 2 WHERE TRUE").ok());
  EXPECT_EQ(Number(session, "SELECT x + v + w FROM t, s"), 43);
  EXPECT_EQ(Number(database_, "SELECT v FROM t"), 1);
  ASSERT_TRUE(session.Run("COMMIT").ok());
  EXPECT_EQ(Number(database_, "SELECT v FROM t"), 2);
}

TEST_F(DatabaseTest, ConcurrentUpdatesAreNotLost) {
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 100; ++i)
          EXPECT_TRUE(database_.Run("UPDATE t SET v = v + 1 WHERE TRUE").ok());
      });
    }
  }
  EXPECT_EQ(Number(database_, "SELECT v FROM t"), 401);
}

TEST_F(DatabaseTest, TimeTravel) {
  const Value then = database_.Run("SELECT CURRENT_TIMESTAMP()")->at(0, 0);
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  ASSERT_TRUE(database_.Run("UPDATE t SET v = 9 WHERE TRUE").ok());
  EXPECT_EQ(Number(database_, "SELECT v FROM t FOR SYSTEM_TIME AS OF @past",
                   {.parameters = {{"past", then}}}),
            1);
}

TEST_F(DatabaseTest, Parameters) {
  const Value list = ParseValue("ARRAY<STRUCT<a INT64>>", R"([{"a": 3}, {"a": 4}])").value();
  EXPECT_EQ(Number(database_, "SELECT SUM(a) * ? FROM UNNEST(?)",
                   {.parameters = {{"", Value(2)}, {"", list}}}),
            14);
}

TEST_F(DatabaseTest, ADryRunCostsAndChangesNothing) {
  EXPECT_EQ(database_.Run("UPDATE t SET v = 0 WHERE v > 0", {.dry_run = true})
                ->statistics()
                .bytes_processed,
            8);
  EXPECT_EQ(Number(database_, "SELECT v FROM t"), 1);
}

TEST_F(DatabaseTest, ALimitOnBytesBilled) {
  const absl::Status status =
      database_.Run("SELECT v FROM t", {.maximum_bytes_billed = 1000}).status();
  EXPECT_THAT(std::string(status.message()), HasSubstr("exceeded limit for bytes billed"));
}

TEST_F(DatabaseTest, AnEndlessScriptCanBeCancelled) {
  Cancellation cancellation;
  const std::jthread other([&] { cancellation.Request(); });
  const absl::Status status = database_
                                  .Run("LOOP BEGIN EXCEPTION WHEN ERROR THEN END; END LOOP",
                                       {.cancellation = &cancellation})
                                  .status();
  EXPECT_EQ(DetailsOf(status).reason, Reason::kStopped);
}

TEST_F(DatabaseTest, AnErrorHasAPlaceAndAReason) {
  const ErrorDetails details = DetailsOf(database_.Run("SELECT 1;\nSELECT  nope").status());
  EXPECT_EQ(details.reason, Reason::kInvalidQuery);
  EXPECT_EQ(details.position.line, 2);
  EXPECT_EQ(details.position.column, 9);
}

TEST_F(DatabaseTest, AResultOutlivesItsDatabase) {
  const Result result = Database()
                            .Run(
                                "SELECT CONCAT('a long row ', n) FROM UNNEST(GENERATE_ARRAY(1, "
                                "99999)) AS n ORDER BY n")
                            .value();
  EXPECT_EQ(result.at(99998, 0).as_string(), "a long row 99999");
}

TEST_F(DatabaseTest, DeepNestingIsRefused) {
  for (const std::string& sql :
       {"SELECT " + Repeat("(", 100'000) + "1" + Repeat(")", 100'000),
        "SELECT 1" + Repeat(" + 1", 100'000),
        Repeat("SELECT * FROM (", 20'000) + "SELECT 1" + Repeat(")", 20'000)}) {
    EXPECT_EQ(DetailsOf(database_.Run(sql).status()).reason, Reason::kResourcesExceeded);
  }
}

TEST(Database, TheSeedFixesResultsOnAnyNumberOfThreads) {
  const auto draw = [](uint64_t seed, size_t threads) {
    Database database({.seed = seed, .threads = threads});
    return Number(
        database,
        "SELECT SUM(n * CAST(RAND() * 100 AS INT64)) FROM UNNEST(GENERATE_ARRAY(1, 300000)) AS n");
  };
  EXPECT_EQ(draw(5, 1), draw(5, 4));
  EXPECT_NE(draw(5, 1), draw(6, 1));
}

TEST(Database, SortsManyRows) {
  Database database({.seed = 3});
  const Result result = database
                            .Run(R"(
      SELECT REPEAT('ab', CAST(RAND() * 9 AS INT64)) || CAST(RAND() * 50 AS INT64), RAND() - 0.5
      FROM UNNEST(GENERATE_ARRAY(1, 150000)) ORDER BY 1, 2 DESC)")
                            .value();
  std::vector<std::pair<std::string, double>> rows;
  for (const std::vector<Value>& row : result.rows())
    rows.emplace_back(row[0].as_string(), -row[1].as_float64());
  EXPECT_EQ(rows.size(), 150'000);
  EXPECT_TRUE(std::ranges::is_sorted(rows));
}

}  // namespace
}  // namespace bqemu
