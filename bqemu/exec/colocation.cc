#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "bqemu/column/grouped_rows.h"
#include "bqemu/column/hash.h"
#include "bqemu/column/key_packer.h"
#include "bqemu/exec/stream.h"

// The ways of bringing together the rows that agree in some keys.

namespace bqemu {
namespace {

struct KeyRange {
  int64_t low;
  int64_t high;
};

// NULL counts as the least value.
KeyRange RangeOf(const Column& key) {
  const auto [low, high] = Int64Bounds(key).value_or(std::pair(INT64_MIN, INT64_MIN));
  return {key.HasNull() ? INT64_MIN : low, high};
}

// A key whose values in one sample are all below those in the other, as days and serial numbers
// are.
std::optional<size_t> FindOrderedKey(const std::array<std::span<const Batch>, 2>& samples,
                                     std::span<const size_t> keys) {
  if (samples[0].empty() || samples[1].empty()) return std::nullopt;
  for (const size_t key : keys) {
    if (!HasInt64Cells(samples[0][0].columns[key].type())) continue;
    const KeyRange a = RangeOf(samples[0][0].columns[key]);
    const KeyRange b = RangeOf(samples[1][0].columns[key]);
    if (a.high < b.low || b.high < a.low) return key;
  }
  return std::nullopt;
}

// The high bits of a key as its bucket. Unlike a hash, they leave each bucket's keys dense.
struct HighBits {
  size_t key;
  uint64_t base;
  int shift;
  size_t buckets;

  void operator()(const Batch& batch, std::span<RowIndex> ids) const {
    const Column column = batch.columns[key].Flattened();
    const auto* values = column.cells<uint64_t>();
    for (size_t row = 0; row < ids.size(); ++row)
      ids[row] = (values[row] - base) >> shift & (buckets - 1);
    for (size_t row = 0; column.nulls() != nullptr && row < ids.size(); ++row)
      ids[row] = column.IsNull(row) ? 0 : ids[row];
  }
};

// For a key that the sample shows to be dense and evenly spread.
std::optional<HighBits> FindDenseKey(const Batch& sample, std::span<const size_t> keys, size_t rows,
                                     size_t buckets) {
  for (const size_t key : keys) {
    const auto bounds =
        HasInt64Cells(sample.columns[key].type()) ? Int64Bounds(sample.columns[key]) : std::nullopt;
    if (!bounds) continue;
    const auto base = static_cast<uint64_t>(bounds->first);
    const uint64_t width = static_cast<uint64_t>(bounds->second) - base;
    if (width > 2 * rows) continue;
    const HighBits bits{key, base, static_cast<int>(std::bit_width(width / buckets)), buckets};
    Vector<RowIndex> ids(sample.size);
    bits(sample, ids);
    const size_t largest =
        std::ranges::max(GroupRows(ids, buckets).groups, {}, &ArrayCell::length).length;
    if (largest * buckets <= 4 * sample.size && 2 * largest <= sample.size) return bits;
  }
  return std::nullopt;
}

// Cuts the values of a key into ranges, each of which is a bucket.
class KeyCuts {
 public:
  // So that each range has about `rows` rows.
  KeyCuts(std::span<const Batch> batches, std::span<const KeyRange> ranges, size_t rows) {
    std::vector<std::pair<int64_t, size_t>> starts;
    starts.reserve(batches.size());
    for (size_t i = 0; i < batches.size(); ++i) starts.emplace_back(ranges[i].low, batches[i].size);
    std::ranges::sort(starts);
    size_t taken = 0;
    for (size_t i = 1; i < starts.size(); ++i) {
      taken += starts[i - 1].second;
      if (taken < rows || starts[i].first == starts[i - 1].first) continue;
      cuts_.push_back(starts[i].first);
      taken = 0;
    }
  }

  size_t buckets() const { return cuts_.size() + 1; }
  RowIndex BucketOf(int64_t value) const {
    return static_cast<RowIndex>(std::ranges::upper_bound(cuts_, value) - cuts_.begin());
  }
  size_t BucketsIn(KeyRange range) const { return BucketOf(range.high) - BucketOf(range.low) + 1; }

  std::vector<std::pair<size_t, Batch>> Split(const Batch& batch, size_t key,
                                              KeyRange range) const {
    const RowIndex first = BucketOf(range.low);
    if (BucketsIn(range) == 1) return {{first, batch}};
    const Column column = batch.columns[key].Decoded();
    const CellReader<int64_t> values = column.Read<int64_t>();
    const std::span<const int64_t> inner = std::span(cuts_).subspan(first, BucketsIn(range) - 1);
    Vector<RowIndex> ids(batch.size);
    for (size_t row = 0; row < batch.size; ++row) {
      const int64_t value = values.IsNull(row) ? INT64_MIN : values[row];
      ids[row] = static_cast<RowIndex>(std::ranges::upper_bound(inner, value) - inner.begin());
    }
    const GroupedRows grouped = GroupRows(ids, inner.size() + 1);
    const Batch sorted = std::ranges::is_sorted(ids) ? batch : batch.Gather(grouped.rows);
    std::vector<std::pair<size_t, Batch>> parts;
    for (size_t id = 0; id <= inner.size(); ++id) {
      if (const ArrayCell run = grouped.groups[id]; run.length > 0)
        parts.emplace_back(first + id, sorted.Slice(run.offset, run.length));
    }
    return parts;
  }

 private:
  std::vector<int64_t> cuts_;
};

}  // namespace

bool Scheduler::IsGroupedBy(const Stream& stream, std::span<const size_t> keys) const {
  const auto is_key = [&](size_t position) { return std::ranges::contains(keys, position); };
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
  if (keys.empty() || stream.EstimateRows() <= piece_rows())
    return Coarsen(std::move(stream), SIZE_MAX, false);
  constexpr size_t kMostBuckets = 256;
  const size_t buckets =
      std::clamp<size_t>(std::bit_ceil(stream.EstimateRows() / piece_rows()), 4, kMostBuckets);
  const auto samples = Peek(stream);
  // Buckets for the estimate would each get a few rows of a batch.
  if (Thinning(stream, samples[0]) > 1) return Colocate(FromBatches(Collect(stream)), keys);
  if (const std::optional<size_t> key = FindOrderedKey(samples, keys)) {
    std::vector<Batch> batches = Collect(std::exchange(stream, {}));
    std::optional<Stream> cut = CutByRanges(batches, *key);
    if (cut && IsGroupedBy(*cut, keys)) return *std::move(cut);
    stream = FromBatches(std::move(batches));
  } else if (!samples[1].empty()) {
    if (const auto bits = FindDenseKey(samples[1][0], keys, stream.EstimateRows(), buckets))
      return Distribute(std::move(stream), {&bits->key, 1}, buckets, *bits);
  }
  return Distribute(
      std::move(stream), keys, buckets, [&](const Batch& batch, std::span<RowIndex> ids) {
        std::ranges::transform(HashRows(ColumnsAt(batch, keys), batch.size), ids.begin(),
                               [mask = buckets - 1](uint64_t hash) { return hash >> 24 & mask; });
      });
}

// Most batches go to a piece as they are, and each piece's keys stay as dense as they were.
std::optional<Stream> Scheduler::CutByRanges(std::span<const Batch> batches, size_t key) const {
  std::vector<KeyRange> ranges(batches.size());
  constexpr size_t kBatchesAtOnce = 16;
  InParallelStretches(
      run_.threads, batches.size(),
      [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) ranges[i] = RangeOf(batches[i].columns[key]);
      },
      kBatchesAtOnce);

  // Where many batches span many ranges, their parts would be too small.
  constexpr size_t kPartsOfBatch = 8;
  const KeyCuts cuts(batches, ranges, piece_rows());
  size_t parts = 0;
  for (const KeyRange range : ranges) parts += cuts.BucketsIn(range);
  if (parts > kPartsOfBatch * batches.size()) return std::nullopt;

  std::vector<std::vector<std::pair<size_t, Batch>>> split(batches.size());
  InParallelStretches(
      run_.threads, batches.size(),
      [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) split[i] = cuts.Split(batches[i], key, ranges[i]);
      },
      kBatchesAtOnce);
  std::vector<std::vector<Batch>> pieces(cuts.buckets());
  for (auto& some : split) {
    for (auto& [bucket, batch] : some) pieces[bucket].push_back(std::move(batch));
  }
  Stream stream = FromPieces(std::move(pieces));
  stream.grouped_by = {key};
  return stream;
}

// Sorts each piece's rows by their buckets. A new piece is one bucket of all.
Stream Scheduler::Distribute(Stream stream, std::span<const size_t> keys, size_t buckets,
                             Numbering number) const {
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
      Vector<RowIndex> ids(batch.size);
      number(batch, ids);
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
