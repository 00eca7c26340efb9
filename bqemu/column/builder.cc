#include "bqemu/column/builder.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"
#include "bqemu/base/thread_pool.h"
#include "bqemu/column/copy_cells.h"

namespace bqemu {
namespace {

bool IsSameConstant(const Column& a, const Column& b) {
  if (!a.is_constant() || !b.is_constant() || a.IsNull(0) != b.IsNull(0)) return false;
  if (a.IsNull(0)) return true;
  if (a.type().is_array() || a.type().is_struct()) return false;
  return std::memcmp(a.cells<std::byte>(), b.cells<std::byte>(), CellWidth(a.type())) == 0;
}

// Whether `b` is the slice of one scalar column that comes right after `a`.
bool Continues(const Column& a, const Column& b) {
  const auto follows = [&](const Buffer& x, const Buffer& y, size_t width) {
    return x.SharesBlockWith(y) && (!x || x.data() + a.size() * width == y.data());
  };
  return a.is_flat() && b.is_flat() && !a.type().is_struct() && !a.type().is_array() &&
         a.text() == b.text() && follows(a.cell_buffer(), b.cell_buffer(), CellWidth(a.type())) &&
         follows(a.null_buffer(), b.null_buffer(), 1);
}

// Copies what `slots`, the cells or the NULL flags of `column`, hold for `count` rows from
// `offset`.
void CopyRows(const Column& column, const Buffer& slots, size_t width, size_t offset, size_t count,
              void* to) {
  auto* bytes = static_cast<std::byte*>(to);
  if (column.is_constant()) return FillCells(slots.data(), width, count, bytes);
  if (column.is_flat()) return CopyBytes(to, slots.data() + offset * width, count * width);
  GatherCells(slots.data(), width, {column.indices() + offset, count}, bytes);
}

// For parts whose arrays are all runs of the same elements, which then need no copy.
Column ConcatenateRuns(const Type& type, std::span<const Column> parts, ThreadPool* threads) {
  static_assert(sizeof(ArrayCell) == sizeof(int64_t));
  std::vector<Column> runs;
  runs.reserve(parts.size());
  for (const Column& part : parts) {
    const Column flat = part.Flattened();
    runs.push_back(
        Column::Flat(TypeKind::kInt64, flat.size(), flat.cell_buffer(), flat.null_buffer()));
  }
  const Column all = Concatenate(TypeKind::kInt64, runs, TextPolicy::kShare, threads);
  return Column::Array(type, all.size(), all.cell_buffer(), parts[0].elements(), all.null_buffer());
}

}  // namespace

ColumnBuilder::ColumnBuilder(Type type, TextPolicy policy)
    : type_(std::move(type)), policy_(policy), width_(CellWidth(type_)) {
  if (type_.is_array()) children_.emplace_back(type_.element(), policy);
  if (!type_.is_struct()) return;
  CheckStack();
  children_.reserve(type_.fields().size());
  for (const Field& field : type_.fields()) children_.emplace_back(field.type, policy);
}

uint8_t* ColumnBuilder::ExtendNulls(size_t count) {
  nulls_.resize(size_, 0);
  return nulls_.Extend(count);
}

void ColumnBuilder::AddNull() {
  *ExtendNulls(1) = 1;
  cells_.resize(cells_.size() + width_, std::byte{0});
  if (type_.is_struct()) {
    for (ColumnBuilder& child : children_) child.AddNull();
  }
  ++size_;
}

void ColumnBuilder::AddValue(const Value& value) {
  std::visit(Overloaded{[&](std::monostate) { AddNull(); },
                        [&](const std::string& text) { AddText(text); },
                        [&](const Value::Children& children) {
                          for (size_t i = 0; i < children->size(); ++i) {
                            children_[type_.is_array() ? 0 : i].AddValue((*children)[i]);
                          }
                          type_.is_array() ? CloseArray() : CloseStruct();
                        },
                        [&](const auto& cell) { Add(cell); }},
             value.data());
}

void ColumnBuilder::CloseArray() {
  const size_t end = elements().size();
  if (end >= kNoRow) FailAs(Reason::kResourcesExceeded, "Arrays hold too many elements");
  Add(ArrayCell{static_cast<RowIndex>(closed_elements_),
                static_cast<RowIndex>(end - closed_elements_)});
  closed_elements_ = end;
}

void ColumnBuilder::Append(const Column& column, size_t offset, size_t count) {
  if (count == 0) return;
  if (column.is_dictionary()) return AppendSlots(column, {column.indices() + offset, count});
  const bool constant = column.is_constant();
  if (constant && type_.is_struct()) return AppendSlots(column, Vector<RowIndex>(count, 0));
  if (column.nulls() != nullptr &&
      (constant ? column.IsNull(0) : std::memchr(column.nulls() + offset, 1, count) != nullptr)) {
    CopyRows(column, column.null_buffer(), 1, offset, count, ExtendNulls(count));
  }
  if (type_.is_struct()) {
    for (size_t i = 0; i < children_.size(); ++i) {
      children_[i].Append(column.field_slots()[i], offset, count);
    }
  } else {
    CopyRows(column, column.cell_buffer(), width_, offset, count, cells_.Extend(count * width_));
  }
  AdoptCells(column, count);
}

void ColumnBuilder::AppendRows(const Column& column, Rows rows) {
  if (rows.empty()) return;
  if (column.is_constant()) return Append(column, 0, rows.size());
  if (column.is_flat()) return AppendSlots(column, rows);
  Vector<RowIndex> slots(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) slots[i] = column.indices()[rows[i]];
  AppendSlots(column, slots);
}

void ColumnBuilder::AppendAll(std::span<const Column> parts, ThreadPool* threads) {
  size_t rows = 0;
  for (const Column& part : parts) rows += part.size();
  Reserve(size_ + rows);
  if (threads == nullptr || rows <= kStretch / 2 || type_.is_struct() || type_.is_array()) {
    for (const Column& part : parts) {
      if (rows > kStretch) CheckInterruption();
      Append(part);
    }
    return;
  }
  std::vector<size_t> starts(parts.size());
  std::transform_exclusive_scan(parts.begin(), parts.end(), starts.begin(), size_t{0}, std::plus(),
                                std::mem_fn(&Column::size));
  std::byte* cells = cells_.Extend(rows * width_);
  uint8_t* nulls = std::ranges::any_of(parts, &Column::nulls) ? ExtendNulls(rows) : nullptr;
  const auto copy = [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Column& part = parts[i];
      if (part.size() == 0) continue;
      CopyRows(part, part.cell_buffer(), width_, 0, part.size(), cells + starts[i] * width_);
      if (part.nulls() != nullptr) {
        CopyRows(part, part.null_buffer(), 1, 0, part.size(), nulls + starts[i]);
      } else if (nulls != nullptr) {
        std::fill_n(nulls + starts[i], part.size(), 0);
      }
    }
  };
  InParallelStretches(threads, parts.size(), copy, parts.size() * (kStretch / 4) / rows + 1);
  for (const Column& part : parts) AdoptCells(part, part.size());
}

void ColumnBuilder::AppendSlots(const Column& column, Rows slots) {
  if (column.nulls() != nullptr) {
    GatherCells(column.null_buffer().data(), 1, slots,
                reinterpret_cast<std::byte*>(ExtendNulls(slots.size())));
  }
  if (type_.is_struct()) {
    for (size_t i = 0; i < children_.size(); ++i) {
      children_[i].AppendRows(column.field_slots()[i], slots);
    }
  } else {
    GatherCells(column.cells<std::byte>(), width_, slots, cells_.Extend(slots.size() * width_));
  }
  AdoptCells(column, slots.size());
}

// The last `count` cells were copied from `source`, and still point to its text or elements.
void ColumnBuilder::AdoptCells(const Column& source, size_t count) {
  const size_t first = std::exchange(size_, size_ + count);
  if (type_.is_array()) {
    const std::span arrays(cells_.buffer().data<ArrayCell>() + first, count);
    ArrayCell pending;  // Neighbouring arrays are copied as one run.
    ArrayCell last;
    for (ArrayCell& array : arrays) {
      const ArrayCell before = std::exchange(last, array);
      // After a join, one array may stand in many rows.
      if (policy_ == TextPolicy::kShare && array.length > 0 && array.offset == before.offset &&
          array.length == before.length) {
        array.offset = static_cast<RowIndex>(closed_elements_ - array.length);
        continue;
      }
      if (array.length > 0 && array.offset != pending.offset + pending.length) {
        elements().Append(source.elements(), pending.offset, pending.length);
        pending = {array.offset, 0};
      }
      pending.length += array.length;
      array.offset = static_cast<RowIndex>(closed_elements_);
      closed_elements_ += array.length;
      if (closed_elements_ >= kNoRow) {
        FailAs(Reason::kResourcesExceeded, "Arrays hold too many elements");
      }
    }
    elements().Append(source.elements(), pending.offset, pending.length);
  } else if (source.text() != nullptr && policy_ == TextPolicy::kCopy) {
    for (TextCell& cell : std::span(cells_.buffer().data<TextCell>() + first, count)) {
      if (!cell.is_inline()) cell = Keep(cell.view());
    }
  } else if (source.text() != nullptr && source.text() != text_) {
    auto& borrowed = MutableText().borrowed;
    if (borrowed.empty() || borrowed.back() != source.text()) borrowed.push_back(source.text());
  }
}

TextBlocks& ColumnBuilder::MutableText() {
  if (text_ == nullptr) text_ = std::make_shared<TextBlocks>();
  return *text_;
}

void ColumnBuilder::AddTextBlock(size_t at_least) {
  constexpr size_t kLargestBlock = size_t{128} << 10;
  text_room_ = std::max(at_least, text_block_size_);
  text_block_size_ = std::min(4 * text_block_size_, kLargestBlock);
  text_end_ = MutableText().owned.emplace_back(text_room_).data<char>();
}

Column ColumnBuilder::Finish() {
  if (!nulls_.empty()) nulls_.resize(size_, 0);
  if (type_.is_array()) {
    return Column::Array(type_, size_, cells_.buffer(), elements().Finish(), nulls_.buffer());
  }
  if (!type_.is_struct())
    return Column::Flat(type_, size_, cells_.buffer(), nulls_.buffer(), text_);
  std::vector<Column> fields;
  fields.reserve(children_.size());
  for (ColumnBuilder& child : children_) fields.push_back(child.Finish());
  return Column::Struct(type_, size_, std::move(fields), nulls_.buffer());
}

Column Concatenate(const Type& type, std::span<const Column> parts, TextPolicy policy,
                   ThreadPool* threads) {
  if (parts.size() == 1 && policy == TextPolicy::kShare) return parts[0].Decoded();
  size_t size = 0;
  bool constant = !parts.empty();
  for (const Column& part : parts) {
    size += part.size();
    constant = constant && IsSameConstant(parts[0], part);
  }
  if (policy == TextPolicy::kShare && !parts.empty() &&
      std::ranges::adjacent_find(parts, std::not_fn(Continues)) == parts.end()) {
    return Column::Flat(type, size, parts[0].cell_buffer(), parts[0].null_buffer(),
                        parts[0].text());
  }
  if (policy == TextPolicy::kShare && type.is_array() && !parts.empty() &&
      std::ranges::all_of(parts, [&](const Column& part) {
        return part.type() == type && &part.elements() == &parts[0].elements();
      })) {
    return ConcatenateRuns(type, parts, threads);
  }
  ColumnBuilder builder(type, policy);
  if (constant) {
    builder.Append(parts[0], 0, 1);
    return builder.Finish().Repeat(0, size);
  }
  builder.AppendAll(parts, threads);
  return builder.Finish();
}

Column Overwrite(const Column& base, std::span<const Placement> parts) {
  const Type& type = base.type();
  const size_t size = base.size();
  ColumnBuilder values(type);
  values.Append(base);
  if (type.is_array() || type.is_struct()) {
    Vector<RowIndex> sources(size);
    std::ranges::iota(sources, 0);
    for (const Placement& part : parts) {
      auto source = static_cast<RowIndex>(values.size());
      for (const RowIndex row : part.rows) sources[row] = source++;
      values.Append(part.column);
    }
    return values.Finish().Gather(sources);
  }
  // Nobody else has this copy yet, so it can be written in place.
  const Column copy = values.Finish();
  Buffer nulls = copy.null_buffer();
  TextBlocks text;
  if (copy.text() != nullptr) text.borrowed.push_back(copy.text());
  for (const Placement& part : parts) {
    const Column column = part.column.Decoded();
    const bool has_nulls = column.nulls() != nullptr;
    ScatterCells(column.cells<std::byte>(), column.is_constant(), CellWidth(type), part.rows,
                 copy.cell_buffer().data());
    if (has_nulls && !nulls) nulls = Buffer::Filled(size, 0);
    const std::byte present{0};
    if (nulls) {
      ScatterCells(has_nulls ? column.null_buffer().data() : &present,
                   !has_nulls || column.is_constant(), 1, part.rows, nulls.data());
    }
    if (column.text() != nullptr) text.borrowed.push_back(column.text());
  }
  if (nulls && std::memchr(nulls.data(), 1, size) == nullptr) nulls = {};
  return Column::Flat(
      type, size, copy.cell_buffer(), std::move(nulls),
      text.borrowed.empty() ? nullptr : std::make_shared<const TextBlocks>(std::move(text)));
}

}  // namespace bqemu
