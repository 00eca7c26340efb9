#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "bqemu/base/thread_pool.h"
#include "bqemu/column/key_packer.h"

namespace bqemu {

// A set of small words as a bit each, which can also tell how many members are below a word.
class RankedBits {
 public:
  // The words are all below `range`.
  RankedBits(const Words& words, size_t range, ThreadPool* threads);

  size_t size() const { return size_; }

  // Flags those of `words` that are members. They may be of any size.
  void Flag(const Words& words, uint8_t* flags) const;

  // Writes the rank of the member words[rows[i]] to ranks[i].
  void Rank(const Words& words, Rows rows, RowIndex* ranks) const;

 private:
  Vector<uint64_t> bits_;   // The last of them are past the range, and so clear.
  Vector<RowIndex> ranks_;  // At the start of each 64 bits.
  size_t size_ = 0;
};

}  // namespace bqemu
