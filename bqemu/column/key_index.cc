#include "bqemu/column/key_index.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include "bqemu/column/hash.h"

namespace bqemu {
namespace {

// At 128 places a row, bits still take less memory than hashing. A small index may be sparser yet,
// since it is looked into far more often than it is built.
int MostRankedBits(size_t rows) {
  const auto bits = static_cast<int>(std::bit_width(rows));
  return std::min(std::max(bits + 6, std::min(bits + 11, 22)), 32);
}

bool Ascends(const Words& words, ThreadPool* threads) {
  std::atomic<bool> ascends = true;
  InParallelStretches(threads, words.cells.size(), [&](size_t begin, size_t end) {
    for (size_t i = std::max<size_t>(begin, 1); i < end; ++i) {
      if (words[i - 1] >= words[i]) return ascends.store(false);
    }
  });
  return ascends;
}

Vector<RowIndex> CountUp(size_t begin, size_t end) {
  Vector<RowIndex> rows(end - begin);
  std::ranges::iota(rows, begin);
  return rows;
}

void DropMisses(KeyIndex::Matches& matches) {
  if (std::ranges::count(matches.firsts, kNoRow) == 0) return;  // Unlike a search, it vectorizes.
  RowIndex* rows = matches.rows.data();
  RowIndex* firsts = matches.firsts.data();
  size_t count = 0;
  for (size_t i = 0; i < matches.rows.size(); ++i) {
    rows[count] = rows[i];
    firsts[count] = firsts[i];
    count += firsts[i] != kNoRow ? 1 : 0;
  }
  matches.rows.resize(count);
  matches.firsts.resize(count);
}

}  // namespace

KeyIndex::KeyIndex(const Batch& keys, ThreadPool* threads)
    : keys_(keys.Decoded()), packer_(KeyPacker::Fitting(keys_, threads)) {
  if (keys.size >= kNoRow)
    FailAs(Reason::kResourcesExceeded,
           "Resources exceeded during query execution: too many rows to index");
  const Words words = WordsOf(keys_, threads);
  if (packer_ && packer_->bits() <= MostRankedBits(keys.size)) {
    ranked_.emplace(words, size_t{1} << packer_->bits(), threads);
    if (!Ascends(words, threads)) OrderByRank(words, threads);
  } else {
    first_rows_.resize(keys.size);
    hashed_.emplace(words, first_rows_.data(), threads);
    if (!packer_ && size() < keys.size) SeparateCollisions(words, threads);
  }
  if (packer_) keys_.columns.clear();
}

Words KeyIndex::WordsOf(const Batch& keys, ThreadPool* threads) const {
  if (const std::optional<uint64_t> base = packer_ ? packer_->BaseOfCells(keys) : std::nullopt)
    return {{keys.columns[0].cells<uint64_t>(), keys.size}, *base};
  Words words{.storage = Vector<uint64_t>(keys.size),
              .outside = Vector<uint8_t>(packer_ ? keys.size : 0, 0)};
  words.cells = words.storage;
  std::atomic<bool> all_inside = true;
  InParallelStretches(threads, keys.size, [&](size_t begin, size_t end) {
    const Batch some = keys.Slice(begin, end - begin);
    if (!packer_) return HashRows(some.columns, some.size, &words.storage[begin]);
    if (!packer_->Pack(some.columns, some.size, &words.storage[begin], &words.outside[begin]))
      all_inside = false;
  });
  if (all_inside) words.outside.clear();
  return words;
}

void KeyIndex::OrderByRank(const Words& words, ThreadPool* threads) {
  const bool repeats = size() < keys_.size;
  Vector<RowIndex> ranks(keys_.size);
  by_rank_.resize(size());
  RowIndex* by_rank = by_rank_.data();
  InParallelStretches(threads, ranks.size(), [&](RowIndex begin, RowIndex end) {
    ranked_->Rank(words, CountUp(begin, end), &ranks[begin]);
    for (RowIndex row = begin; !repeats && row < end; ++row) by_rank[ranks[row]] = row;
  });
  if (!repeats) return;
  // Backwards, so that a key's first row is the last to write.
  for (auto row = static_cast<RowIndex>(ranks.size()); row-- > 0;) {
    Pace(row);
    by_rank[ranks[row]] = row;
  }
  InParallelStretches(threads, ranks.size(), [&](size_t begin, size_t end) {
    for (RowIndex& rank : std::span(&ranks[begin], end - begin)) rank = by_rank[rank];
  });
  first_rows_ = std::move(ranks);
}

void KeyIndex::SeparateCollisions(const Words& hashes, ThreadPool* threads) {
  std::vector<Vector<RowIndex>> collided(keys_.size / kStretch + 1);
  InParallelStretches(threads, keys_.size, [&](size_t begin, size_t end) {
    collided[begin / kStretch] =
        FalseMatches(keys_.Slice(begin, end - begin).columns, keys_.columns,
                     Rows(first_rows_).subspan(begin, end - begin));
  });
  for (size_t stretch = 0; stretch < collided.size(); ++stretch) {
    for (const RowIndex offset : collided[stretch]) {
      CheckInterruption();
      const auto row = static_cast<RowIndex>(stretch * kStretch + offset);
      const uint64_t hash = hashes[row];
      RowIndex& first = first_rows_[row];
      first = hashed_->TableOf(hash).FindByKey(hash, keys_.columns, row, keys_.columns);
      if (first == kNoRow) hashed_->Add(hash, first = row);
    }
  }
}

Vector<RowIndex> KeyIndex::TakeFirstRows() {
  return first_rows_.empty() ? CountUp(0, keys_.size) : std::move(first_rows_);
}

// Exactly the rows that are present, if keys are ranked.
Vector<bool> KeyIndex::Screen(const Words& words) const {
  Vector<bool> passes(words.cells.size());
  auto* flags = passes.buffer().data<uint8_t>();
  ranked_ ? ranked_->Flag(words, flags) : hashed_->Flag(words, flags);
  std::transform(words.outside.begin(), words.outside.end(), flags, flags, std::less());
  return passes;
}

KeyIndex::Matches KeyIndex::Find(const Batch& keys) const {
  if (std::ranges::any_of(keys.columns, &Column::is_dictionary)) return Find(keys.Decoded());
  const Words words = WordsOf(keys);
  Matches matches{TrueRows(Column::Of(TypeKind::kBool, Screen(words)))};
  matches.firsts.resize(matches.rows.size());
  if (ranked_) {
    ranked_->Rank(words, matches.rows, matches.firsts.data());
    if (const RowIndex* by_rank = by_rank_.data()) {
      for (RowIndex& first : matches.firsts) first = by_rank[first];
    }
    return matches;
  }
  hashed_->Find(words, matches.rows, matches.firsts.data());
  if (!packer_) {
    const Batch screened = matches.rows.size() == keys.size ? keys : keys.Gather(matches.rows);
    for (const RowIndex i : FalseMatches(screened.columns, keys_.columns, matches.firsts)) {
      const uint64_t hash = words[matches.rows[i]];
      matches.firsts[i] =
          hashed_->TableOf(hash).FindByKey(hash, screened.columns, i, keys_.columns);
    }
  }
  DropMisses(matches);
  return matches;
}

Vector<bool> KeyIndex::Contains(const Batch& keys) const {
  if (ranked_) return Screen(WordsOf(keys.Decoded()));
  Vector<bool> present(keys.size, false);
  bool* flags = present.data();
  for (const RowIndex row : Find(keys).rows) flags[row] = true;
  return present;
}

Vector<RowIndex> KeyIndex::RowsPresent(const Batch& keys) const {
  return ranked_ ? TrueRows(Column::Of(TypeKind::kBool, Contains(keys))) : Find(keys).rows;
}

}  // namespace bqemu
