#include "bqemu/column/batch.h"

#include <iterator>
#include <ranges>

#include "bqemu/column/builder.h"

namespace bqemu {

Batch Batch::Slice(size_t offset, size_t count) const {
  Batch slice{count};
  slice.columns.reserve(columns.size());
  for (const Column& column : columns) slice.columns.push_back(column.Slice(offset, count));
  return slice;
}

Batch Batch::Select(const Vector<RowIndex>& rows) const {
  Batch selected{rows.size()};
  selected.columns.reserve(columns.size());
  // Neighbouring dictionaries usually share their indices, which are then composed once.
  const RowIndex* composed_from = nullptr;
  Vector<RowIndex> composed;
  for (const Column& column : columns) {
    if (column.is_dictionary() && column.indices() != composed_from) {
      composed_from = column.indices();
      composed = Vector<RowIndex>(rows.size());
      for (size_t i = 0; i < rows.size(); ++i) composed[i] = composed_from[rows[i]];
    }
    const Vector<RowIndex>& slots = column.is_dictionary() ? composed : rows;
    selected.columns.push_back(column.WithIndices(slots.buffer(), rows.size()));
  }
  return selected;
}

Batch Batch::Gather(Rows rows) const {
  Batch gathered{rows.size()};
  gathered.columns.reserve(columns.size());
  for (const Column& column : columns) gathered.columns.push_back(column.Gather(rows));
  return gathered;
}

Batch Batch::Decoded() const {
  Batch decoded{size};
  decoded.columns.reserve(columns.size());
  for (const Column& column : columns) decoded.columns.push_back(column.Decoded());
  return decoded;
}

void Batch::Extend(Batch right) { columns.append_range(right.columns | std::views::as_rvalue); }

Batch Concatenate(std::span<const Type> types, std::span<const Batch> batches) {
  Batch whole;
  for (const Batch& batch : batches) whole.size += batch.size;
  if (whole.size >= kNoRow) {
    FailAs(Reason::kResourcesExceeded, "Resources exceeded during query execution: too many rows");
  }
  whole.columns.reserve(types.size());
  std::vector<Column> parts;
  for (size_t i = 0; i < types.size(); ++i) {
    parts.clear();
    for (const Batch& batch : batches) parts.push_back(batch.columns[i]);
    whole.columns.push_back(Concatenate(types[i], parts));
  }
  return whole;
}

size_t RowSet::CountRows() const {
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.size;
  return rows;
}

}  // namespace bqemu
