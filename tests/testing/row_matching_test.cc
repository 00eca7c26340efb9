#include "bqemu/testing/row_matching.h"

#include <algorithm>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

namespace bqemu::testing {
namespace {

bool SomeOrderMatches(const std::vector<Row>& expected, const std::vector<Row>& actual,
                      double tolerance) {
  std::vector<size_t> order(actual.size());
  std::ranges::iota(order, 0);
  do {
    std::vector<Row> permuted;
    for (const size_t index : order) permuted.push_back(actual[index]);
    if (MatchInOrder(expected, permuted, tolerance).empty()) return true;
  } while (std::ranges::next_permutation(order).found);
  return false;
}

TEST(RowMatchingTest, FindsAMatchingWheneverThereIsOne) {
  std::mt19937 random(1);
  const auto draw = [&] {
    std::vector<Row> rows(4);
    for (Row& row : rows)
      row = {Value(static_cast<double>(random() % 4)), Value(static_cast<double>(random() % 4))};
    return rows;
  };
  int matched = 0;
  for (int turn = 0; turn < 2000; ++turn) {
    const std::vector<Row> expected = draw();
    const std::vector<Row> actual = draw();
    const bool matches = SomeOrderMatches(expected, actual, 1);
    ASSERT_EQ(MatchInAnyOrder(expected, actual, 1).empty(), matches) << turn;
    matched += matches ? 1 : 0;
  }
  EXPECT_GT(matched, 100);
}

}  // namespace
}  // namespace bqemu::testing
