#include "bqemu/storage/chunk.h"

#include <algorithm>
#include <numeric>

#include "bqemu/column/builder.h"
#include "bqemu/column/key_packer.h"

namespace bqemu {
namespace {

// `column` comes from a builder, so every element belongs to some row.
void MeasureLeaves(const Column& column, int64_t copies, absl::InlinedVector<int64_t, 1>& bytes) {
  const size_t slots = column.is_constant() ? 1 : column.size();
  if (column.is_constant()) copies *= static_cast<int64_t>(column.size());
  if (column.type().is_array()) return MeasureLeaves(column.elements(), copies, bytes);
  if (column.type().is_struct()) {
    for (const Column& field : column.field_slots()) MeasureLeaves(field, copies, bytes);
    return;
  }
  const uint8_t* nulls = column.nulls();
  const int64_t present =
      nulls == nullptr ? static_cast<int64_t>(slots) : std::count(nulls, nulls + slots, 0);
  int64_t total = present * FixedLogicalBytes(column.type().kind());
  if (HasTextCells(column.type())) {
    const auto* cells = column.cells<TextCell>();
    for (size_t i = 0; i < slots; ++i) {
      if (nulls == nullptr || nulls[i] == 0) total += static_cast<int64_t>(cells[i].size());
    }
  }
  bytes.push_back(total * copies);
}

std::shared_ptr<const StoredColumn> Describe(const Type& type, Column column) {
  auto stored = std::make_shared<StoredColumn>();
  Column& values = stored->values = std::move(column);
  if (values.is_flat() && values.nulls() != nullptr && !values.HasNull() && !type.is_array() &&
      !type.is_struct()) {
    values = Column::Flat(type, values.size(), values.cell_buffer(), {}, values.text());
  }
  if (HasInt64Cells(type)) {
    const auto& bounds = stored->bounds = Int64Bounds(values);
    if (values.is_flat() && values.size() > 1 && values.nulls() == nullptr &&
        bounds->first == bounds->second) {
      values = Column::Constant(values.GetValue(0), values.size());
    }
  }
  MeasureLeaves(values, 1, stored->leaf_bytes);
  return stored;
}

}  // namespace

size_t CountLeaves(const Type& type) {
  if (type.is_array()) return CountLeaves(type.element());
  if (!type.is_struct()) return 1;
  size_t leaves = 0;
  for (const Field& field : type.fields()) leaves += CountLeaves(field.type);
  return leaves;
}

int64_t StoredColumn::LogicalBytes() const {
  return std::reduce(leaf_bytes.begin(), leaf_bytes.end());
}

std::shared_ptr<const StoredColumn> StoredColumn::Make(const Type& type,
                                                       std::span<const Column> parts) {
  return Describe(type, Concatenate(type, parts, TextPolicy::kCopy));
}

std::shared_ptr<const StoredColumn> StoredColumn::Adopt(const Type& type, const Column& values) {
  const bool is_whole = values.text() == nullptr && !type.is_array() && !type.is_struct();
  return is_whole ? Describe(type, values.WithType(type)) : Make(type, {&values, 1});
}

std::shared_ptr<const StoredColumn> StoredColumn::Keep(const Vector<RowIndex>& kept,
                                                       Rows removed) const {
  if (values.is_dictionary() || removed.size() > kept.size() / 3) {
    const Column rest = values.Gather(kept);
    return Make(values.type(), {&rest, 1});
  }
  auto stored = std::make_shared<StoredColumn>(*this);
  stored->values = values.WithIndices(kept.buffer(), kept.size());
  const Type& type = values.type();
  if (values.nulls() == nullptr && !type.is_array() && !type.is_struct() && !HasTextCells(type)) {
    stored->leaf_bytes[0] -= std::ssize(removed) * FixedLogicalBytes(type.kind());
    return stored;
  }
  const Column gone = values.Gather(removed);
  const auto measured = Make(values.type(), {&gone, 1});
  for (size_t leaf = 0; leaf < leaf_bytes.size(); ++leaf)
    stored->leaf_bytes[leaf] -= measured->leaf_bytes[leaf];
  return stored;
}

ChunkPtr Chunk::Make(const ColumnLayout& layout, std::span<const Batch> batches) {
  auto chunk = std::make_shared<Chunk>();
  for (const Batch& batch : batches) chunk->size += batch.size;
  chunk->columns.reserve(layout.slots.size());
  std::vector<Column> parts;
  parts.reserve(batches.size());
  for (size_t i = 0; i < layout.slots.size(); ++i) {
    parts.clear();
    for (const Batch& batch : batches) parts.push_back(batch.columns[i]);
    chunk->Set(layout.slots[i], StoredColumn::Make(layout.types[i], parts));
  }
  return chunk;
}

void Chunk::Set(ColumnSlot slot, std::shared_ptr<const StoredColumn> column) {
  if (slot >= columns.size()) columns.resize(slot + 1);
  columns[slot] = std::move(column);
}

Column Chunk::Read(ColumnSlot slot, const Type& type) const {
  if (const StoredColumn* stored = Find(slot)) return stored->values;
  return Column::Constant(type.is_array() ? Value::Array(type.element(), {}) : Value::Null(type),
                          size);
}

Batch Chunk::Read(const ColumnLayout& layout) const {
  Batch batch{size};
  batch.columns.reserve(layout.slots.size());
  for (size_t i = 0; i < layout.slots.size(); ++i) {
    batch.columns.push_back(Read(layout.slots[i], layout.types[i]));
  }
  return batch;
}

}  // namespace bqemu
