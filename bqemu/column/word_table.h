#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "bqemu/column/column.h"
#include "bqemu/column/hash.h"

namespace bqemu {

// A hash table from words to ids, by linear probing. It grows only when told to.
class WordTable {
 public:
  // How many words ahead a loop should fetch its slot.
  static constexpr size_t kPrefetchDistance = 16;

  bool HasRoomFor(size_t words) const { return 2 * words < slots_.size(); }

  // Makes room for about `words` in all, which must be no fewer than it has.
  void Resize(size_t words);

  // Writes each word's id. One that is new gets `new_id(its index)`.
  template <typename NewId>
  void Insert(std::span<const uint64_t> words, RowIndex* ids, NewId new_id) {
    Slot* slots = slots_.data();
    for (RowIndex i = 0; i < words.size(); ++i) {
      Pace(i);
      if (i + kPrefetchDistance < words.size()) Prefetch(words[i + kPrefetchDistance]);
      Slot& slot = slots[Search(words[i])];
      if (slot.id == kNoRow) slot = {words[i], new_id(i)};
      ids[i] = slot.id;
    }
  }

  // Adds the word even if it is there, as it is when two keys have one hash.
  void Add(uint64_t word, RowIndex id);

  void Prefetch(uint64_t word) const { __builtin_prefetch(&slots_[Home(word)]); }

  // The word's id, or kNoRow.
  RowIndex Find(uint64_t word) const { return slots_[Search(word)].id; }

  // Of the ids that `hash` has, the one that is a row of `stored` equal to `row` of `keys`.
  RowIndex FindByKey(uint64_t hash, std::span<const Column> keys, size_t row,
                     std::span<const Column> stored) const;

 private:
  struct [[gnu::packed, gnu::aligned(4)]] Slot {
    uint64_t word;
    RowIndex id;  // kNoRow if the slot is empty.
  };

  size_t Home(uint64_t word) const { return MixBits(word) >> shift_; }
  size_t After(size_t at) const { return (at + 1) & (slots_.size() - 1); }

  // The first slot that has the word or is empty.
  size_t Search(uint64_t word) const {
    size_t at = Home(word);
    while (slots_[at].word != word && slots_[at].id != kNoRow) at = After(at);
    return at;
  }

  Vector<Slot> slots_;
  int shift_ = 0;
};

// The rows of `keys` that a hash took to a row of `stored` with another key. Skips kNoRow.
Vector<RowIndex> FalseMatches(std::span<const Column> keys, std::span<const Column> stored,
                              Rows ids);

}  // namespace bqemu
