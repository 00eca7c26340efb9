#pragma once

#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "bqemu/base/buffer.h"
#include "bqemu/column/column.h"

namespace bqemu {

class ThreadPool;

// What a builder does with long text and with repeated arrays that it takes from other columns.
enum class TextPolicy : uint8_t {
  kShare,  // Points to it, which keeps all of the source's text alive.
  kCopy,   // For what will be kept: holds just its own text.
};

// Makes a flat column by appending rows.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(Type type, TextPolicy policy = TextPolicy::kShare);

  const Type& type() const { return type_; }
  size_t size() const { return size_; }
  void Reserve(size_t rows) { cells_.reserve(rows * width_); }

  // `Cell` is the type's cell, or something with its layout, such as Date. Not for text.
  template <typename Cell>
  void Add(const Cell& cell) {
    std::memcpy(cells_.Extend(sizeof cell), &cell, sizeof cell);
    ++size_;
  }
  void AddText(std::string_view text) { Add(Keep(text)); }
  void AddNull();
  void AddValue(const Value& value);

  // For an ARRAY, append to elements() and then call CloseArray(); likewise for a STRUCT.
  ColumnBuilder& elements() { return children_.front(); }
  ColumnBuilder& field(size_t index) { return children_[index]; }
  void CloseArray();
  void CloseStruct() { ++size_; }

  void Append(const Column& column) { Append(column, 0, column.size()); }
  void Append(const Column& column, size_t offset, size_t count);
  void AppendRows(const Column& column, Rows rows);
  void AppendAll(std::span<const Column> parts, ThreadPool* threads);

  // A cell for `text` that stays valid as long as what this builds.
  TextCell Keep(std::string_view text) {
    if (text.size() <= TextCell::kInlineBytes) return TextCell(text);
    if (text.size() > text_room_) AddTextBlock(text.size());
    const std::string_view kept(text_end_, text.size());
    std::memcpy(text_end_, text.data(), text.size());
    text_end_ += text.size();
    text_room_ -= text.size();
    return TextCell(kept);
  }
  std::shared_ptr<const TextBlocks> text() const { return text_; }

  // The rows so far, without a copy. The builder can go on appending.
  Column Finish();

 private:
  void AppendSlots(const Column& column, Rows slots);
  void AdoptCells(const Column& source, size_t count);
  uint8_t* ExtendNulls(size_t count);
  void AddTextBlock(size_t at_least);
  TextBlocks& MutableText();

  Type type_;
  TextPolicy policy_;
  size_t width_;
  size_t size_ = 0;
  Vector<std::byte> cells_;
  Vector<uint8_t> nulls_;  // Rows past its end are not NULL.
  std::vector<ColumnBuilder> children_;
  size_t closed_elements_ = 0;
  std::shared_ptr<TextBlocks> text_;
  char* text_end_ = nullptr;
  size_t text_room_ = 0;
  size_t text_block_size_ = 128;
};

// The parts, one after another. Parts that are all the same constant give a constant.
Column Concatenate(const Type& type, std::span<const Column> parts,
                   TextPolicy policy = TextPolicy::kShare, ThreadPool* threads = nullptr);

// The values of `column` in `rows` of a new column.
struct Placement {
  Column column;
  Vector<RowIndex> rows;
};

// `base`, with some rows replaced by those of the parts.
Column Overwrite(const Column& base, std::span<const Placement> parts);

}  // namespace bqemu
