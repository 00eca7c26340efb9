#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bqemu/column/batch.h"
#include "bqemu/column/builder.h"
#include "bqemu/column/key_packer.h"
#include "bqemu/column/word_table.h"

namespace bqemu {

// Numbers distinct rows of key columns from 0, in the order they come. It is the table behind
// GROUP BY, DISTINCT and PARTITION BY. Keys are the same as GROUP BY has it: NULL is NULL.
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

  // Writes each row's number, or kNoRow. Several threads may call it at once.
  void Find(std::span<const Column> keys, size_t rows, RowIndex* ids) const;

  // Row i holds key number i.
  const std::vector<Column>& keys() const { return stored_; }

 private:
  bool is_dense() const { return !array_.empty(); }

  Vector<uint64_t> WordsFor(std::span<const Column> keys, size_t rows);
  void Reindex();
  void ReserveHashed(size_t keys);
  size_t InsertDense(std::span<const uint64_t> words, RowIndex* ids, RowIndex* new_rows);
  size_t InsertHashed(std::span<const uint64_t> words, RowIndex* ids, RowIndex* new_rows);
  void Store(std::span<const Column> keys, Rows rows);

  size_t expected_rows_;
  size_t size_ = 0;
  std::optional<KeyPacker> packer_;  // Empty once keys are hashed.
  Vector<RowIndex> array_;
  WordTable hashed_;
  std::vector<ColumnBuilder> builders_;
  std::vector<Column> stored_;
};

}  // namespace bqemu
