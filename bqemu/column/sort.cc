#include "bqemu/column/sort.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "bqemu/base/limits.h"

// A radix sort on 64-bit words that order as the keys do. Rows are sorted by their first word,
// and only those that tie go on to the next: the rest of a string, or the next key.

namespace bqemu {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;
constexpr size_t kInsertionSortUpTo = 24;
// A word of text is seven bytes, then how many bytes were left, up to eight.
constexpr size_t kTextBytesPerWord = 7;
constexpr int kMostTextWords = 24;

struct [[gnu::packed, gnu::aligned(4)]] Entry {
  uint64_t word;
  RowIndex row;
};

// Which word of which key. Word -1 tells NULL from the rest.
struct Level {
  size_t key;
  int word;
};

uint64_t SortWord(bool x, int /*word*/) { return x ? 1 : 0; }
uint64_t SortWord(int64_t x, int /*word*/) { return static_cast<uint64_t>(x) ^ kSignBit; }

uint64_t SortWord(double x, int /*word*/) {
  if (std::isnan(x)) return 0;
  const auto bits = std::bit_cast<uint64_t>(x + 0.0);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

uint64_t SortWord(Numeric x, int word) {
  return word == 0 ? static_cast<uint64_t>(x.scaled >> 64) ^ kSignBit
                   : static_cast<uint64_t>(x.scaled);
}

uint64_t SortWord(Interval x, int word) { return SortWord(Numeric{x.TotalMicros()}, word); }
uint64_t SortWord(Range x, int word) { return SortWord(word == 0 ? x.start : x.end, 0); }

uint64_t SortWord(const BigNumeric& x, int word) {
  return x.words[3 - word] ^ (word == 0 ? kSignBit : 0);
}

uint64_t SortWord(const TextCell& x, int word) {
  const std::string_view rest = x.view().substr(word * kTextBytesPerWord);
  uint64_t bytes = 0;
  if (rest.size() >= sizeof bytes || (word == 0 && x.is_inline())) {
    std::memcpy(&bytes, rest.data(), sizeof bytes);
  } else {
    std::memcpy(&bytes, rest.data(), rest.size());
  }
  return (std::byteswap(bytes) & ~uint64_t{0xFF}) | std::min(rest.size(), sizeof bytes);
}

size_t CountStretches(std::span<const Entry> entries) {
  return (entries.size() - 1) / kStretch + 1;
}

class Sorter {
 public:
  Sorter(std::span<const Column> keys, std::span<const SortOrder> orders, size_t size,
         ThreadPool* threads)
      : orders_(orders),
        comparator_(TypesOf(keys), orders),
        threads_(threads),
        entries_(size),
        scratch_(size > kInsertionSortUpTo ? size : 0) {
    for (const Column& key : keys) keys_.push_back(key.Decoded());
  }

  void Run(Rows starts, std::span<RowIndex> rows) {
    InParallelStretches(threads_, rows.size(), [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) entries_[i].row = rows[i];
    });
    const Level first = FirstLevel(0);
    // Each stretch sorts the runs that start in it.
    InParallelStretches(threads_, rows.size(), [&](size_t begin, size_t end) {
      for (auto start = std::ranges::lower_bound(starts, begin); *start < end; ++start)
        Sort(std::span(entries_).subspan(start[0], start[1] - start[0]), first);
    });
    InParallelStretches(threads_, rows.size(), [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) rows[i] = entries_[i].row;
    });
  }

 private:
  Level FirstLevel(size_t key) const {
    while (key < keys_.size() && keys_[key].is_constant()) ++key;
    return {key, key < keys_.size() && keys_[key].nulls() != nullptr ? -1 : 0};
  }

  // Where to go on for rows that all tie with `row` at `level`.
  Level NextLevel(Level level, RowIndex row) const {
    const Column& key = keys_[level.key];
    const size_t words_read = level.word + 1;
    const bool more = level.word < 0 ? !key.IsNull(row)
                      : HasTextCells(key.type())
                          ? key.GetText(row).size() > words_read * kTextBytesPerWord
                          : CellWidth(key.type()) > words_read * sizeof(uint64_t);
    return more ? Level{level.key, level.word + 1} : FirstLevel(level.key + 1);
  }

  void Sort(std::span<Entry> entries, Level level) {
    if (entries.size() < 2 || level.key == keys_.size()) return;
    CheckStack();
    const Type& type = keys_[level.key].type();
    if (type.is_struct() || type.is_array() || level.word == kMostTextWords) {
      size_t comparisons = 0;
      std::ranges::stable_sort(entries, [&](const Entry& a, const Entry& b) {
        Pace(++comparisons);
        return comparator_(keys_, a.row, keys_, b.row, level.key) < 0;
      });
      return;
    }
    ForEachStretch(entries,
                   [&](std::span<Entry> some, size_t /*index*/) { LoadWords(some, level); });
    SortByWords(entries, level);
  }

  template <typename Body>
  void ForEachStretch(std::span<Entry> entries, Body body) const {
    if (entries.size() <= kStretch) return body(entries, 0);
    InParallelStretches(threads_, entries.size(), [&](size_t begin, size_t end) {
      body(entries.subspan(begin, end - begin), begin / kStretch);
    });
  }

  // The least word and the greatest.
  std::pair<uint64_t, uint64_t> BoundsOf(std::span<Entry> entries) const {
    absl::InlinedVector<uint64_t, 2> bounds(2 * CountStretches(entries));
    ForEachStretch(entries, [&](std::span<Entry> some, size_t index) {
      uint64_t low = UINT64_MAX;
      uint64_t high = 0;
      for (const Entry& entry : some) {
        low = std::min(low, uint64_t{entry.word});
        high = std::max(high, uint64_t{entry.word});
      }
      bounds[2 * index] = low;
      bounds[2 * index + 1] = high;
    });
    const auto [low, high] = std::ranges::minmax(bounds);
    return {low, high};
  }

  // Copies the entries to `out`, bucket after bucket, and returns where each bucket ends.
  template <typename BucketOf>
  std::vector<RowIndex> Distribute(std::span<Entry> entries, size_t buckets, BucketOf bucket_of,
                                   Entry* out) const {
    std::vector<RowIndex> places(buckets * CountStretches(entries));
    ForEachStretch(entries, [&](std::span<Entry> some, size_t index) {
      RowIndex* counts = &places[index * buckets];
      for (const Entry& entry : some) ++counts[bucket_of(entry)];
    });
    RowIndex total = 0;
    for (size_t bucket = 0; bucket < buckets; ++bucket) {
      for (size_t i = bucket; i < places.size(); i += buckets)
        places[i] = std::exchange(total, total + places[i]);
    }
    ForEachStretch(entries, [&](std::span<Entry> some, size_t index) {
      RowIndex* next = &places[index * buckets];
      for (const Entry& entry : some) out[next[bucket_of(entry)]++] = entry;
    });
    places.erase(places.begin(), places.end() - static_cast<ptrdiff_t>(buckets));
    return places;
  }

  void LoadWords(std::span<Entry> entries, Level level) const {
    const Column& key = keys_[level.key];
    const SortOrder order = orders_[level.key];
    if (level.word < 0) {
      for (Entry& entry : entries) entry.word = key.IsNull(entry.row) != order.nulls_first ? 1 : 0;
      return;
    }
    const uint64_t flip = order.descending ? UINT64_MAX : 0;
    VisitScalarCell(key.type().kind(), [&]<typename Cell>(Cell) {
      const Cell* cells = key.cells<Cell>();
      for (Entry& entry : entries) entry.word = SortWord(cells[entry.row], level.word) ^ flip;
    });
  }

  void SortByWords(std::span<Entry> entries, Level level) {
    if (entries.size() <= kInsertionSortUpTo) return InsertionSort(entries, level);
    CheckInterruption();
    const auto [low, high] = BoundsOf(entries);
    if (low == high) return Sort(entries, NextLevel(level, entries[0].row));

    const int range_bits = static_cast<int>(std::bit_width(high - low));
    const int bits =
        std::min({range_bits, static_cast<int>(std::bit_width(entries.size())) - 1, 11});
    Entry* scratch = scratch_.data() + (entries.data() - entries_.data());
    const std::vector<RowIndex> ends = Distribute(
        entries, size_t{1} << bits,
        [low = low, shift = range_bits - bits](const Entry& entry) {
          return (entry.word - low) >> shift;
        },
        scratch);

    const auto sort_buckets = [&](size_t first, size_t last) {
      const size_t start = first == 0 ? 0 : ends[first - 1];
      CopyBytes(entries.data() + start, scratch + start, (ends[last - 1] - start) * sizeof(Entry));
      for (size_t bucket = first, begin = start; bucket < last; begin = ends[bucket++]) {
        if (ends[bucket] - begin > 1)
          SortByWords(entries.subspan(begin, ends[bucket] - begin), level);
      }
    };
    if (threads_ == nullptr || entries.size() < kStretch) return sort_buckets(0, ends.size());
    threads_->ParallelFor(ends.size(), [&](size_t bucket) { sort_buckets(bucket, bucket + 1); });
  }

  void InsertionSort(std::span<Entry> entries, Level level) {
    for (size_t i = 1; i < entries.size(); ++i) {
      const Entry entry = entries[i];
      size_t at = i;
      for (; at > 0 && entries[at - 1].word > entry.word; --at) entries[at] = entries[at - 1];
      entries[at] = entry;
    }
    for (size_t begin = 0, end = 1; begin < entries.size(); begin = end++) {
      while (end < entries.size() && entries[end].word == entries[begin].word) ++end;
      if (end - begin > 1)
        Sort(entries.subspan(begin, end - begin), NextLevel(level, entries[begin].row));
    }
  }

  std::vector<Column> keys_;
  std::span<const SortOrder> orders_;
  RowComparator comparator_;
  ThreadPool* threads_;
  Vector<Entry> entries_;
  Vector<Entry> scratch_;
};

}  // namespace

Vector<RowIndex> SortRows(std::span<const Column> keys, std::span<const SortOrder> orders,
                          size_t size, ThreadPool* threads) {
  Vector<RowIndex> rows(size);
  InParallelStretches(threads, size, [&](size_t begin, size_t end) {
    std::iota(rows.begin() + begin, rows.begin() + end, begin);
  });
  SortEachRun(keys, orders, std::array{RowIndex{0}, static_cast<RowIndex>(size)}, rows, threads);
  return rows;
}

void SortEachRun(std::span<const Column> keys, std::span<const SortOrder> orders, Rows starts,
                 std::span<RowIndex> rows, ThreadPool* threads) {
  Sorter(keys, orders, rows.size(), threads).Run(starts, rows);
}

Vector<RowIndex> RowsNotAfter(const Column& key, SortOrder order, const Column& bound) {
  if (key.is_dictionary()) return RowsNotAfter(key.Decoded(), order, bound);
  Vector<RowIndex> rows;
  const bool bound_is_null = bound.IsNull(0);
  const int sign = order.descending ? -1 : 1;
  VisitScalarCell(key.type().kind(), [&]<typename Cell>(Cell) {
    const CellReader<Cell> cells = key.Read<Cell>();
    const Cell& limit = bound.Get<Cell>(0);
    for (RowIndex row = 0, size = key.size(); row < size; ++row) {
      const bool within = cells.IsNull(row) ? order.nulls_first || bound_is_null
                          : bound_is_null   ? !order.nulls_first
                                            : CompareCells(cells[row], limit) * sign <= 0;
      if (within) rows.push_back(row);
    }
  });
  return rows;
}

}  // namespace bqemu
