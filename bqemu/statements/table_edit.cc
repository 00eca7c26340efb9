#include "bqemu/statements/table_edit.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/statements/written_values.h"

namespace bqemu {
namespace {

// _PARTITIONTIME is the start of a partition: the given one, or else the current one.
Column ResolvePartitionTimes(const Column& given, const PartitionSpec& spec, Timestamp now) {
  Vector<int64_t> times(given.size());
  for (size_t row = 0; row < times.size(); ++row) {
    times[row] = given.IsNull(row) ? spec.KeyOf(now.micros) : given.Get<int64_t>(row);
    if (spec.KeyOf(times[row]) != times[row] || times[row] == kOutOfRangePartition) {
      Fail("Invalid value for _PARTITIONTIME: %s is not the start of a partition",
           Value(given.IsNull(row) ? now : Timestamp{times[row]}).ToString());
    }
  }
  return Column::Of(TypeKind::kTimestamp, times);
}

int64_t BytesOf(const StoredColumn* column) {
  return column != nullptr ? column->LogicalBytes() : 0;
}

}  // namespace

TableEdit::TableEdit(TablePtr table, const StatementContext& context)
    : table_(std::move(table)),
      context_(context),
      layout_(table_->definition->Layout()),
      logs_all_changes_(HasChangeHistory(*table_->definition)) {}

void TableEdit::Log(RowChange change) {
  if (logs_all_changes_ || change.kind == RowChange::Kind::kInsert)
    log_.push_back(std::move(change));
}

void TableEdit::Inserter::Add(Batch batch) {
  const TableDefinition& definition = *edit_.table_->definition;
  batch.columns.resize(definition.columns.size());
  for (size_t i = 0; i < batch.columns.size(); ++i)
    batch.columns[i] = CheckForWriting(batch.columns[i], definition.columns[i]);
  if (definition.by_ingestion_time()) {
    batch.columns.back() =
        ResolvePartitionTimes(batch.columns.back(), *definition.partitioning, edit_.context_.now());
  }
  writer_.Add(std::move(batch));
}

int64_t TableEdit::Insert(const Scheduler& scheduler, Stream rows) {
  rows = Scheduler::Coarsen(std::move(rows), scheduler.piece_rows(), false);
  std::vector<ChunksByPartition> pieces(rows.pieces.size());
  scheduler.ParallelFor(pieces.size(), rows.EstimateRows(), [&](size_t piece) {
    Inserter inserter(*this);
    rows.run(piece, [&](Batch batch) {
      inserter.Add(std::move(batch));
      return true;
    });
    pieces[piece] = inserter.Finish();
  });
  return Append(pieces);
}

std::vector<ChunkPtr>& TableEdit::ChunksOf(PartitionKey key) {
  const auto [entry, added] = changed_.try_emplace(key);
  if (const Partition* old = added ? table_->data.Find(key) : nullptr) {
    entry->second.reserve(old->chunks.size() + 1);
    entry->second = old->chunks;
  }
  return entry->second;
}

int64_t TableEdit::Append(std::span<ChunksByPartition> pieces, RowChange::Kind why) {
  size_t rows = 0;
  for (ChunksByPartition& piece : pieces) {
    for (auto& [key, chunks] : piece) {
      std::vector<ChunkPtr>& all = ChunksOf(key);
      for (ChunkPtr& chunk : chunks) {
        rows += all.emplace_back(chunk)->size;
        for (const ColumnSchema& column : table_->definition->visible_columns())
          context_.statistics.bytes_inserted += BytesOf(chunk->Find(column.slot));
        Log({why, std::move(chunk)});
      }
    }
  }
  if (changed_.size() > kMaxPartitionsWritten) {
    FailAs(
        Reason::kResourcesExceeded,
        "Too many partitions produced by query, allowed %d, query produces at least %d partitions",
        kMaxPartitionsWritten, kMaxPartitionsWritten + 1);
  }
  return static_cast<int64_t>(rows);
}

int64_t TableEdit::DropPartition(size_t partition) {
  const Partition& old = *table_->data.partition(partition);
  changed_[old.key].clear();
  for (const ChunkPtr& chunk : old.chunks) Log({RowChange::Kind::kDelete, chunk});
  replaced_bytes_ += old.LogicalBytes(layout_);
  return static_cast<int64_t>(old.CountRows());
}

void TableEdit::Replace(size_t partition, size_t chunk, ChunkPtr replacement) {
  ChunkPtr& slot = ChunksOf(table_->data.partition(partition)->key)[chunk];
  for (const ColumnSlot column : layout_.slots) {
    if (replacement == nullptr || replacement->Find(column) != slot->Find(column))
      replaced_bytes_ += BytesOf(slot->Find(column));
  }
  slot = std::move(replacement);
}

void TableEdit::Commit(const TablePtr& predecessor) {
  const ObjectName& name = table_->definition->name;
  context_.statistics.target = name;
  if (changed_.empty() && predecessor == table_) return;
  std::vector<std::vector<ChunkPtr>*> lists;
  size_t chunks = 0;
  for (auto& [key, list] : changed_) chunks += lists.emplace_back(&list)->size();
  // A small chunk costs about as much to merge as a few dozen rows do to scan.
  Scheduler(context_.run, context_.settings.granularity)
      .ParallelFor(lists.size(), chunks * 32, [&](size_t i) {
        std::erase(*lists[i], nullptr);
        CoalesceChunks(layout_, *lists[i]);
      });
  auto next = std::make_shared<Table>(Table{table_->definition, table_->data, context_.now()});
  for (auto& [key, list] : changed_) next->data.Put({key, context_.now(), std::move(list)});
  next->DropExpiredPartitions(context_.now());
  if (next->data.partition_count() > kMaxTablePartitions) {
    FailAs(Reason::kResourcesExceeded,
           "Resources exceeded during query execution: Table %s will have %d partitions when the "
           "job finishes, exceeding limit %d.",
           next->definition->name.ToString(), next->data.partition_count(), kMaxTablePartitions);
  }
  if (predecessor == table_)
    next->log = ExtendLog(*table_, std::move(log_), replaced_bytes_, context_.now());
  if (predecessor != nullptr) {
    next->Succeed(predecessor, predecessor == table_ ? replaced_bytes_
                                                     : predecessor->data.LogicalBytes(
                                                           predecessor->definition->Layout()));
  }
  context_.statistics.partitions_rewritten += std::ssize(changed_);
  if (context_.settings.lists_tables) {
    for (const auto& [key, list] : changed_)
      context_.statistics.tables[name].rewritten.insert(table_->definition->PartitionId(key));
  }
  context_.workspace.For(name.in).SetTable(name, std::move(next));
}

void ConvertRows(TableData& data, ColumnSlot slot,
                 absl::FunctionRef<Column(const Column&)> convert) {
  for (size_t i = 0; i < data.partition_count(); ++i) {
    Partition partition = *data.partition(i);
    for (ChunkPtr& chunk : partition.chunks) {
      if (chunk->Find(slot) == nullptr) continue;
      const Column values = convert(chunk->Find(slot)->values.Decoded());
      auto copy = std::make_shared<Chunk>(*chunk);
      copy->Set(slot, StoredColumn::Make(values.type(), {&values, 1}));
      chunk = std::move(copy);
    }
    data.Put(std::move(partition));
  }
}

void Redefine(const TablePtr& table, TableDefinition definition, TableData data,
              const StatementContext& context) {
  Table live{table->definition, std::move(data)};
  live.DropExpiredPartitions(context.now());
  auto next =
      std::make_shared<Table>(Table{std::make_shared<const TableDefinition>(std::move(definition)),
                                    std::move(live.data), context.now()});
  next->DropExpiredPartitions(context.now());
  next->Succeed(table, 0);
  const bool is_retyped =
      std::ranges::any_of(table->definition->columns, [&](const ColumnSchema& old) {
        return std::ranges::any_of(next->definition->columns, [&](const ColumnSchema& column) {
          return column.slot == old.slot && column.type != old.type;
        });
      });
  next->log = is_retyped ? ForgetLog(context.now()) : LogOf(*table);
  Catalog& catalog = context.workspace.For(table->definition->name.in);
  catalog.SetTable(table->definition->name, nullptr);
  catalog.SetTable(next->definition->name, next);
}

}  // namespace bqemu
