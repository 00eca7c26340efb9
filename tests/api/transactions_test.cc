#include "bqemu/testing/gtest.h"

namespace bqemu::testing {
namespace {

TEST(Transaction, OfAScriptThatFailsIsRolledBackInASession) {
  Database database({.dataset = "d"});
  Session session(database);
  Unwrap(session.Run("CREATE TABLE t AS SELECT 1 AS n"));
  EXPECT_THAT(session.Run("BEGIN TRANSACTION; DELETE t WHERE TRUE; SELECT 1 / 0; COMMIT"),
              FailsWith("division by zero"));
  EXPECT_THAT(session.Run("FROM t"), HasRows("[{n: 1}]"));
  EXPECT_THAT(session.Run("BEGIN TRANSACTION; DELETE t WHERE TRUE"), Succeeds());
  EXPECT_THAT(session.Run("SELECT 1 / 0"), FailsWith("division by zero"));
  EXPECT_THAT(session.Run("ROLLBACK; FROM t"), HasRows("[{n: 1}]"));
}

TEST(Transaction, IsDatedByItsCommitForTimeTravel) {
  EXPECT_THAT(Database({.dataset = "d"}).Run(R"(
      DECLARE began TIMESTAMP;
      CREATE TABLE t AS SELECT 1 AS n;
      BEGIN TRANSACTION; SET began = CURRENT_TIMESTAMP(); DELETE t WHERE TRUE; COMMIT;
      SELECT * FROM t FOR SYSTEM_TIME AS OF began)"),
              HasRows("[{n: 1}]"));
}

TEST(TimeTravel, DoesNotMistakeOneColumnForAnother) {
  EXPECT_THAT(Database({.dataset = "d"}).Run(R"(
      DECLARE earlier TIMESTAMP;
      CREATE TABLE t AS SELECT 1 AS id, 500 AS amount;
      SET earlier = CURRENT_TIMESTAMP();
      CREATE OR REPLACE TABLE t AS SELECT amount, id FROM t;
      SELECT id FROM t FOR SYSTEM_TIME AS OF earlier)"),
              FailsWith("time travel across a change of columns"));
}

}  // namespace
}  // namespace bqemu::testing
