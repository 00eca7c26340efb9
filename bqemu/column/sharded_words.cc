#include "bqemu/column/sharded_words.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "bqemu/base/vectorized.h"
#include "bqemu/column/grouped_rows.h"

namespace bqemu {
namespace {

constexpr size_t kShardRows = size_t{1} << 14;
constexpr int kMostShardBits = 8;

// From the low bits of the hash, since a shard's table goes by the high ones.
uint64_t ScreenBit(uint64_t word, size_t blocks) { return MixBits(word) >> 8 & (blocks * 64 - 1); }

BQEMU_VECTORIZED void FlagScreened(std::span<const uint64_t> cells, uint64_t base,
                                   std::span<const uint64_t> screen, uint8_t* flags) {
#pragma GCC unroll 4
  for (size_t i = 0; i < cells.size(); ++i) {
    const uint64_t bit = ScreenBit(cells[i] - base, screen.size());
    flags[i] = screen[bit / 64] >> bit % 64 & 1;
  }
}

}  // namespace

// Neighbouring words of the list, in the order of their shards.
struct ShardedWords::Stretch {
  Vector<uint64_t> words;
  GroupedRows places;
};

ShardedWords::ShardedWords(const Words& words, RowIndex* firsts, ThreadPool* threads) {
  const size_t count = words.cells.size();
  // A small screen can afford to let fewer strangers through.
  const auto count_bits = static_cast<int>(std::bit_width(count));
  const int screen_bits = std::max(count_bits + 3, std::min(count_bits + 7, 18));
  const int shard_bits =
      count <= kStretch
          ? 0
          : std::min(static_cast<int>(std::bit_width(count / kShardRows)), kMostShardBits);
  screen_.resize(size_t{1} << (screen_bits - 6), 0);
  shard_shift_ = screen_bits - shard_bits;
  shards_.resize(size_t{1} << shard_bits);
  counts_.resize(shards_.size());

  std::vector<Stretch> stretches((count + kStretch - 1) / kStretch);
  InParallelStretches(threads, count, [&](size_t begin, size_t end) {
    stretches[begin / kStretch] = SortByShard(words, begin, end);
    std::iota(firsts + begin, firsts + end, begin);
  });
  ParallelFor(threads, shards_.size(), [&](size_t shard) {
    if (shard > 0) CheckInterruption();
    FillShard(shard, stretches, firsts);
  });
}

size_t ShardedWords::ShardOf(uint64_t word) const {
  return ScreenBit(word, screen_.size()) >> shard_shift_;
}

ShardedWords::Stretch ShardedWords::SortByShard(const Words& words, size_t begin,
                                                size_t end) const {
  Vector<RowIndex> shards(end - begin, 0);
  for (size_t i = 0; shards_.size() > 1 && i < shards.size(); ++i)
    shards[i] = ShardOf(words[begin + i]);
  Stretch stretch{Vector<uint64_t>(shards.size()), GroupRows(shards, shards_.size())};
  uint64_t* next = stretch.words.data();
  for (RowIndex& place : stretch.places.rows) *next++ = words[place += begin];
  return stretch;
}

void ShardedWords::FillShard(size_t shard, std::span<const Stretch> stretches, RowIndex* firsts) {
  size_t count = 0;
  for (const Stretch& stretch : stretches) count += stretch.places.groups[shard].length;
  WordTable table;
  table.Resize(count);
  size_t distinct = 0;
  Vector<RowIndex> found;
  for (const Stretch& stretch : stretches) {
    const ArrayCell run = stretch.places.groups[shard];
    if (run.length >= kShardRows) CheckInterruption();
    const std::span words(stretch.words.data() + run.offset, run.length);
    const RowIndex* places = stretch.places.rows.data() + run.offset;
    const size_t before = distinct;
    found.resize(run.length);
    table.Insert(words, found.data(), [&, screen = std::span(screen_)](RowIndex i) {
      const uint64_t bit = ScreenBit(words[i], screen.size());
      screen[bit / 64] |= uint64_t{1} << bit % 64;
      ++distinct;
      return places[i];
    });
    for (size_t i = 0; distinct - before < run.length && i < run.length; ++i)
      firsts[places[i]] = found[i];
  }
  if (distinct < count / 4) table.Resize(distinct);
  shards_[shard] = std::move(table);
  counts_[shard] = distinct;
}

void ShardedWords::Add(uint64_t word, RowIndex place) {
  const size_t shard = ShardOf(word);
  if (!shards_[shard].HasRoomFor(++counts_[shard])) shards_[shard].Resize(counts_[shard]);
  shards_[shard].Add(word, place);
}

void ShardedWords::Flag(const Words& words, uint8_t* flags) const {
  // If the screen lets the first words through, it would spare little.
  constexpr size_t kTried = 32;
  const size_t tried = std::min(kTried, words.cells.size());
  FlagScreened(words.cells.first(tried), words.base, screen_, flags);
  if (std::count(flags, flags + tried, 0) > 1)
    return FlagScreened(words.cells.subspan(tried), words.base, screen_, flags + tried);
  std::fill(flags + tried, flags + words.cells.size(), 1);
}

void ShardedWords::Find(const Words& words, Rows rows, RowIndex* firsts) const {
  constexpr size_t kAhead = WordTable::kPrefetchDistance;
  for (size_t i = 0; i < rows.size() + kAhead; ++i) {
    Pace(i);
    if (i < rows.size()) TableOf(words[rows[i]]).Prefetch(words[rows[i]]);
    if (i < kAhead) continue;
    const uint64_t word = words[rows[i - kAhead]];
    firsts[i - kAhead] = TableOf(word).Find(word);
  }
}

}  // namespace bqemu
