#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bqemu/column/batch.h"

namespace bqemu {

class ThreadPool;

// A word for each row of some keys: its cell less `base`.
struct Words {
  std::span<const uint64_t> cells;
  uint64_t base = 0;
  Vector<uint64_t> storage;  // Of the cells, unless they are a column's.
  Vector<uint8_t> outside;   // Flags the rows that have no word. Empty if all have one.

  uint64_t operator[](size_t row) const { return cells[row] - base; }
};

// Packs a row of integer keys into one word, as offsets within the range that each key has shown.
// A constant key takes no bits, and few enough bits can index an array. Text of up to seven bytes
// counts as an integer.
class KeyPacker {
 public:
  static bool Supports(const Type& type) {
    return HasInt64Cells(type) || HasTextCells(type) || type.is(TypeKind::kBool);
  }

  explicit KeyPacker(size_t keys) : fields_(keys) {}

  // One with just the bits that `keys` need, if a word can hold them.
  static std::optional<KeyPacker> Fitting(const Batch& keys, ThreadPool* threads);

  int bits() const { return bits_; }

  // Some keys need no packing: their words are the cells of their one column, less this. A row that
  // is out of range then has a word that no row in range has.
  std::optional<uint64_t> BaseOfCells(const Batch& keys) const;

  // Returns false if some row is out of range, and then sets its byte in `outside`, if given.
  bool Pack(std::span<const Column> keys, size_t size, uint64_t* words,
            uint8_t* outside = nullptr) const;

  // Widens the ranges to cover `keys`, with room to spare as long as that stays within
  // `preferred_bits`. Returns false if a word cannot hold them.
  bool Widen(std::span<const Column> keys, int preferred_bits);

 private:
  struct BitField {
    bool seen = false;  // Whether a value other than NULL was.
    int64_t base = 0;
    int bits = 0;
    bool nullable = false;  // NULL takes one more bit.

    uint64_t mask() const { return bits == 64 ? UINT64_MAX : (uint64_t{1} << bits) - 1; }
  };

  static bool PackField(const Column& numbers, BitField field, int shift, uint64_t* words,
                        uint8_t* outside);

  std::vector<BitField> fields_;
  int bits_ = 0;
};

// The least and greatest value of a column with int64_t cells; empty if all are NULL.
std::optional<std::pair<int64_t, int64_t>> Int64Bounds(const Column& column);

}  // namespace bqemu
