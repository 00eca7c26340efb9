#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "bqemu/column/compare.h"
#include "bqemu/functions/accumulator.h"
#include "bqemu/functions/function.h"

namespace bqemu {

// The clauses inside an aggregate's parentheses, in the order that they apply.
//
// An accumulator with modifiers takes further inputs after the function's own arguments: one key
// for HAVING, one for DISTINCT and one for each of `order`, as far as they are there.
struct AggregateModifiers {
  std::optional<bool> having_max;
  bool ignore_nulls = false;  // Of the first argument.
  bool distinct = false;
  std::vector<SortOrder> order;
  std::optional<size_t> limit;

  size_t CountKeys() const { return (having_max ? 1 : 0) + (distinct ? 1 : 0) + order.size(); }
  friend bool operator==(const AggregateModifiers&, const AggregateModifiers&) = default;
};

// What the executor knows of the rows that an accumulator will get.
struct InputHints {
  size_t rows = 0;
  bool disjoint = false;  // No accumulator that it is merged with sees the same DISTINCT key.
};

std::unique_ptr<Accumulator> MakeAccumulator(const Overload& overload, std::span<const Type> inputs,
                                             const AggregateModifiers& modifiers, InputHints hints);

}  // namespace bqemu
