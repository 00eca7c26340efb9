#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "bqemu/testing/gtest.h"

namespace bqemu::testing {
namespace {

constexpr int kTurns = 25;

// Money moves between accounts, so whatever the interleaving, every reader must see the same total.
TEST(Concurrency, SessionsForksAndLoadsShareADatabase) {
  Database database(
      {.dataset = "d", .threads = 3, .internals = {.batch_rows = 4, .piece_rows = 8}});
  Unwrap(database.Run(R"(
      CREATE TABLE accounts PARTITION BY day AS
      SELECT id, DATE '2024-06-15' + MOD(id, 3) AS day, 100 AS balance FROM UNNEST(GENERATE_ARRAY(0, 59)) AS id;
      CREATE TABLE log (id INT64);
      CREATE VIEW total AS
      SELECT SUM((SELECT MAX(balance) FROM d.accounts WHERE id = a.id)) AS n
      FROM (SELECT DISTINCT id FROM d.accounts WHERE REGEXP_CONTAINS(CAST(day AS STRING), '4|5')) AS a)"));

  const auto transfer = [&](int turn) {
    Session session(database);
    const QueryOptions options{.parameters = {{"id", Value(int64_t{turn})}}};
    EXPECT_THAT(
        session.Run("BEGIN TRANSACTION; UPDATE accounts SET balance = balance - 7 WHERE id = @id",
                    options),
        Succeeds());
    EXPECT_THAT(session.Run("UPDATE accounts SET balance = balance + 7 WHERE id = @id + 1; COMMIT",
                            options),
                ::testing::AnyOf(Succeeds(), FailsWith("concurrent update")));
  };
  const auto read = [&](int /*turn*/) {
    EXPECT_THAT(database.Run("FROM total"), HasRows("[{n: 6000}]"));
  };
  const auto fork = [&](int /*turn*/) {
    EXPECT_THAT(
        database.Fork().Run("UPDATE accounts SET balance = balance + 1 WHERE TRUE; FROM total"),
        HasRows("[{n: 6060}]"));
  };
  const auto load = [&](int /*turn*/) {
    EXPECT_THAT(database.loader().LoadText("log", "a.csv", "id\n1\n"), Succeeds());
  };
  const auto define = [&](int /*turn*/) {
    EXPECT_THAT(
        database.Run(
            "CREATE OR REPLACE TABLE copy CLONE accounts; FROM INFORMATION_SCHEMA.PARTITIONS"),
        Succeeds());
  };
  const auto cancel = [&](int /*turn*/) {
    Cancellation cancellation;
    const std::jthread other([&] { cancellation.Request(); });
    EXPECT_THAT(database.Run("LOOP SELECT n FROM total; END LOOP", {.cancellation = &cancellation}),
                FailsWith("cancelled"));
  };
  {
    const std::vector<std::function<void(int)>> roles{transfer, transfer, read,   fork,
                                                      load,     load,     define, cancel};
    std::vector<std::jthread> threads;
    threads.reserve(roles.size());
    for (const auto& role : roles) {
      threads.emplace_back([&] {
        for (int turn = 0; turn < kTurns; ++turn) role(turn);
      });
    }
  }
  read(0);
  EXPECT_EQ(Unwrap(database.Run("FROM log")).row_count(), 2 * kTurns);
}

// The inserts go on until the UPDATE has ended.
TEST(Concurrency, QuickWritersDoNotStarveASlowOne) {
  Database database({.dataset = "d", .threads = 1, .timeout = std::chrono::seconds(60)});
  Unwrap(database.Run(
      "CREATE TABLE t AS SELECT n, b'' AS h FROM UNNEST(GENERATE_ARRAY(1, 50000)) AS n"));
  int64_t inserted = 0;
  {
    const std::jthread inserter([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++inserted) Unwrap(database.Run("INSERT t (n) VALUES (0)"));
    });
    EXPECT_THAT(database.Run("UPDATE t SET h = SHA256(CAST(n AS STRING)) WHERE n > 0"), Succeeds());
  }
  EXPECT_EQ(Unwrap(database.Run("FROM t |> WHERE h IS NULL")).row_count(), inserted);
  EXPECT_EQ(Unwrap(database.Run("FROM t |> WHERE LENGTH(h) = 32")).row_count(), 50'000);
}

}  // namespace
}  // namespace bqemu::testing
