#pragma once

#include <cstddef>
#include <span>

#include "bqemu/base/thread_pool.h"
#include "bqemu/column/column.h"
#include "bqemu/column/compare.h"

namespace bqemu {

// The rows 0 to `size` in the order of `keys`; rows that tie keep their order. `threads` may be
// null.
Vector<RowIndex> SortRows(std::span<const Column> keys, std::span<const SortOrder> orders,
                          size_t size, ThreadPool* threads = nullptr);

// Sorts each run of `rows` by itself. `starts` has where each begins, and then their end.
void SortEachRun(std::span<const Column> keys, std::span<const SortOrder> orders, Rows starts,
                 std::span<RowIndex> rows, ThreadPool* threads = nullptr);

// The rows of `key` that `order` does not put after row 0 of `bound`. Both are scalars.
Vector<RowIndex> RowsNotAfter(const Column& key, SortOrder order, const Column& bound);

}  // namespace bqemu
