#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "bqemu/types/value.h"

namespace bqemu::testing {

using Row = std::vector<Value>;

// Unlike in SQL, NULL matches NULL and NaN matches NaN.
bool CellsMatch(const Value& a, const Value& b, double tolerance);

// A row of either side that has no match, or one of each that are most alike.
struct Mismatch {
  std::optional<size_t> expected;
  std::optional<size_t> actual;
};

std::vector<Mismatch> MatchInOrder(const std::vector<Row>& expected, const std::vector<Row>& actual,
                                   double tolerance);
std::vector<Mismatch> MatchInAnyOrder(const std::vector<Row>& expected,
                                      const std::vector<Row>& actual, double tolerance);

}  // namespace bqemu::testing
