#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "bqemu/column/column.h"

namespace bqemu {

// Columns of equal length. There may be rows without any column.
struct Batch {
  size_t size = 0;
  std::vector<Column> columns;

  Batch Slice(size_t offset, size_t count) const;

  // The rows at `rows`, as dictionaries: no cell is copied until it is read.
  Batch Select(const Vector<RowIndex>& rows) const;

  // The same, copied now.
  Batch Gather(Rows rows) const;

  // With no column a dictionary.
  Batch Decoded() const;

  // Puts the columns of `right` after these.
  void Extend(Batch right);
};

// The batches, one after another, in columns of `types`.
Batch Concatenate(std::span<const Type> types, std::span<const Batch> batches);

// Rows of a query's result or a loaded file.
struct RowSet {
  std::vector<Field> schema;
  std::vector<Batch> batches;

  size_t CountRows() const;
};

}  // namespace bqemu
