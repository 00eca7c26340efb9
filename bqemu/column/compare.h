#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bqemu/column/column.h"

// The order of ORDER BY and the sameness of GROUP BY. Unlike the comparison operators, these put
// NULL first and NaN next, and take each to be the same as itself.

namespace bqemu {

template <typename Cell>
int CompareCells(const Cell& a, const Cell& b) {
  if constexpr (std::is_same_v<Cell, double>) {
    if (std::isnan(a) || std::isnan(b)) return int{!std::isnan(a)} - int{!std::isnan(b)};
  }
  const auto order = a <=> b;
  return int{std::is_gt(order)} - int{std::is_lt(order)};
}

// Negative, zero or positive, for any type and encoding.
int CompareRows(const Column& a, size_t a_row, const Column& b, size_t b_row);

// Sets differs[i] where row i of `a` is not the same as row b_rows[i] of `b`. Skips kNoRow.
void MarkDifferent(const Column& a, const Column& b, Rows b_rows, uint8_t* differs);

struct SortOrder {
  bool descending = false;
  bool nulls_first = true;

  friend bool operator==(SortOrder, SortOrder) = default;
};

// Compares rows by several keys. The two sides may be different columns of the same types.
class RowComparator {
 public:
  RowComparator(std::span<const Type> types, std::span<const SortOrder> orders);

  int operator()(std::span<const Column> a, size_t a_row, std::span<const Column> b, size_t b_row,
                 size_t first_key = 0) const;

 private:
  struct Key {
    int (*compare)(const Column&, size_t, const Column&, size_t);
    SortOrder order;
  };
  std::vector<Key> keys_;
};

std::vector<Type> TypesOf(std::span<const Column> columns);

}  // namespace bqemu
