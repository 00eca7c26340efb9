#include "bqemu/storage/partition_id.h"

#include "bqemu/types/calendar.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/text_cursor.h"

namespace bqemu {
namespace {

std::optional<int64_t> FirstValue(const PartitionSpec& spec, std::string_view id) {
  if (spec.is_range()) return ParseInt64(id);
  TextCursor cursor(id);
  const int64_t year = cursor.TakeNumber(4, 4).value_or(0);
  const int64_t month = cursor.TakeNumber(2, 2).value_or(1);
  const std::optional<Date> date = MakeDate(year, month, cursor.TakeNumber(2, 2).value_or(1));
  if (!date) return std::nullopt;
  if (spec.column_kind == TypeKind::kDate) return date->days;
  return Combine(*date, {cursor.TakeNumber(2, 2).value_or(0) * kMicrosPerHour}).micros;
}

}  // namespace

std::optional<PartitionKey> ParsePartitionId(const PartitionSpec& spec, std::string_view id) {
  const std::optional<int64_t> value = FirstValue(spec, id);
  for (const PartitionKey key :
       {kNullPartition, kOutOfRangePartition, value ? spec.KeyOf(*value) : kNullPartition}) {
    if (spec.IdOf(key) == id) return key;
  }
  return std::nullopt;
}

}  // namespace bqemu
