#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "bqemu/column/batch.h"
#include "bqemu/column/builder.h"
#include "bqemu/column/key_packer.h"

namespace bqemu {

// Numbers distinct rows of key columns from 0, in the order they come. It is the one table behind
// GROUP BY, DISTINCT, joins and IN. Keys are the same as GROUP BY has it: NULL is NULL.
//
// Each row becomes a word. Integers and short texts pack into it exactly, and then index a plain
// array if their range is dense; other keys hash into it, and a match is checked against the stored
// key.
class KeyTable {
 public:
  // `expected_rows` is how many rows may be inserted in all, which bounds what counts as dense.
  KeyTable(std::span<const Type> types, size_t expected_rows);

  size_t size() const { return size_; }

  // Writes each row's number to `ids`, and returns the rows that were the first with their key.
  Vector<RowIndex> Insert(std::span<const Column> keys, size_t rows, RowIndex* ids);

  // After the last Insert, makes Find quicker for keys that are not there.
  void ScreenLookups();

  // Writes each row's number, or kNoRow. Several threads may call it at once.
  void Find(std::span<const Column> keys, size_t rows, RowIndex* ids) const;

  // The same, but it returns the rows whose key is there.
  Vector<RowIndex> FindPresent(std::span<const Column> keys, size_t rows, RowIndex* ids) const;

  // Flags those rows. Without their numbers, a screen may be all that it has to read.
  Column Contains(std::span<const Column> keys, size_t rows) const;

  // Row i holds key number i.
  const std::vector<Column>& keys() const { return stored_; }

 private:
  struct [[gnu::packed, gnu::aligned(4)]] Slot {
    uint64_t word;
    RowIndex id;  // kNoRow if the slot is empty.
  };

  bool is_dense() const { return !array_.empty(); }
  size_t Home(uint64_t word) const;

  Vector<uint64_t> WordsFor(std::span<const Column> keys, size_t rows);
  void Reindex();
  void ReserveSlots(size_t keys);
  void Place(Slot slot);
  size_t InsertDense(std::span<const uint64_t> words, RowIndex* ids, RowIndex* new_rows);
  size_t InsertHashed(std::span<const uint64_t> words, RowIndex* ids, RowIndex* new_rows);

  Vector<uint8_t> Screen(std::span<const uint64_t> words) const;
  void FindScreened(std::span<const uint64_t> words, RowIndex* ids) const;
  void Store(std::span<const Column> keys, Rows rows);
  Vector<uint8_t> FalseMatches(std::span<const Column> keys, Rows ids) const;
  RowIndex FindByKey(std::span<const Column> keys, size_t row, uint64_t word) const;

  size_t expected_rows_;
  size_t size_ = 0;
  std::optional<KeyPacker> packer_;  // Empty once keys are hashed.
  Vector<RowIndex> array_;
  Vector<Slot> slots_;
  int slot_bits_ = 0;
  Vector<uint64_t> screen_;  // A bit for each word that may be there; far smaller than the table.
  bool screens_exactly_ = false;
  std::vector<ColumnBuilder> builders_;
  std::vector<Column> stored_;
};

// The rows of each group, listed group after group in their original order.
struct GroupedRows {
  Vector<RowIndex> rows;
  Vector<ArrayCell> groups;  // Where each group is in `rows`.
};

// Rows whose id is kNoRow are left out.
GroupedRows GroupRows(Rows ids, size_t groups);

// Splits `batch` by `keys`, an INT64 column without NULLs, and visits the rows of each key.
void ForEachKey(const Column& keys, const Batch& batch,
                absl::FunctionRef<void(int64_t, Batch)> visit);

}  // namespace bqemu
