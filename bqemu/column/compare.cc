#include "bqemu/column/compare.h"

#include <algorithm>
#include <cstring>

namespace bqemu {
namespace {

using Comparison = int (*)(const Column&, size_t, const Column&, size_t);

// How many rows ahead a loop fetches what lies far apart.
constexpr size_t kAhead = 16;

// Most cells are the same bit for bit, which takes no branch to see.
template <typename Cell>
Vector<RowIndex> RowsOfUnlikeCells(CellReader<Cell> x, CellReader<Cell> y, Rows y_rows) {
  Vector<RowIndex> rows(y_rows.size());
  RowIndex* next = rows.data();
  const auto readable = [](RowIndex row) { return row + (row == kNoRow ? 1 : 0); };
  for (RowIndex i = 0; i < y_rows.size(); ++i) {
    Pace(i);
    if (i + kAhead < y_rows.size()) __builtin_prefetch(&y[readable(y_rows[i + kAhead])]);
    const uint32_t present = y_rows[i] != kNoRow ? 1 : 0;
    const RowIndex j = readable(y_rows[i]);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    const uint32_t unlike = std::memcmp(&x[i], &y[j], sizeof(Cell)) != 0 ? 1 : 0;
    *next = i;
    const uint32_t nulls = (x.IsNull(i) ? 1 : 0) + (y.IsNull(j) ? 1 : 0);
    next += present & (nulls | unlike) & ~(nulls >> 1);
  }
  rows.resize(next - rows.data());
  return rows;
}

template <typename Cell>
int CompareScalars(const Column& a, size_t a_row, const Column& b, size_t b_row) {
  return CompareCells(a.Get<Cell>(a_row), b.Get<Cell>(b_row));
}

int CompareStructs(const Column& a, size_t a_row, const Column& b, size_t b_row) {
  for (size_t i = 0; i < a.field_slots().size(); ++i) {
    const int order =
        CompareRows(a.field_slots()[i], a.Slot(a_row), b.field_slots()[i], b.Slot(b_row));
    if (order != 0) return order;
  }
  return 0;
}

int CompareArrays(const Column& a, size_t a_row, const Column& b, size_t b_row) {
  const ArrayCell x = a.Get<ArrayCell>(a_row);
  const ArrayCell y = b.Get<ArrayCell>(b_row);
  for (size_t i = 0; i < std::min(x.length, y.length); ++i) {
    const int order = CompareRows(a.elements(), x.offset + i, b.elements(), y.offset + i);
    if (order != 0) return order;
  }
  return CompareCells(x.length, y.length);
}

// For rows that are not NULL.
Comparison ComparisonOf(const Type& type) {
  if (type.is_struct()) return CompareStructs;
  if (type.is_array()) return CompareArrays;
  return VisitScalarCell(type.kind(),
                         []<typename Cell>(Cell) -> Comparison { return CompareScalars<Cell>; });
}

}  // namespace

int CompareRows(const Column& a, size_t a_row, const Column& b, size_t b_row) {
  const bool a_null = a.IsNull(a_row);
  const bool b_null = b.IsNull(b_row);
  if (a_null || b_null) return int{b_null} - int{a_null};
  return ComparisonOf(a.type())(a, a_row, b, b_row);
}

void MarkDifferent(const Column& a, const Column& b, Rows b_rows, uint8_t* differs) {
  if (a.type().is_struct() || a.type().is_array() || a.is_dictionary() || b.is_dictionary()) {
    for (size_t i = 0; i < b_rows.size(); ++i) {
      Pace(i);
      if (b_rows[i] != kNoRow && CompareRows(a, i, b, b_rows[i]) != 0) differs[i] = 1;
    }
    return;
  }
  VisitScalarCell(a.type().kind(), [&]<typename Cell>(Cell) {
    const CellReader<Cell> x = a.Read<Cell>();
    const CellReader<Cell> y = b.Read<Cell>();
    const Vector<RowIndex> unlike = RowsOfUnlikeCells(x, y, b_rows);
    for (size_t k = 0; k < unlike.size(); ++k) {
      Pace(k);
      if constexpr (std::is_same_v<Cell, TextCell>) {
        if (k + kAhead < unlike.size())
          __builtin_prefetch(y[b_rows[unlike[k + kAhead]]].view().data());
      }
      const RowIndex i = unlike[k];
      const RowIndex j = b_rows[i];
      if (x.IsNull(i) || y.IsNull(j)) {
        if (x.IsNull(i) != y.IsNull(j)) differs[i] = 1;
      } else if (!(x[i] == y[j]) && CompareCells(x[i], y[j]) != 0) {
        differs[i] = 1;
      }
    }
  });
}

RowComparator::RowComparator(std::span<const Type> types, std::span<const SortOrder> orders) {
  keys_.reserve(orders.size());
  for (size_t i = 0; i < orders.size(); ++i) keys_.push_back({ComparisonOf(types[i]), orders[i]});
}

int RowComparator::operator()(std::span<const Column> a, size_t a_row, std::span<const Column> b,
                              size_t b_row, size_t first_key) const {
  for (size_t i = first_key; i < keys_.size(); ++i) {
    const Key& key = keys_[i];
    const bool a_null = a[i].IsNull(a_row);
    const bool b_null = b[i].IsNull(b_row);
    if (a_null != b_null) return a_null == key.order.nulls_first ? -1 : 1;
    if (a_null) continue;
    if (const int order = key.compare(a[i], a_row, b[i], b_row); order != 0) {
      return key.order.descending ? -order : order;
    }
  }
  return 0;
}

std::vector<Type> TypesOf(std::span<const Column> columns) {
  std::vector<Type> types;
  types.reserve(columns.size());
  for (const Column& column : columns) types.push_back(column.type());
  return types;
}

}  // namespace bqemu
