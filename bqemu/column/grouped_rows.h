#pragma once

#include <cstddef>
#include <cstdint>

#include <absl/functional/function_ref.h>

#include "bqemu/column/batch.h"

// Brings together the rows that have one number.

namespace bqemu {

// The rows of each group, listed group after group in their original order.
struct GroupedRows {
  Vector<RowIndex> rows;
  Vector<ArrayCell> groups;  // Where each group is in `rows`.
};

// Rows whose id is kNoRow are left out.
GroupedRows GroupRows(Rows ids, size_t groups);

// Splits `batch` by `keys`, an INT64 column without NULLs, and visits the rows of each key.
void ForEachKey(const Column& keys, const Batch& batch,
                absl::FunctionRef<void(int64_t, Batch)> visit);

}  // namespace bqemu
