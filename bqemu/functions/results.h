#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <type_traits>

#include "bqemu/base/limits.h"
#include "bqemu/functions/arguments.h"

// The C++ types that a per-row function may return, and how each is written to a column.
//
//   T                  a scalar or an ArrayWriter; text is copied, so it may be in call.scratch()
//   std::optional<T>   T or NULL
//   RowResult<T>       T, NULL or call.Fail(...)

namespace bqemu {

// Builds one ARRAY result: add the elements, then return it.
template <typename T>
class ArrayWriter {
 public:
  explicit ArrayWriter(Call& call) : elements_(&call.elements()), first_(elements_->size()) {}

  size_t size() const { return elements_->size() - first_; }
  void AddNull() { elements_->AddNull(); }
  void Add(const T& element) {
    Pace(elements_->size());
    if constexpr (std::is_same_v<CellOf<T>, TextCell>) {
      elements_->AddText(element);
    } else {
      elements_->Add(element);
    }
  }

  ArrayCell cell() const {
    if (elements_->size() >= kNoRow)
      FailAs(Reason::kResourcesExceeded, "Arrays hold too many elements");
    return {static_cast<RowIndex>(first_), static_cast<RowIndex>(size())};
  }

 private:
  ColumnBuilder* elements_;
  size_t first_;
};

template <typename T>
struct SqlType<ArrayWriter<T>> {
  using Cell = ArrayCell;
  static TypePattern Pattern() {
    return std::is_same_v<T, Range> ? TypePattern(kAnyType)
                                    : Type::Array(SqlType<T>::Pattern().type);
  }
};

// Strips std::optional or RowResult.
template <typename R>
struct ResultValue : std::type_identity<R> {};
template <typename T>
struct ResultValue<std::optional<T>> : std::type_identity<T> {};
template <typename T>
struct ResultValue<RowResult<T>> : std::type_identity<T> {};

// The part of writing a result that is the same for every type.
class ResultColumn {
 public:
  // `null_rows` are NULL from the start.
  ResultColumn(Call& call, size_t cell_width, Buffer null_rows);

  const uint8_t* initial_nulls() const { return initial_nulls_.data<const uint8_t>(); }
  void SetNull(size_t row);
  Column Finish();

 protected:
  template <typename Cell>
  Cell* cells() const {
    return cells_.data<Cell>();
  }
  void SetText(size_t row, std::string_view text) {
    if (text.size() <= TextCell::kInlineBytes) {
      cells<TextCell>()[row] = TextCell(text);
    } else {
      SetLongText(row, text);
    }
  }

 private:
  void SetLongText(size_t row, std::string_view text);

  Call& call_;
  size_t cell_width_;
  Buffer cells_;
  Buffer initial_nulls_;
  Buffer added_nulls_;
  std::unique_ptr<ColumnBuilder> text_;
};

template <typename T>
class ResultWriter : public ResultColumn {
 public:
  explicit ResultWriter(Call& call, Buffer null_rows = {})
      : ResultColumn(call, sizeof(CellOf<T>), std::move(null_rows)), cells_(cells<CellOf<T>>()) {}

  void Set(size_t row, const T& value) {
    if constexpr (std::is_same_v<CellOf<T>, TextCell>) {
      SetText(row, value);
    } else if constexpr (std::is_same_v<CellOf<T>, ArrayCell>) {
      cells_[row] = value.cell();
    } else {
      cells_[row] = std::bit_cast<CellOf<T>>(value);
    }
  }
  void Set(size_t row, const std::optional<T>& value) { value ? Set(row, *value) : SetNull(row); }

 private:
  CellOf<T>* cells_;
};

}  // namespace bqemu
