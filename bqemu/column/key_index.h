#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "bqemu/base/thread_pool.h"
#include "bqemu/column/batch.h"
#include "bqemu/column/key_packer.h"
#include "bqemu/column/ranked_bits.h"
#include "bqemu/column/sharded_words.h"

namespace bqemu {

// Finds the first row with a key, among rows that are all at hand. It is what joins and IN look
// into, from any number of threads. Keys are the same as GROUP BY has it: NULL is NULL.
//
// Keys that pack into a small range are a bit each, and the rest are hashed.
class KeyIndex {
 public:
  struct Matches {
    Vector<RowIndex> rows;    // Of those looked up, the ones whose key is there.
    Vector<RowIndex> firsts;  // For each of them, the first indexed row with that key.
  };

  KeyIndex(const Batch& keys, ThreadPool* threads);

  // How many keys are distinct.
  size_t size() const { return ranked_ ? ranked_->size() : hashed_->size(); }

  // For each indexed row, the first with its key. It can be taken once.
  Vector<RowIndex> TakeFirstRows();

  Matches Find(const Batch& keys) const;

  // Just which rows have a match, as flags or as a list. That may take less work than Find.
  Vector<bool> Contains(const Batch& keys) const;
  Vector<RowIndex> RowsPresent(const Batch& keys) const;

 private:
  Words WordsOf(const Batch& keys, ThreadPool* threads = nullptr) const;
  void OrderByRank(const Words& words, ThreadPool* threads);
  void SeparateCollisions(const Words& hashes, ThreadPool* threads);
  Vector<bool> Screen(const Words& words) const;

  Batch keys_;
  std::optional<KeyPacker> packer_;  // Empty if words are hashes, whose matches must be checked.
  std::optional<RankedBits> ranked_;
  std::optional<ShardedWords> hashed_;  // If not ranked.
  Vector<RowIndex> by_rank_;            // Empty if the row of each rank is that very number.
  Vector<RowIndex> first_rows_;         // May be empty if no key repeats.
};

}  // namespace bqemu
