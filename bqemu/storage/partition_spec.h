#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "bqemu/column/column.h"
#include "bqemu/types/date_part.h"

namespace bqemu {

// Where a table's column is kept in its chunks. A column keeps its slot through renames, and no
// later column takes it over.
using ColumnSlot = uint32_t;

// Orders a table's partitions. An ordinary one's key is the least value that it can hold.
using PartitionKey = int64_t;
inline constexpr PartitionKey kNullPartition = std::numeric_limits<int64_t>::min();
inline constexpr PartitionKey kOutOfRangePartition = std::numeric_limits<int64_t>::max();
inline constexpr PartitionKey kWholeTable = 0;  // The one partition of an unpartitioned table.

// How rows are assigned to partitions by the value of one column.
struct PartitionSpec {
  ColumnSlot slot = 0;
  TypeKind column_kind = TypeKind::kDate;  // INT64 for ranges, and otherwise a time unit.
  DatePart unit = DatePart::kDay;
  int64_t start = 0;
  int64_t end = 0;
  int64_t step = 1;

  bool is_range() const { return column_kind == TypeKind::kInt64; }

  PartitionKey KeyOf(int64_t value) const;

  // The first and last value that ordinary partitions cover, and that one of them covers.
  std::pair<int64_t, int64_t> Coverage() const;
  std::pair<int64_t, int64_t> BoundsOf(PartitionKey key) const;

  // The partition of each row, as an INT64 column.
  Column KeysOf(const Column& values) const;

  // Such as "20240615" or "__NULL__".
  std::string IdOf(PartitionKey key) const;
};

}  // namespace bqemu
