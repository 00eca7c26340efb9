#include "bqemu/statements/row_changes.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "bqemu/column/grouped_rows.h"
#include "bqemu/column/key_packer.h"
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
      : dml_(dml),
        inserter_(edit),
        mover_(edit),
        scattered_(dml.actions.size()),
        rows_by_action_(dml.actions.size()) {}

  const std::vector<int64_t>& rows_by_action() const { return rows_by_action_; }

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

  // `moved` are the new forms of rows that an update may have put in another partition.
  void Finish(ChangesByChunk& changes, ChunksByPartition& inserted, ChunksByPartition& moved) {
    for (size_t i = 0; i < scattered_.size(); ++i) {
      if (!scattered_[i].empty()) SortByChunk(dml_.actions[i], ConcatenateAll(scattered_[i]));
    }
    changes = std::move(changes_);
    inserted = inserter_.Finish();
    moved = mover_.Finish();
  }

 private:
  void Add(size_t index, const Batch& batch) {
    const Action& action = dml_.actions[index];
    rows_by_action_[index] += static_cast<int64_t>(batch.size);
    if (action.kind == ActionKind::kInsert) return inserter_.Add(batch);
    if (action.moves_rows) mover_.Add(batch);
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
  TableEdit::Inserter mover_;
  ChangesByChunk changes_;
  std::vector<std::vector<Batch>> scattered_;  // For each action, batches that span chunks.
  std::vector<int64_t> rows_by_action_;
};

struct Rewritten {
  ChunkPtr chunk;
  DmlStatistics counts;
  std::vector<RowChange> log;
};

constexpr uint8_t kUntouched = 0;
constexpr uint8_t kUpdated = 1;
constexpr uint8_t kRemoved = 2;

// An update is logged as the deletion of the old row, and the new row.
std::vector<RowChange> LogChanges(const Chunk& before, const Chunk& after,
                                  const Vector<uint8_t>& fates, const ColumnLayout& layout) {
  std::vector<RowChange> log;
  for (const bool is_old : {true, false}) {
    Vector<RowIndex> rows;
    for (RowIndex row = 0; row < fates.size(); ++row) {
      if (is_old ? fates[row] != kUntouched : fates[row] == kUpdated) rows.push_back(row);
    }
    if (rows.empty()) continue;
    const Batch batch = (is_old ? before : after).Read(layout).Select(rows);
    log.push_back({is_old ? RowChange::Kind::kDelete : RowChange::Kind::kUpdate,
                   Chunk::Make(layout, {&batch, 1})});
  }
  return log;
}

void DropRemovedRows(Chunk& chunk, const Vector<uint8_t>& fates, size_t removed) {
  Vector<RowIndex> kept(chunk.size - removed + 1);
  Vector<RowIndex> gone(removed + 1);
  RowIndex* next_kept = kept.data();
  RowIndex* next_gone = gone.data();
  RowIndex row = 0;
  for (const uint8_t fate : fates) {
    const size_t is_removed = fate / kRemoved;
    *next_kept = *next_gone = row++;
    next_kept += 1 - is_removed;
    next_gone += is_removed;
  }
  kept.resize(chunk.size -= removed);
  gone.resize(removed);
  for (std::shared_ptr<const StoredColumn>& column : chunk.columns) {
    if (column != nullptr) column = column->Keep(kept, gone);
  }
}

Rewritten Rewrite(const Chunk& chunk, std::span<const Change> changes, const TableEdit& edit,
                  bool rejects_repeats) {
  const ColumnLayout& layout = edit.layout();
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

    if (removes) removed += fresh;
    for (size_t c = 0; c + 1 < batch.columns.size(); ++c) {
      Placement& placement = updates[action->columns[c]].emplace_back(
          Placement{batch.columns[c], Vector<RowIndex>(batch.size)});
      for (size_t i = 0; i < batch.size; ++i) placement.rows[i] = RowLocation::RowOf(locations[i]);
    }
  }

  auto next = std::make_shared<Chunk>(chunk);
  for (size_t c = 0; c < layout.slots.size(); ++c) {
    if (updates[c].empty()) continue;
    const Column column = Overwrite(chunk.Read(layout.slots[c], layout.types[c]), updates[c]);
    next->Set(layout.slots[c], StoredColumn::Adopt(layout.types[c], column));
  }
  std::vector<RowChange> log;
  if (edit.logs_all_changes()) log = LogChanges(chunk, *next, fates, layout);
  if (removed == chunk.size) return {nullptr, counts, std::move(log)};
  if (removed > 0) DropRemovedRows(*next, fates, removed);
  return {std::move(next), counts, std::move(log)};
}

}  // namespace

void ApplyRowChanges(const AnalyzedDml& dml, const Scheduler& scheduler, Stream rows,
                     TableEdit& edit, Statistics& statistics) {
  statistics.rows_by_clause.resize(dml.actions.size());
  rows = Scheduler::Coarsen(std::move(rows), scheduler.piece_rows(), false);
  std::vector<ChunksByPartition> inserted(rows.pieces.size());
  std::vector<ChunksByPartition> moved(rows.pieces.size());
  std::vector<ChangesByChunk> by_piece(rows.pieces.size());
  scheduler.ParallelFor(rows.pieces.size(), rows.EstimateRows(), [&](size_t piece) {
    PieceSorter sorter(dml, edit);
    rows.run(piece, [&](const Batch& batch) {
      sorter.Add(batch);
      return true;
    });
    sorter.Finish(by_piece[piece], inserted[piece], moved[piece]);
    for (size_t i = 0; i < dml.actions.size(); ++i)
      std::atomic_ref(statistics.rows_by_clause[i]) += sorter.rows_by_action()[i];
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
    CheckInterruption();
    results[i] =
        Rewrite(chunk_at(work[i]->first), work[i]->second, edit, dml.rejects_repeated_match);
  });

  DmlStatistics& total = statistics.dml.emplace();
  for (size_t i = 0; i < work.size(); ++i) {
    edit.Replace(RowLocation::PartitionOf(work[i]->first), RowLocation::ChunkOf(work[i]->first),
                 std::move(results[i].chunk));
    for (RowChange& change : results[i].log) edit.Log(std::move(change));
    total.updated += results[i].counts.updated;
    total.deleted += results[i].counts.deleted;
  }
  edit.Append(moved, RowChange::Kind::kUpdate);
  total.inserted = edit.Append(inserted);
}

}  // namespace bqemu
