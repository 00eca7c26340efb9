#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include "bqemu/base/error.h"
#include "bqemu/types/scalars.h"
#include "bqemu/types/type.h"

// How a column stores one value of each type.

namespace bqemu {

using RowIndex = uint32_t;
using Rows = std::span<const RowIndex>;
inline constexpr RowIndex kNoRow = UINT32_MAX;

// STRING, BYTES or JSON: a length, then either the text, padded with zeros, or its first four
// bytes and a pointer to all of it.
class TextCell {
 public:
  static constexpr size_t kInlineBytes = 12;

  TextCell() = default;

  // Longer text than kInlineBytes must outlive the cell.
  explicit TextCell(std::string_view text) : head_(text.size()) {
    const char* data = text.data();
    const size_t size = text.size();
    if (size < 4) {
      for (size_t i = 0; i < size; ++i)
        head_ |= uint64_t{static_cast<uint8_t>(data[i])} << (32 + 8 * i);
      return;
    }
    head_ |= Load<uint32_t>(data) << 32;
    if (size > kInlineBytes) {
      tail_ = reinterpret_cast<uintptr_t>(data);
    } else if (size > 8) {
      tail_ = Load<uint64_t>(data + size - 8) >> (8 * (kInlineBytes - size));
    } else {
      tail_ = Load<uint32_t>(data + size - 4) >> (8 * (8 - size));
    }
  }

  size_t size() const { return static_cast<uint32_t>(head_); }
  bool is_inline() const { return size() <= kInlineBytes; }
  uint64_t head() const { return head_; }
  uint64_t tail() const { return tail_; }

  // Short text lives in the cell itself, so the view lasts only as long as this very cell.
  std::string_view view() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const char* outside = reinterpret_cast<const char*>(tail_);
    return {is_inline() ? reinterpret_cast<const char*>(this) + 4 : outside, size()};
  }

  friend bool operator==(const TextCell& a, const TextCell& b) {
    return a.head_ == b.head_ && (a.tail_ == b.tail_ || (!a.is_inline() && a.view() == b.view()));
  }
  friend std::strong_ordering operator<=>(const TextCell& a, const TextCell& b) {
    const uint32_t x = std::byteswap(static_cast<uint32_t>(a.head_ >> 32));
    const uint32_t y = std::byteswap(static_cast<uint32_t>(b.head_ >> 32));
    return x != y ? x <=> y : a.view() <=> b.view();
  }

 private:
  template <typename Word>
  static uint64_t Load(const char* data) {
    Word word;
    std::memcpy(&word, data, sizeof word);
    return word;
  }

  uint64_t head_ = 0;
  uint64_t tail_ = 0;
};

// A run of rows in an ARRAY column's elements.
struct ArrayCell {
  RowIndex offset = 0;
  RowIndex length = 0;
};

// Calls `visit` with a default value of the cell type of a scalar `kind`.
template <typename Visitor>
decltype(auto) VisitScalarCell(TypeKind kind, Visitor&& visit) {
  using enum TypeKind;
  switch (kind) {
    case kBool:
      return visit(bool{});
    case kInt64:
    case kDate:
    case kTime:
    case kDatetime:
    case kTimestamp:
      return visit(int64_t{});
    case kFloat64:
      return visit(double{});
    case kNumeric:
      return visit(Numeric{});
    case kBigNumeric:
      return visit(BigNumeric{});
    case kInterval:
      return visit(Interval{});
    case kRange:
      return visit(Range{});
    case kString:
    case kBytes:
    case kJson:
      return visit(TextCell{});
    case kArray:
    case kStruct:
      break;
  }
  InternalError("a scalar type was expected");
}

inline bool HasInt64Cells(const Type& type) {
  return type.is(TypeKind::kInt64) ||
         (type.kind() >= TypeKind::kDate && type.kind() <= TypeKind::kTimestamp);
}

inline bool HasTextCells(const Type& type) {
  return type.is(TypeKind::kString) || type.is(TypeKind::kBytes) || type.is(TypeKind::kJson);
}

// In bytes. A STRUCT has no cells of its own.
inline size_t CellWidth(const Type& type) {
  if (type.is_struct()) return 0;
  if (type.is_array()) return sizeof(ArrayCell);
  return VisitScalarCell(type.kind(), [](auto cell) { return sizeof cell; });
}

}  // namespace bqemu
