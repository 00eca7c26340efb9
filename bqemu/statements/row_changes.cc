#include "bqemu/statements/row_changes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "bqemu/column/key_table.h"
#include "bqemu/exec/execution.h"
#include "bqemu/statements/written_values.h"

// First each piece of the plan's output is sorted into new rows and changes to old ones, the
// latter by chunk. Then each chunk that has changes is rewritten, column by column.

namespace bqemu {
namespace {

using Action = AnalyzedDml::Action;
using ActionKind = ast::MergeClause::Action;

// Rows of one chunk that one action applies to.
struct Change {
  const Action* action;
  Batch rows;  // The columns that the action sets, and then the location.
};

using ChangesByChunk = std::map<int64_t, std::vector<Change>>;

int64_t ChunkKey(int64_t location) { return location - RowLocation::RowOf(location); }

class PieceSorter {
 public:
  PieceSorter(const AnalyzedDml& dml, const TableEdit& edit)
      : dml_(dml), inserter_(edit), scattered_(dml.actions.size()) {}

  void Add(const Batch& batch) {
    const Column numbers = batch.columns.back().Decoded();
    const CellReader<int64_t> number = numbers.Read<int64_t>();
    if (numbers.is_constant()) {
      if (!number.IsNull(0)) Add(number[0], batch);
      return;
    }
    Vector<RowIndex> ids(batch.size);
    for (size_t row = 0; row < batch.size; ++row)
      ids[row] = number.IsNull(row) ? kNoRow : static_cast<RowIndex>(number[row]);
    const GroupedRows grouped = GroupRows(ids, dml_.actions.size());
    const Batch sorted = batch.Select(grouped.rows);
    for (size_t i = 0; i < dml_.actions.size(); ++i) {
      if (const ArrayCell run = grouped.groups[i]; run.length > 0)
        Add(i, sorted.Slice(run.offset, run.length));
    }
  }

  ChunksByPartition Finish(ChangesByChunk& changes) {
    for (size_t i = 0; i < scattered_.size(); ++i) {
      if (!scattered_[i].empty()) SortByChunk(dml_.actions[i], ConcatenateAll(scattered_[i]));
    }
    changes = std::move(changes_);
    return inserter_.Finish();
  }

 private:
  void Add(size_t index, const Batch& batch) {
    const Action& action = dml_.actions[index];
    if (action.kind == ActionKind::kInsert || action.moves_rows) inserter_.Add(batch);
    if (action.kind == ActionKind::kInsert) return;
    Batch rows{batch.size};
    for (size_t i = 0; !action.moves_rows && i < action.columns.size(); ++i) {
      const size_t column = action.columns[i];
      rows.columns.push_back(
          CheckForWriting(batch.columns[column], dml_.table->columns[column]).Decoded());
    }
    const Column& locations =
        rows.columns.emplace_back(batch.columns[dml_.table->columns.size()].Decoded());
    const auto [first, last] = *Int64Bounds(locations);
    if (ChunkKey(first) == ChunkKey(last)) {
      changes_[ChunkKey(first)].push_back({&action, std::move(rows)});
    } else {
      scattered_[index].push_back(std::move(rows));
    }
  }

  void SortByChunk(const Action& action, const Batch& rows) {
    Vector<int64_t> keys(rows.size);
    for (size_t row = 0; row < rows.size; ++row)
      keys[row] = ChunkKey(rows.columns.back().Get<int64_t>(row));
    ForEachKey(Column::Of(TypeKind::kInt64, keys), rows, [&](int64_t key, Batch some) {
      changes_[key].push_back({&action, std::move(some)});
    });
  }

  const AnalyzedDml& dml_;
  TableEdit::Inserter inserter_;
  ChangesByChunk changes_;
  std::vector<std::vector<Batch>> scattered_;  // For each action, batches that span chunks.
};

struct Rewritten {
  ChunkPtr chunk;
  DmlStatistics counts;  // `inserted` takes back the rows that only moved.
};

Rewritten Rewrite(const Chunk& chunk, std::span<const Change> changes, const ColumnLayout& layout,
                  bool rejects_repeats) {
  constexpr uint8_t kUntouched = 0;
  constexpr uint8_t kUpdated = 1;
  constexpr uint8_t kRemoved = 2;
  Vector<uint8_t> fates(chunk.size, kUntouched);
  std::vector<std::vector<Placement>> updates(layout.slots.size());
  DmlStatistics counts;
  size_t removed = 0;
  for (const auto& [action, batch] : changes) {
    const bool removes = action->kind == ActionKind::kDelete || action->moves_rows;
    const Column decoded = batch.columns.back().Decoded();
    const CellReader<int64_t> locations = decoded.Read<int64_t>();
    uint8_t* fate = fates.data();
    size_t fresh = 0;
    for (size_t i = 0; i < batch.size; ++i) {
      fresh += std::exchange(fate[RowLocation::RowOf(locations[i])],
                             removes ? kRemoved : kUpdated) == kUntouched
                   ? 1
                   : 0;
    }
    if (fresh < batch.size && rejects_repeats)
      Fail("UPDATE/MERGE must match at most one source row for each target row");
    (action->kind == ActionKind::kDelete ? counts.deleted : counts.updated) +=
        static_cast<int64_t>(fresh);
    if (action->moves_rows) counts.inserted -= static_cast<int64_t>(fresh);
    if (removes) removed += fresh;
    for (size_t c = 0; c + 1 < batch.columns.size(); ++c) {
      Placement& placement = updates[action->columns[c]].emplace_back(
          Placement{batch.columns[c], Vector<RowIndex>(batch.size)});
      for (size_t i = 0; i < batch.size; ++i) placement.rows[i] = RowLocation::RowOf(locations[i]);
    }
  }
  if (removed == chunk.size) return {nullptr, counts};

  auto next = std::make_shared<Chunk>(chunk);
  for (size_t c = 0; c < layout.slots.size(); ++c) {
    if (updates[c].empty()) continue;
    const Column column = Overwrite(chunk.Read(layout.slots[c], layout.types[c]), updates[c]);
    next->Set(layout.slots[c], StoredColumn::Adopt(layout.types[c], column));
  }
  if (removed == 0) return {std::move(next), counts};

  Vector<RowIndex> kept(chunk.size - removed + 1);
  Vector<RowIndex> gone(removed + 1);
  for (RowIndex row = 0, so_far = 0; row < chunk.size; ++row) {
    kept[row - so_far] = gone[so_far] = row;
    so_far += fates[row] == kRemoved ? 1 : 0;
  }
  kept.resize(next->size -= removed);
  gone.resize(removed);
  for (size_t slot = 0; slot < next->columns.size(); ++slot) {
    std::shared_ptr<const StoredColumn>& column = next->columns[slot];
    if (column != nullptr) column = column->Keep(kept, gone);
  }
  return {std::move(next), counts};
}

}  // namespace

DmlStatistics ApplyRowChanges(const AnalyzedDml& dml, const Scheduler& scheduler, Stream rows,
                              TableEdit& edit) {
  rows = Scheduler::Coarsen(std::move(rows), scheduler.piece_rows(), false);
  std::vector<ChunksByPartition> inserted(rows.pieces.size());
  std::vector<ChangesByChunk> by_piece(rows.pieces.size());
  scheduler.ParallelFor(rows.pieces.size(), rows.EstimateRows(), [&](size_t piece) {
    PieceSorter sorter(dml, edit);
    rows.run(piece, [&](const Batch& batch) {
      sorter.Add(batch);
      return true;
    });
    inserted[piece] = sorter.Finish(by_piece[piece]);
  });

  ChangesByChunk changes;
  for (ChangesByChunk& piece : by_piece) {
    for (auto& [key, some] : piece) std::ranges::move(some, std::back_inserter(changes[key]));
  }
  std::vector<const ChangesByChunk::value_type*> work;
  size_t rows_rewritten = 0;
  const auto chunk_at = [&](int64_t key) -> const Chunk& {
    return *edit.table()
                .data.partition(RowLocation::PartitionOf(key))
                ->chunks[RowLocation::ChunkOf(key)];
  };
  for (const auto& entry : changes)
    rows_rewritten += chunk_at(work.emplace_back(&entry)->first).size;
  std::vector<Rewritten> results(work.size());
  scheduler.ParallelFor(work.size(), rows_rewritten, [&](size_t i) {
    scheduler.run().environment.CheckCancellation();
    results[i] = Rewrite(chunk_at(work[i]->first), work[i]->second, edit.layout(),
                         dml.rejects_repeated_match);
  });

  DmlStatistics total;
  for (size_t i = 0; i < work.size(); ++i) {
    edit.Replace(RowLocation::PartitionOf(work[i]->first), RowLocation::ChunkOf(work[i]->first),
                 std::move(results[i].chunk));
    const DmlStatistics& counts = results[i].counts;
    total = {total.inserted + counts.inserted, total.updated + counts.updated,
             total.deleted + counts.deleted};
  }
  total.inserted += edit.Append(inserted);
  return total;
}

}  // namespace bqemu
