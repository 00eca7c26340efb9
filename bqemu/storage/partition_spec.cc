#include "bqemu/storage/partition_spec.h"

#include <algorithm>
#include <tuple>

#include <absl/strings/str_format.h>

#include "bqemu/types/calendar.h"

namespace bqemu {
namespace {

using enum DatePart;

// 1960-01-01 and 2159-12-31.
constexpr int64_t kFirstDay = -3653;
constexpr int64_t kLastDay = 69'395;

int64_t TicksPerDay(const PartitionSpec& spec) {
  return spec.column_kind == TypeKind::kDate ? 1 : kMicrosPerDay;
}

}  // namespace

std::pair<int64_t, int64_t> PartitionSpec::Coverage() const {
  if (is_range()) return {std::max(start, kNullPartition + 1), end - 1};
  return {kFirstDay * TicksPerDay(*this), (kLastDay + 1) * TicksPerDay(*this) - 1};
}

PartitionKey PartitionSpec::KeyOf(int64_t value) const {
  const auto [first, last] = Coverage();
  if (value < first || value > last) return kOutOfRangePartition;
  if (is_range()) {
    const uint64_t offset = static_cast<uint64_t>(value) - static_cast<uint64_t>(start);
    return std::max(value - static_cast<int64_t>(offset % static_cast<uint64_t>(step)), first);
  }
  if (unit == kHour) return value - FloorMod(value, kMicrosPerHour);
  Date day{column_kind == TypeKind::kDate ? value : FloorDiv(value, kMicrosPerDay)};
  if (unit != kDay) {
    const YearMonthDay civil = Split(day);
    day = ToDate({civil.year, unit == kMonth ? civil.month : 1, 1});
  }
  return day.days * TicksPerDay(*this);
}

std::pair<int64_t, int64_t> PartitionSpec::BoundsOf(PartitionKey key) const {
  if (is_range()) return {key, static_cast<int64_t>(std::min<Int128>(Int128{key} + step, end) - 1)};
  if (unit == kHour) return {key, key + kMicrosPerHour - 1};
  const int64_t ticks = TicksPerDay(*this);
  if (unit == kDay) return {key, key + ticks - 1};
  return {key, AddMonths({key / ticks}, unit == kMonth ? 1 : 12)->days * ticks - 1};
}

Column PartitionSpec::KeysOf(const Column& values) const {
  const size_t size = values.is_constant() ? 1 : values.size();
  Vector<int64_t> keys(size);
  // Rows mostly come partition by partition, so the last one's bounds usually answer.
  PartitionKey key = 0;
  int64_t low = 1;
  int64_t high = 0;
  for (size_t row = 0; row < size; ++row) {
    if (values.IsNull(row)) {
      keys[row] = kNullPartition;
      continue;
    }
    const int64_t value = values.Get<int64_t>(row);
    if (value < low || value > high) {
      key = KeyOf(value);
      std::tie(low, high) = key == kOutOfRangePartition ? std::pair(value, value) : BoundsOf(key);
    }
    keys[row] = key;
  }
  const Column column = Column::Of(TypeKind::kInt64, keys);
  const bool same = size > 0 && std::equal(keys.begin() + 1, keys.end(), keys.begin());
  return same ? column.Repeat(0, values.size()) : column;
}

std::string PartitionSpec::IdOf(PartitionKey key) const {
  if (key == kNullPartition) return "__NULL__";
  if (key == kOutOfRangePartition) return "__UNPARTITIONED__";
  if (is_range()) return std::to_string(key);
  const YearMonthDay civil = Split({FloorDiv(key, TicksPerDay(*this))});
  std::string id = absl::StrFormat("%04d%02d%02d%02d", civil.year, civil.month, civil.day,
                                   FloorMod(key, kMicrosPerDay) / kMicrosPerHour);
  id.resize(unit == kYear ? 4 : unit == kMonth ? 6 : unit == kDay ? 8 : 10);
  return id;
}

}  // namespace bqemu
