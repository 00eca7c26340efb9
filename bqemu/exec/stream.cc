#include "bqemu/exec/stream.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <iterator>
#include <memory>
#include <numeric>
#include <utility>

#include "bqemu/column/compare.h"
#include "bqemu/column/hash.h"
#include "bqemu/column/key_table.h"

namespace bqemu {
namespace {

// Piece i is the batches from starts[i] to starts[i + 1].
struct StoredPieces {
  std::vector<Batch> batches;
  std::vector<size_t> starts{0};
};

Stream Replay(const Scheduler& scheduler, StoredPieces stored) {
  Stream stream;
  for (size_t i = 1; i < stored.starts.size(); ++i) {
    size_t rows = 0;
    for (size_t b = stored.starts[i - 1]; b < stored.starts[i]; ++b) rows += stored.batches[b].size;
    stream.pieces.push_back({rows});
  }
  stream.run = [&scheduler, stored = std::move(stored)](size_t piece, Sink sink) {
    for (size_t b = stored.starts[piece]; b < stored.starts[piece + 1]; ++b) {
      if (!scheduler.Emit(stored.batches[b], sink)) return false;
    }
    return true;
  };
  return stream;
}

// For each piece of `stream`, a place for its batches. A piece that has them is not run again.
std::span<std::optional<std::vector<Batch>>> RememberPieces(Stream& stream) {
  auto done =
      std::make_shared<std::vector<std::optional<std::vector<Batch>>>>(stream.pieces.size());
  stream.run = [done, run = std::move(stream.run)](size_t piece, Sink sink) {
    return (*done)[piece] ? std::ranges::all_of(*(*done)[piece], sink) : run(piece, sink);
  };
  return *done;
}

}  // namespace

size_t Stream::EstimateRows() const {
  size_t rows = 0;
  for (const Piece& piece : pieces) rows += piece.rows;
  return rows;
}

std::vector<Batch> RunPiece(const Stream& stream, size_t piece) {
  std::vector<Batch> batches;
  stream.run(piece, [&](Batch batch) {
    batches.push_back(std::move(batch));
    return true;
  });
  return batches;
}

Batch ConcatenateAll(std::span<const Batch> batches) {
  return Concatenate(TypesOf(batches[0].columns), batches);
}

std::vector<Column> ColumnsAt(const Batch& batch, std::span<const size_t> positions) {
  std::vector<Column> columns;
  columns.reserve(positions.size());
  for (const size_t position : positions) columns.push_back(batch.columns[position].Decoded());
  return columns;
}

void DecodeAt(Batch& batch, std::span<const size_t> positions) {
  for (const size_t position : positions) {
    Column& column = batch.columns[position];
    if (column.is_dictionary()) column = column.Decoded();
  }
}

void Scheduler::ParallelFor(size_t count, size_t rows, absl::FunctionRef<void(size_t)> body) const {
  if (run_.threads != nullptr && rows > piece_rows() / 2)
    return run_.threads->ParallelFor(count, body);
  for (size_t i = 0; i < count; ++i) body(i);
}

bool Scheduler::Emit(Batch batch, Sink sink) const {
  run_.environment.CheckCancellation();
  if (batch.size <= batch_rows()) return batch.size == 0 || sink(std::move(batch));
  for (size_t offset = 0; offset < batch.size; offset += batch_rows()) {
    if (!Emit(batch.Slice(offset, std::min(batch_rows(), batch.size - offset)), sink)) return false;
  }
  return true;
}

Stream Scheduler::FromBatches(std::vector<Batch> batches) const {
  StoredPieces stored;
  size_t rows = 0;
  const auto add = [&](Batch batch) {
    rows += stored.batches.emplace_back(std::move(batch)).size;
    if (rows < piece_rows()) return;
    stored.starts.push_back(stored.batches.size());
    rows = 0;
  };
  for (Batch& batch : batches) {
    size_t offset = 0;
    for (; batch.size - offset > piece_rows(); offset += piece_rows())
      add(batch.Slice(offset, piece_rows()));
    add(offset == 0 ? std::move(batch) : batch.Slice(offset, batch.size - offset));
  }
  if (rows > 0) stored.starts.push_back(stored.batches.size());
  return Replay(*this, std::move(stored));
}

std::vector<Batch> Scheduler::Collect(const Stream& stream) const {
  if (stream.pieces.size() == 1) return RunPiece(stream, 0);
  std::vector<std::vector<Batch>> by_piece(stream.pieces.size());
  ParallelFor(by_piece.size(), stream.EstimateRows(),
              [&](size_t piece) { by_piece[piece] = RunPiece(stream, piece); });
  std::vector<Batch> batches;
  for (std::vector<Batch>& some : by_piece) std::ranges::move(some, std::back_inserter(batches));
  return batches;
}

Batch Scheduler::CollectWhole(const Stream& stream, std::span<const PlanColumn> columns) const {
  const std::vector<Batch> batches = Collect(stream);
  Batch whole = Concatenate({}, batches);
  whole.columns.resize(columns.size());
  ParallelFor(columns.size(), whole.size, [&](size_t index) {
    std::vector<Column> parts;
    parts.reserve(batches.size());
    for (const Batch& batch : batches) parts.push_back(batch.columns[index]);
    whole.columns[index] = Concatenate(columns[index].type, parts);
  });
  return whole;
}

Stream Scheduler::Coarsen(Stream stream, size_t rows, bool whole_groups) {
  if (stream.pieces.size() <= 1) return stream;
  Stream coarse{.grouped_by = std::move(stream.grouped_by)};
  std::vector<size_t> starts;
  for (size_t i = 0; i < stream.pieces.size(); ++i) {
    const Stream::Piece& piece = stream.pieces[i];
    if (i == 0 || (coarse.pieces.back().rows >= rows && (piece.starts_group || !whole_groups))) {
      starts.push_back(i);
      coarse.pieces.push_back({0, piece.starts_group});
    }
    coarse.pieces.back().rows += piece.rows;
  }
  starts.push_back(stream.pieces.size());
  coarse.run = [starts = std::move(starts), run = std::move(stream.run)](size_t piece, Sink sink) {
    for (size_t i = starts[piece]; i < starts[piece + 1]; ++i) {
      if (!run(i, sink)) return false;
    }
    return true;
  };
  return coarse;
}

std::array<std::span<const Batch>, 2> Scheduler::Peek(Stream& stream) const {
  const auto done = RememberPieces(stream);
  // A full piece may be followed by a small remainder.
  size_t middle = done.size() / 2;
  if (middle > 1 && stream.pieces[middle - 1].rows > stream.pieces[middle].rows) --middle;
  ParallelFor(middle > 0 ? 2 : 1, stream.EstimateRows(),
              [&](size_t i) { done[i * middle] = RunPiece(stream, i * middle); });
  return {*done[0], *done[middle]};
}

std::optional<Batch> Scheduler::CollectIfFew(Stream& stream,
                                             std::span<const PlanColumn> columns) const {
  const size_t few = 4 * piece_rows();
  const auto done = RememberPieces(stream);
  std::atomic<size_t> rows = 0;
  ParallelFor(done.size(), stream.EstimateRows(), [&](size_t piece) {
    if (rows > few) return;
    for (const Batch& batch : done[piece].emplace(RunPiece(stream, piece))) rows += batch.size;
  });
  return rows > few ? std::nullopt : std::optional(CollectWhole(stream, columns));
}

bool Scheduler::IsGroupedBy(const Stream& stream, std::span<const size_t> keys) const {
  const auto is_key = [&](size_t position) { return std::ranges::count(keys, position) > 0; };
  if (stream.grouped_by.empty() || !std::ranges::all_of(stream.grouped_by, is_key)) return false;
  size_t largest = 0;
  size_t current = 0;
  for (const Stream::Piece& piece : stream.pieces) {
    current = (piece.starts_group ? 0 : current) + piece.rows;
    largest = std::max(largest, current);
  }
  return largest <= std::max(stream.EstimateRows() / 2, 4 * piece_rows());
}

Stream Scheduler::Colocate(Stream stream, std::span<const size_t> keys) const {
  if (IsGroupedBy(stream, keys)) return Coarsen(std::move(stream), piece_rows(), true);
  if (keys.empty() || stream.EstimateRows() <= 2 * piece_rows())
    return Coarsen(std::move(stream), SIZE_MAX, false);
  const size_t buckets = BucketsFor(stream.EstimateRows());
  return Shuffle(std::move(stream), keys, buckets);
}

size_t Scheduler::BucketsFor(size_t rows) const {
  constexpr size_t kMostBuckets = 256;
  return std::clamp<size_t>(std::bit_ceil(rows / piece_rows()), 4, kMostBuckets);
}

// Sorts each piece's rows by the hash of their keys. A new piece is one range of hashes of all.
Stream Scheduler::Shuffle(Stream stream, std::span<const size_t> keys, size_t buckets) const {
  const size_t rows = stream.EstimateRows();
  stream = Coarsen(std::move(stream), piece_rows(), false);

  struct Sorted {
    Batch rows;
    Vector<ArrayCell> buckets;
  };
  auto sorted = std::make_shared<std::vector<std::vector<Sorted>>>(stream.pieces.size());
  ParallelFor(stream.pieces.size(), rows, [&](size_t piece) {
    std::vector<Batch> pending;
    size_t pending_rows = 0;
    const auto flush = [&] {
      const Batch batch = ConcatenateAll(std::exchange(pending, {}));
      const Vector<uint64_t> hashes = HashRows(ColumnsAt(batch, keys), batch.size);
      Vector<RowIndex> ids(batch.size);
      std::ranges::transform(hashes, ids.begin(),
                             [&](uint64_t hash) { return (hash >> 24) & (buckets - 1); });
      GroupedRows grouped = GroupRows(ids, buckets);
      (*sorted)[piece].push_back({batch.Gather(grouped.rows), std::move(grouped.groups)});
      pending_rows = 0;
    };
    stream.run(piece, [&](Batch batch) {
      pending_rows += pending.emplace_back(std::move(batch)).size;
      if (pending_rows >= piece_rows()) flush();
      return true;
    });
    if (pending_rows > 0) flush();
  });

  Stream shuffled{std::vector<Stream::Piece>(buckets, {0}), nullptr, {keys.begin(), keys.end()}};
  for (const std::vector<Sorted>& parts : *sorted) {
    for (const Sorted& part : parts) {
      for (size_t bucket = 0; bucket < buckets; ++bucket)
        shuffled.pieces[bucket].rows += part.buckets[bucket].length;
    }
  }
  shuffled.run = [this, sorted](size_t bucket, Sink sink) {
    for (const std::vector<Sorted>& parts : *sorted) {
      for (const Sorted& part : parts) {
        const ArrayCell run = part.buckets[bucket];
        if (run.length > 0 && !Emit(part.rows.Slice(run.offset, run.length), sink)) return false;
      }
    }
    return true;
  };
  return shuffled;
}

}  // namespace bqemu
