#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "bqemu/base/thread_pool.h"
#include "bqemu/column/key_packer.h"
#include "bqemu/column/word_table.h"

namespace bqemu {

// Finds where a word first is in a list. The list is cut by hash into shards that fit the cache,
// so that threads can build their tables side by side.
class ShardedWords {
 public:
  // Writes to `firsts` what Find would give for each of `words`.
  ShardedWords(const Words& words, RowIndex* firsts, ThreadPool* threads);

  size_t size() const { return std::reduce(counts_.begin(), counts_.end()); }

  // Flags those of `words` that may be there, and few others unless most are.
  void Flag(const Words& words, uint8_t* flags) const;

  // Writes the first place of words[rows[i]], or kNoRow, to firsts[i].
  void Find(const Words& words, Rows rows, RowIndex* firsts) const;

  const WordTable& TableOf(uint64_t word) const { return shards_[ShardOf(word)]; }
  void Add(uint64_t word, RowIndex place);

 private:
  struct Stretch;

  size_t ShardOf(uint64_t word) const;
  Stretch SortByShard(const Words& words, size_t begin, size_t end) const;
  void FillShard(size_t shard, std::span<const Stretch> stretches, RowIndex* firsts);

  std::vector<WordTable> shards_;
  std::vector<size_t> counts_;  // Of each shard's words.
  Vector<uint64_t> screen_;     // A bit for each hash that is there; each shard has a range of it.
  int shard_shift_;
};

}  // namespace bqemu
