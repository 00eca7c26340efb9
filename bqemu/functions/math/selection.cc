#include "bqemu/functions/math/selection.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

// Counts the values in each of many ranges, and keeps only the ranges that hold a wanted rank.

namespace bqemu {
namespace {

constexpr size_t kLeastRowsPerRank = 32;
constexpr int kMostBucketBits = 14;

// A key never falls as the value rises, though several values may share one.
uint64_t KeyOf(int64_t x) { return static_cast<uint64_t>(x) + (uint64_t{1} << 63); }
uint64_t KeyOf(double x) {
  const auto bits = std::bit_cast<int64_t>(x + 0.0);
  return std::isnan(x) ? 0 : KeyOf(bits < 0 ? bits ^ INT64_MAX : bits);
}
uint64_t KeyOf(Numeric x) { return KeyOf(static_cast<double>(x.scaled)); }

template <typename Cell>
void AddRowsInWantedBuckets(CellReader<Cell> cells, Rows rows, std::span<RowIndex> ranks,
                            Vector<RowIndex>& candidates) {
  const auto key_of = [cells](RowIndex row) { return cells.IsNull(row) ? 0 : KeyOf(cells[row]); };

  // A sample places the buckets, and the first and the last take what lies outside it.
  const int bits = std::min<int>(std::bit_width(rows.size()) - 3, kMostBucketBits);
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;
  for (size_t i = 0; i < rows.size(); i += rows.size() >> bits) {
    if (const uint64_t key = key_of(rows[i]); key != 0) {
      low = std::min(low, key);
      high = std::max(high, key);
    }
  }
  low = std::min(low, high);
  const int shift = std::max<int>(static_cast<int>(std::bit_width(high - low)) - bits, 0);
  const auto bucket_of = [=](RowIndex row) {
    return (std::clamp(key_of(row), low, high) - low) >> shift;
  };

  Vector<RowIndex> counts(size_t{1} << bits, 0);
  for (size_t i = 0; i < rows.size(); ++i) {
    Pace(i);
    ++counts[bucket_of(rows[i])];
  }

  auto rank = ranks.begin();
  RowIndex before = 0;
  auto kept = static_cast<RowIndex>(candidates.size());
  for (RowIndex& count : counts) {
    const auto first = rank;
    for (; rank != ranks.end() && *rank < before + count; ++rank) *rank = *rank - before + kept;
    before += count;
    if (rank == first) count = 0;
    kept += count;
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    Pace(i);
    if (counts[bucket_of(rows[i])] != 0) candidates.push_back(rows[i]);
  }
}

}  // namespace

void AddCandidates(const Column& values, Rows rows, std::span<RowIndex> ranks,
                   Vector<RowIndex>& candidates) {
  if (rows.size() >= kLeastRowsPerRank * ranks.size()) {
    if (HasInt64Cells(values.type()))
      return AddRowsInWantedBuckets(values.Read<int64_t>(), rows, ranks, candidates);
    if (values.type().is(TypeKind::kFloat64))
      return AddRowsInWantedBuckets(values.Read<double>(), rows, ranks, candidates);
    if (values.type().is(TypeKind::kNumeric))
      return AddRowsInWantedBuckets(values.Read<Numeric>(), rows, ranks, candidates);
  }
  for (RowIndex& rank : ranks) rank += candidates.size();
  candidates.append(rows);
}

}  // namespace bqemu
