#pragma once

#include <map>
#include <optional>
#include <vector>

#include "bqemu/storage/table_data.h"

namespace bqemu {

using ChunksByPartition = std::map<PartitionKey, std::vector<ChunkPtr>>;

// Turns batches of a table's rows into chunks of its partitions. One thread uses it.
class ChunkWriter {
 public:
  // Both must outlive the writer.
  ChunkWriter(const ColumnLayout& layout, const std::optional<PartitionSpec>& spec)
      : layout_(layout), spec_(spec) {}

  void Add(Batch batch);
  ChunksByPartition Finish();

 private:
  struct Pending {
    size_t rows = 0;
    std::vector<Batch> batches;
  };

  void AddTo(PartitionKey key, Batch batch);
  void SplitMixed();

  const ColumnLayout& layout_;
  const std::optional<PartitionSpec>& spec_;
  std::map<PartitionKey, Pending> pending_;
  Pending mixed_;  // Rows of several partitions wait until there are enough to be worth splitting.
  ChunksByPartition written_;
};

// Merges small neighbours. A row is copied only when its chunk grows by half or more, so a run of
// tiny appends costs O(n log n) in all.
void CoalesceChunks(const ColumnLayout& layout, std::vector<ChunkPtr>& chunks);

}  // namespace bqemu
