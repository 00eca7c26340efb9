#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "bqemu/column/batch.h"
#include "bqemu/eval/evaluator.h"
#include "bqemu/storage/chunk.h"

namespace bqemu {

// Takes a batch, which is never empty, and returns whether it wants more.
using Sink = absl::FunctionRef<bool(Batch)>;

// An operator's output, cut into pieces that may run in any order and on any threads. The cuts
// follow the data alone, and what is made of the pieces is put together in their order, so a
// result does not depend on the number of threads.
struct Stream {
  struct Piece {
    size_t rows;               // An estimate.
    bool starts_group = true;  // See `grouped_by`.
  };

  std::vector<Piece> pieces;

  // Pushes a piece's batches, and returns false if the sink asked to stop.
  std::function<bool(size_t piece, Sink sink)> run;

  // If not empty, rows that agree in these columns are all in one group of neighbouring pieces.
  std::vector<size_t> grouped_by;

  size_t EstimateRows() const;
};

// How finely work is cut. Tests make both tiny, to take a few rows down the paths of millions.
struct Granularity {
  size_t batch_rows = 4096;
  size_t piece_rows = kChunkRows;
};

// The ways of running and recutting streams.
class Scheduler {
 public:
  Scheduler(const RunContext& run, Granularity granularity)
      : run_(run), granularity_(granularity) {}

  const RunContext& run() const { return run_; }
  size_t batch_rows() const { return granularity_.batch_rows; }
  size_t piece_rows() const { return granularity_.piece_rows; }

  // Uses other threads only if about `rows` rows make it worth waking them.
  void ParallelFor(size_t count, size_t rows, absl::FunctionRef<void(size_t)> body) const;

  // Pushes a batch of any size as batches of the usual size.
  bool Emit(Batch batch, Sink sink) const;

  Stream FromPieces(std::vector<std::vector<Batch>> pieces) const;
  Stream FromBatches(std::vector<Batch> batches) const;
  std::vector<Batch> Collect(const Stream& stream) const;

  // All rows as one batch of `columns`.
  Batch CollectWhole(const Stream& stream, std::span<const PlanColumn> columns) const;

  // Joins neighbouring pieces into ones of about `rows` rows, of whole groups if `whole_groups`.
  static Stream Coarsen(Stream stream, size_t rows, bool whole_groups);

  // Runs the first piece and a later one now, and keeps their batches for when they are run again.
  std::array<std::span<const Batch>, 2> Peek(Stream& stream) const;

  // Filters leave the estimates as they were. By how much, at least, they seem to be too high.
  static size_t Thinning(const Stream& stream, std::span<const Batch> first_piece);

  // All rows as one batch of `columns`, if they are a few pieces' worth, a small share of the
  // estimate or at most `allowed`. Otherwise `stream` still yields them.
  std::optional<Batch> CollectIfFew(Stream& stream, std::span<const PlanColumn> columns,
                                    size_t allowed = 0) const;

  // Whether rows that agree in `keys` are in one group already, and the groups even enough to
  // keep all threads busy.
  bool IsGroupedBy(const Stream& stream, std::span<const size_t> keys) const;

  // Recuts so that rows that agree in `keys` are in one piece, in the order that they had.
  Stream Colocate(Stream stream, std::span<const size_t> keys) const;

 private:
  // `number` gives each row of a batch its bucket.
  using Numbering = absl::FunctionRef<void(const Batch&, std::span<RowIndex>)>;
  Stream Distribute(Stream stream, std::span<const size_t> keys, size_t buckets,
                    Numbering number) const;

  // Recuts by ranges of an integer key, unless the batches are too far from its order.
  std::optional<Stream> CutByRanges(std::span<const Batch> batches, size_t key) const;

  const RunContext& run_;
  Granularity granularity_;
};

// The batches of one piece.
std::vector<Batch> RunPiece(const Stream& stream, size_t piece);

// All the rows as one batch. Requires at least one batch.
Batch ConcatenateAll(std::span<const Batch> batches);

std::vector<Column> ColumnsAt(const Batch& batch, std::span<const size_t> positions);

// Makes those columns flat or constant, so that whoever reads them next need not.
void DecodeAt(Batch& batch, std::span<const size_t> positions);

}  // namespace bqemu
