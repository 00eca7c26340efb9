#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "bqemu/catalog/change_log.h"
#include "bqemu/statements/context.h"
#include "bqemu/storage/chunk_writer.h"

namespace bqemu {

// The next version of a table, in the making. It shares every chunk that it does not change.
class TableEdit {
 public:
  TableEdit(TablePtr table, const StatementContext& context);

  const Table& table() const { return *table_; }
  const ColumnLayout& layout() const { return layout_; }

  // Checks new rows and cuts them into chunks. Each thread has its own.
  class Inserter {
   public:
    explicit Inserter(const TableEdit& edit)
        : edit_(edit), writer_(edit.layout_, edit.table_->definition->partitioning) {}

    // The batch starts with the table's columns.
    void Add(Batch batch);
    ChunksByPartition Finish() { return writer_.Finish(); }

   private:
    const TableEdit& edit_;
    ChunkWriter writer_;
  };

  // These return how many rows they add or remove. Partitions and chunks are named by index.
  int64_t Insert(const Scheduler& scheduler, Stream rows);
  int64_t Append(std::span<ChunksByPartition> pieces,
                 RowChange::Kind why = RowChange::Kind::kInsert);
  int64_t DropPartition(size_t partition);

  // A null chunk removes it.
  void Replace(size_t partition, size_t chunk, ChunkPtr replacement);

  // Notes a change for APPENDS and CHANGES. Append and DropPartition note their own.
  void Log(RowChange change);
  bool logs_all_changes() const { return logs_all_changes_; }

  // Puts the new version into the workspace, after `predecessor` if there is one.
  void Commit(const TablePtr& predecessor);
  void Commit() { Commit(table_); }

 private:
  std::vector<ChunkPtr>& ChunksOf(PartitionKey key);

  TablePtr table_;
  const StatementContext& context_;
  ColumnLayout layout_;
  ChunksByPartition changed_;
  int64_t replaced_bytes_ = 0;
  bool logs_all_changes_;
  std::vector<RowChange> log_;
};

// Replaces the values of one column, a chunk at a time.
void ConvertRows(TableData& data, ColumnSlot slot,
                 absl::FunctionRef<Column(const Column&)> convert);

// Replaces a table's definition. `data` is its rows, in the new definition's types.
void Redefine(const TablePtr& table, TableDefinition definition, TableData data,
              const StatementContext& context);

}  // namespace bqemu
