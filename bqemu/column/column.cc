#include "bqemu/column/column.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/vectorized.h"
#include "bqemu/column/builder.h"
#include "bqemu/column/copy_cells.h"

namespace bqemu {
namespace {

template <typename Transform>
std::shared_ptr<const std::vector<Column>> MapFields(std::span<const Column> fields,
                                                     Transform transform) {
  CheckStack();
  std::vector<Column> mapped;
  mapped.reserve(fields.size());
  for (const Column& field : fields) mapped.push_back(transform(field));
  return std::make_shared<const std::vector<Column>>(std::move(mapped));
}

// The low bits of 8 bytes. The multiplication moves them into the word's top byte.
uint8_t PackFlags(const uint8_t* flags) {
  uint64_t word = 0;
  std::memcpy(&word, flags, sizeof word);
  return (word & 0x0101'0101'0101'0101) * 0x0102'0408'1020'4080 >> 56;
}

// For each byte, the places of its bits that are set.
constexpr auto kPlacesOfBits = [] {
  std::array<std::array<RowIndex, 8>, 256> places{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    size_t count = 0;
    for (uint32_t bits = byte; bits != 0; bits &= bits - 1)
      places[byte][count++] = std::countr_zero(bits);
  }
  return places;
}();

BQEMU_VECTORIZED void CountFrom(int64_t first, std::span<int64_t> cells) {
  std::ranges::iota(cells, first);
}

// Eight rows at a time, with no branch that the data could mislead. Returns how many it wrote.
BQEMU_VECTORIZED size_t ListTrueRows(const uint8_t* values, const uint8_t* nulls, size_t size,
                                     RowIndex* rows) {
  using EightRows [[gnu::vector_size(8 * sizeof(RowIndex))]] = RowIndex;
  RowIndex* out = rows;
  RowIndex row = 0;
  for (; row + 8 <= size; row += 8) {
    const uint8_t bits = PackFlags(values + row) & ~(nulls == nullptr ? 0 : PackFlags(nulls + row));
    EightRows places;
    std::memcpy(&places, &kPlacesOfBits[bits], sizeof places);
    places += row;
    std::memcpy(out, &places, sizeof places);
    out += std::popcount(bits);
  }
  for (; row < size; ++row) {
    *out = row;
    out += nulls == nullptr ? values[row] : values[row] & ~nulls[row];
  }
  return out - rows;
}

}  // namespace

Column Column::Flat(Type type, size_t size, Buffer cells, Buffer nulls,
                    std::shared_ptr<const TextBlocks> text) {
  Column column;
  column.type_ = std::move(type);
  column.size_ = size;
  column.cells_ = std::move(cells);
  column.nulls_ = std::move(nulls);
  column.text_ = std::move(text);
  return column;
}

Column Column::Array(Type type, size_t size, Buffer cells, Column elements, Buffer nulls) {
  Column column = Flat(std::move(type), size, std::move(cells), std::move(nulls));
  column.children_ = std::make_shared<const std::vector<Column>>(1, std::move(elements).Decoded());
  return column;
}

Column Column::Struct(Type type, size_t size, std::vector<Column> fields, Buffer nulls) {
  Column column = Flat(std::move(type), size, {}, std::move(nulls));
  for (Column& field : fields) field = std::move(field).Decoded();
  column.children_ = std::make_shared<const std::vector<Column>>(std::move(fields));
  return column;
}

Column Column::Constant(const Value& value, size_t size) {
  ColumnBuilder builder(value.type());
  builder.AddValue(value);
  Column column = builder.Finish();
  column.encoding_ = Encoding::kConstant;
  column.size_ = size;
  return column;
}

Column Column::Null(const Type& type, size_t size) { return Constant(Value::Null(type), size); }

Column Column::Sequence(int64_t first, size_t size) {
  Vector<int64_t> cells(size);
  CountFrom(first, cells);
  return Of(TypeKind::kInt64, cells);
}

Value Column::GetValue(size_t row) const {
  if (IsNull(row)) return Value::Null(type_);
  if (children_ == nullptr) {
    return VisitScalarCell(type_.kind(), [&]<typename Cell>(Cell) {
      if constexpr (std::is_same_v<Cell, TextCell>) {
        return Value(type_, std::string(GetText(row)));
      } else {
        return Value(type_, Get<Cell>(row));
      }
    });
  }
  CheckStack();
  std::vector<Value> children;
  if (type_.is_struct()) {
    for (const Column& field : *children_) children.push_back(field.GetValue(Slot(row)));
  } else {
    const ArrayCell array = Get<ArrayCell>(row);
    children.reserve(array.length);
    for (size_t i = 0; i < array.length; ++i) {
      Pace(i);
      children.push_back(elements().GetValue(array.offset + i));
    }
  }
  return {type_, std::make_shared<const std::vector<Value>>(std::move(children))};
}

bool Column::HasNull() const {
  if (!nulls_ || size_ == 0) return false;
  if (is_flat()) return std::memchr(nulls(), 1, size_) != nullptr;
  if (is_constant()) return IsNull(0);
  return std::any_of(indices(), indices() + size_, [&](RowIndex slot) { return nulls()[slot]; });
}

Column Column::Slice(size_t offset, size_t count) const {
  Column slice = *this;
  slice.size_ = count;
  if (is_dictionary()) {
    slice.indices_ = indices_.Advanced(offset * sizeof(RowIndex));
  } else if (is_flat() && count != size_) {
    slice.cells_ = cells_.Advanced(offset * CellWidth(type_));
    slice.nulls_ = nulls_.Advanced(offset);
    if (type_.is_struct()) {
      slice.children_ =
          MapFields(*children_, [&](const Column& field) { return field.Slice(offset, count); });
    }
  }
  return slice;
}

Column Column::Repeat(size_t row, size_t count) const {
  Column repeated = *this;
  if (const size_t slot = Slot(row); slot != 0) {
    repeated.encoding_ = Encoding::kFlat;
    repeated.size_ = SIZE_MAX;
    repeated = repeated.Slice(slot, 1);
  }
  repeated.encoding_ = Encoding::kConstant;
  repeated.indices_ = {};
  repeated.size_ = count;
  return repeated;
}

Column Column::ElementsAt(size_t row) const {
  const ArrayCell array = Get<ArrayCell>(row);
  return elements().Slice(array.offset, array.length);
}

Column Column::Field(size_t index) const {
  const Column& field = (*children_)[index];
  if (is_flat()) return field;
  return is_constant() ? field.Repeat(0, size_) : field.WithIndices(indices_, size_);
}

Column Column::WithType(Type type) const {
  Column retyped = *this;
  if (children_ != nullptr) {
    size_t index = 0;
    retyped.children_ = MapFields(*children_, [&](const Column& child) {
      return child.WithType(type.is_array() ? type.element() : type.fields()[index++].type);
    });
  }
  retyped.type_ = std::move(type);
  return retyped;
}

Column Column::GatherSlots(Rows slots) const {
  Column gathered = Flat(type_, slots.size(), {}, {}, text_);
  if (nulls_) {
    gathered.nulls_ = Buffer(slots.size());
    GatherCells(nulls_.data(), 1, slots, gathered.nulls_.data());
  }
  if (type_.is_struct()) {
    gathered.children_ =
        MapFields(*children_, [&](const Column& field) { return field.Gather(slots); });
    return gathered;
  }
  const size_t width = CellWidth(type_);
  gathered.children_ = children_;
  gathered.cells_ = Buffer(slots.size() * width);
  GatherCells(cells_.data(), width, slots, gathered.cells_.data());
  return gathered;
}

Column Column::Gather(Rows rows) const {
  if (is_constant()) return Slice(0, rows.size());
  if (is_flat()) return GatherSlots(rows);
  Vector<RowIndex> slots(rows.size());
  GatherCells(indices_.data(), sizeof(RowIndex), rows, slots.buffer().data());
  return GatherSlots(slots);
}

Column Column::GatherOrNull(Rows rows) const {
  const auto present = std::ranges::find_if(rows, [](RowIndex row) { return row != kNoRow; });
  if (present == rows.end()) return Null(type_, rows.size());
  if (!std::ranges::contains(rows, kNoRow)) return Gather(rows);
  Vector<RowIndex> readable(rows.size());
  Vector<uint8_t> missing(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    missing[i] = rows[i] == kNoRow;
    readable[i] = rows[i] == kNoRow ? *present : rows[i];
  }
  return Gather(readable).WithNulls(missing.buffer());
}

Column Column::WithIndices(Buffer slots, size_t count) const {
  Column selected = *this;
  selected.size_ = count;
  if (!is_constant()) {
    selected.encoding_ = Encoding::kDictionary;
    selected.indices_ = std::move(slots);
  }
  return selected;
}

Column Column::Decoded() const& {
  return is_dictionary() ? GatherSlots({indices(), size_}) : *this;
}

Column Column::Decoded() && {
  return is_dictionary() ? GatherSlots({indices(), size_}) : std::move(*this);
}

Column Column::Flattened() const {
  return is_constant() ? GatherSlots(Vector<RowIndex>(size_, 0)) : Decoded();
}

Column Column::WithNulls(const Buffer& nulls) const {
  if (!nulls) return *this;
  Column column = Flattened();
  column.nulls_ = UnionOfNulls(column.nulls_, nulls, size_);
  if (type_.is_struct()) {
    column.children_ =
        MapFields(*column.children_, [&](const Column& field) { return field.WithNulls(nulls); });
  } else if (type_.is_array()) {
    column.cells_ = Buffer::Copy(std::span(column.cells<ArrayCell>(), size_));
    for (size_t row = 0; row < size_; ++row) {
      if (nulls.data<uint8_t>()[row] != 0) column.cells_.data<ArrayCell>()[row] = {};
    }
  }
  return column;
}

Buffer UnionOfNulls(const Buffer& a, const Buffer& b, size_t count) {
  if (!a || !b) return a ? a : b;
  Buffer either(count);
  std::transform(a.data(), a.data() + count, b.data(), either.data(), std::bit_or());
  return either;
}

Vector<RowIndex> TrueRows(const Column& condition) {
  if (condition.is_dictionary()) return TrueRows(condition.Decoded());
  const size_t size = condition.size();
  if (size == 0) return {};
  const auto* values = condition.cells<uint8_t>();
  const uint8_t* nulls = condition.nulls();
  if (condition.is_constant() && (condition.IsNull(0) || values[0] == 0)) return {};
  Vector<RowIndex> rows(size);
  if (condition.is_constant()) {
    std::ranges::iota(rows, 0);
  } else {
    rows.resize(ListTrueRows(values, nulls, size, rows.data()));
  }
  return rows;
}

}  // namespace bqemu
