#include "bqemu/exec/stream.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <memory>
#include <utility>

#include "bqemu/column/builder.h"
#include "bqemu/column/compare.h"

namespace bqemu {
namespace {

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
  bqemu::ParallelFor(rows > piece_rows() / 2 ? run_.threads : nullptr, count, body);
}

bool Scheduler::Emit(Batch batch, Sink sink) const {
  CheckInterruption();
  if (batch.size <= batch_rows()) return batch.size == 0 || sink(std::move(batch));
  for (size_t offset = 0; offset < batch.size; offset += batch_rows()) {
    if (!Emit(batch.Slice(offset, std::min(batch_rows(), batch.size - offset)), sink)) return false;
  }
  return true;
}

Stream Scheduler::FromPieces(std::vector<std::vector<Batch>> pieces) const {
  Stream stream;
  for (const std::vector<Batch>& batches : pieces) {
    Stream::Piece& piece = stream.pieces.emplace_back();
    for (const Batch& batch : batches) piece.rows += batch.size;
  }
  stream.run = [this, pieces = std::move(pieces)](size_t piece, Sink sink) {
    return std::ranges::all_of(pieces[piece],
                               [&](const Batch& batch) { return Emit(batch, sink); });
  };
  return stream;
}

Stream Scheduler::FromBatches(std::vector<Batch> batches) const {
  std::vector<std::vector<Batch>> pieces;
  size_t rows = piece_rows();
  const auto add = [&](Batch batch) {
    if (batch.size == 0) return;
    if (rows >= piece_rows()) {
      pieces.emplace_back();
      rows = 0;
    }
    rows += pieces.back().emplace_back(std::move(batch)).size;
  };
  for (Batch& batch : batches) {
    size_t offset = 0;
    for (; batch.size - offset > piece_rows(); offset += piece_rows())
      add(batch.Slice(offset, piece_rows()));
    add(offset == 0 ? std::move(batch) : batch.Slice(offset, batch.size - offset));
  }
  return FromPieces(std::move(pieces));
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
    whole.columns[index] =
        Concatenate(columns[index].type, parts, TextPolicy::kShare, run_.threads);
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
  // Halfway through a union of a table with itself are the first rows again.
  size_t middle = done.size() * 5 / 8;
  // A full piece may be followed by a small remainder.
  if (middle > 1 && stream.pieces[middle - 1].rows > stream.pieces[middle].rows) --middle;
  ParallelFor(middle > 0 ? 2 : 1, stream.EstimateRows(),
              [&](size_t i) { done[i * middle] = RunPiece(stream, i * middle); });
  return {*done[0], *done[middle]};
}

size_t Scheduler::Thinning(const Stream& stream, std::span<const Batch> first_piece) {
  constexpr size_t kMost = 64;
  size_t rows = 0;
  for (const Batch& batch : first_piece) rows += batch.size;
  return std::clamp<size_t>(stream.pieces[0].rows / (2 * rows + 1), 1, kMost);
}

std::optional<Batch> Scheduler::CollectIfFew(Stream& stream, std::span<const PlanColumn> columns,
                                             size_t allowed) const {
  const size_t few = std::max({4 * piece_rows(), stream.EstimateRows() / 16, allowed});
  const auto done = RememberPieces(stream);
  std::atomic<size_t> rows = 0;
  ParallelFor(done.size(), stream.EstimateRows(), [&](size_t piece) {
    if (rows > few) return;
    for (const Batch& batch : done[piece].emplace(RunPiece(stream, piece))) rows += batch.size;
  });
  return rows > few ? std::nullopt : std::optional(CollectWhole(stream, columns));
}

}  // namespace bqemu
