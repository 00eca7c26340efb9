#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "bqemu/base/buffer.h"
#include "bqemu/column/cells.h"
#include "bqemu/types/type.h"
#include "bqemu/types/value.h"

namespace bqemu {

// Keeps alive the text that a column's cells point into.
struct TextBlocks {
  std::vector<Buffer> owned;
  std::vector<std::shared_ptr<const TextBlocks>> borrowed;
};

// Reads a flat or a constant column alike, by masking the row number.
template <typename Cell>
struct CellReader {
  const Cell* cells;
  const uint8_t* nulls;
  size_t mask;

  const Cell& operator[](size_t row) const { return cells[row & mask]; }
  bool IsNull(size_t row) const { return nulls != nullptr && nulls[row & mask] != 0; }
};

// An immutable sequence of values of one type. Copies, slices and selections share its memory.
//
// Rows map to slots, and a slot holds a cell and a NULL flag. The cell of a NULL slot is safe to
// read but means nothing, except that a NULL ARRAY has length 0 and a NULL STRUCT has NULL fields.
class Column {
 public:
  enum class Encoding : uint8_t {
    kFlat,        // Row i is slot i.
    kConstant,    // Every row is slot 0.
    kDictionary,  // Row i is slot indices[i]. Never the encoding of a child.
  };

  Column() = default;

  // `nulls` is one byte a row, 0 or 1, or empty if no row is NULL.
  static Column Flat(Type type, size_t size, Buffer cells, Buffer nulls = {},
                     std::shared_ptr<const TextBlocks> text = nullptr);
  static Column Array(Type type, size_t size, Buffer cells, Column elements, Buffer nulls = {});
  static Column Struct(Type type, size_t size, std::vector<Column> fields, Buffer nulls = {});
  static Column Constant(const Value& value, size_t size = 1);
  static Column Null(const Type& type, size_t size);
  static Column Sequence(int64_t first, size_t size);  // INT64s counting up.

  template <typename Cell>
  static Column Of(Type type, const Vector<Cell>& cells, Buffer nulls = {}) {
    return Flat(std::move(type), cells.size(), cells.buffer(), std::move(nulls));
  }

  const Type& type() const { return type_; }
  size_t size() const { return size_; }
  bool is_flat() const { return encoding_ == Encoding::kFlat; }
  bool is_constant() const { return encoding_ == Encoding::kConstant; }
  bool is_dictionary() const { return encoding_ == Encoding::kDictionary; }

  // The slots. nulls() is null if none is NULL, though the reverse need not hold.
  template <typename Cell>
  const Cell* cells() const {
    return cells_.data<const Cell>();
  }
  const uint8_t* nulls() const { return nulls_.data<const uint8_t>(); }
  const Buffer& cell_buffer() const { return cells_; }
  const Buffer& null_buffer() const { return nulls_; }
  const RowIndex* indices() const { return indices_.data<const RowIndex>(); }
  const std::shared_ptr<const TextBlocks>& text() const { return text_; }
  const Column& elements() const { return children_->front(); }
  std::span<const Column> field_slots() const { return *children_; }

  // Requires a column that is not a dictionary.
  template <typename Cell>
  CellReader<Cell> Read() const {
    return {cells<Cell>(), nulls(), is_constant() ? 0 : SIZE_MAX};
  }

  // One row at a time, in any encoding.
  size_t Slot(size_t row) const { return is_flat() ? row : is_constant() ? 0 : indices()[row]; }
  bool IsNull(size_t row) const { return nulls_ && nulls()[Slot(row)] != 0; }
  template <typename Cell>
  const Cell& Get(size_t row) const {
    return cells<Cell>()[Slot(row)];
  }
  std::string_view GetText(size_t row) const { return Get<TextCell>(row).view(); }
  Value GetValue(size_t row) const;

  bool HasNull() const;

  // These take constant time.
  Column Slice(size_t offset, size_t count) const;
  Column Repeat(size_t row, size_t count) const;
  Column ElementsAt(size_t row) const;
  Column Field(size_t index) const;

  // The same cells under another type with the same layout, such as BYTES for STRING.
  Column WithType(Type type) const;

  // The rows at `rows`, copied now; never a dictionary. Text and elements are shared.
  Column Gather(Rows rows) const;

  // The same, with NULL for kNoRow.
  Column GatherOrNull(Rows rows) const;

  // A dictionary over these slots, which puts off the copy until someone reads the cells.
  Column WithIndices(Buffer slots, size_t count) const;

  Column Decoded() const&;  // Flat or constant.
  Column Decoded() &&;
  Column Flattened() const;

  // Makes NULL the rows whose byte in `nulls` is 1.
  Column WithNulls(const Buffer& nulls) const;

 private:
  Column GatherSlots(Rows slots) const;

  Type type_;
  size_t size_ = 0;
  Encoding encoding_ = Encoding::kFlat;
  Buffer cells_;
  Buffer nulls_;
  Buffer indices_;
  std::shared_ptr<const std::vector<Column>> children_;
  std::shared_ptr<const TextBlocks> text_;
};

// `count` flags that are set where either input's is; either may be empty.
Buffer UnionOfNulls(const Buffer& a, const Buffer& b, size_t count);

// The rows of a BOOL column that are TRUE.
Vector<RowIndex> TrueRows(const Column& condition);

}  // namespace bqemu
