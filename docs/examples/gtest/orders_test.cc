#include "bqemu/testing/gtest.h"

using bqemu::testing::FailsWith;
using bqemu::testing::HasRows;
using bqemu::testing::Succeeds;

using OrdersTest = bqemu::testing::DatabaseTest;

TEST_F(OrdersTest, DeletesCancelledOrders) {
  ASSERT_THAT(Given("orders", "[{id: 1, status: paid}, {id: 2, status: cancelled}]"), Succeeds());
  ASSERT_THAT(Sql("DELETE orders WHERE status = 'cancelled'"), Succeeds());
  EXPECT_THAT(Table("orders"), HasRows("[{id: 1}]"));
}

TEST_F(OrdersTest, NeedsTheTable) { EXPECT_THAT(Sql("FROM orders"), FailsWith("Not found")); }
