#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "bqemu/column/batch.h"
#include "bqemu/storage/partition_spec.h"

namespace bqemu {

inline constexpr size_t kChunkRows = size_t{1} << 16;

// The scalar columns inside a type, through STRUCTs and ARRAYs. They are numbered depth first.
size_t CountLeaves(const Type& type);

// One column of a chunk, in memory of its own, with what a planner wants to know about it.
struct StoredColumn {
  Column values;
  absl::InlinedVector<int64_t, 1> leaf_bytes;         // Logical size, as BigQuery bills it.
  std::optional<std::pair<int64_t, int64_t>> bounds;  // No int64_t cell but NULL lies outside.

  int64_t LogicalBytes() const;

  static std::shared_ptr<const StoredColumn> Make(const Type& type, std::span<const Column> parts);

  // The same for a column that has cells of its own already, which need no second copy.
  static std::shared_ptr<const StoredColumn> Adopt(const Type& type, const Column& values);

  // Only the rows `kept`, which are all but those `removed`. A few are just skipped from now on.
  std::shared_ptr<const StoredColumn> Keep(const Vector<RowIndex>& kept, Rows removed) const;
};

// The slot and type of each column in a batch that is read from or written to a table.
struct ColumnLayout {
  std::vector<ColumnSlot> slots;
  std::vector<Type> types;
};

// Up to kChunkRows rows of one partition.
struct Chunk {
  size_t size = 0;
  std::vector<std::shared_ptr<const StoredColumn>> columns;  // By slot.

  static std::shared_ptr<const Chunk> Make(const ColumnLayout& layout,
                                           std::span<const Batch> batches);

  // Null for a column that was added to the table after the chunk was written.
  const StoredColumn* Find(ColumnSlot slot) const {
    return slot < columns.size() ? columns[slot].get() : nullptr;
  }
  void Set(ColumnSlot slot, std::shared_ptr<const StoredColumn> column);

  // Such a column reads as NULL, or as empty arrays.
  Column Read(ColumnSlot slot, const Type& type) const;
  Batch Read(const ColumnLayout& layout) const;
};

using ChunkPtr = std::shared_ptr<const Chunk>;

}  // namespace bqemu
