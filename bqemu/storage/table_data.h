#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "bqemu/storage/chunk.h"

namespace bqemu {

struct Partition {
  PartitionKey key = kWholeTable;
  Timestamp modified;
  std::vector<ChunkPtr> chunks;

  size_t CountRows() const;
  int64_t LeafBytes(ColumnSlot slot, size_t leaf) const;
  int64_t LogicalBytes(const ColumnLayout& layout) const;
};

using PartitionPtr = std::shared_ptr<const Partition>;

// One version of a table's rows: its partitions, in key order and none empty.
//
// They are kept in shared pages, so that copying a version and changing a partition take about as
// long for thousands of partitions as for ten.
class TableData {
 public:
  size_t partition_count() const { return pages_.empty() ? 0 : pages_.back().end; }
  size_t row_count() const { return rows_; }

  const PartitionPtr& partition(size_t index) const;

  // The index of the first partition whose key is not below `key`.
  size_t LowerBound(PartitionKey key) const;

  // Null if there is none.
  const Partition* Find(PartitionKey key) const;

  // Adds or replaces a partition, or removes it if it has no chunks.
  void Put(Partition partition);

  int64_t LogicalBytes(const ColumnLayout& layout) const;

 private:
  struct Page {
    std::shared_ptr<const std::vector<PartitionPtr>> partitions;
    size_t end;  // The count of partitions up to and including these.
  };

  std::vector<Page> pages_;
  size_t rows_ = 0;
};

}  // namespace bqemu
