#include "bqemu/types/date_part.h"

#include <array>

#include "bqemu/base/text.h"

namespace bqemu {
namespace {

// clang-format off
constexpr auto kNames = std::to_array<std::string_view>({
    "MICROSECOND", "MILLISECOND", "SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER",
    "YEAR", "WEEK(MONDAY)", "WEEK(TUESDAY)", "WEEK(WEDNESDAY)", "WEEK(THURSDAY)", "WEEK(FRIDAY)",
    "WEEK(SATURDAY)", "ISOWEEK", "ISOYEAR", "DAYOFWEEK", "DAYOFYEAR"});
// clang-format on

}  // namespace

std::optional<DatePart> ParseDatePart(std::string_view name) {
  if (EqualsIgnoreCase(name, "WEEK(SUNDAY)")) return DatePart::kWeek;
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (EqualsIgnoreCase(name, kNames[i])) return static_cast<DatePart>(i);
  }
  return std::nullopt;
}

std::string_view DatePartName(DatePart part) { return kNames[static_cast<size_t>(part)]; }

}  // namespace bqemu
