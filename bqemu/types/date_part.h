#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace bqemu {

// The keywords that date and time functions take, finest first up to kYear.
enum class DatePart : int64_t {  // NOLINT(performance-enum-size): it travels in INT64 cells.
  kMicrosecond,
  kMillisecond,
  kSecond,
  kMinute,
  kHour,
  kDay,
  kWeek,  // The same as WEEK(SUNDAY).
  kMonth,
  kQuarter,
  kYear,
  kWeekMonday,
  kWeekTuesday,
  kWeekWednesday,
  kWeekThursday,
  kWeekFriday,
  kWeekSaturday,
  kIsoWeek,
  kIsoYear,
  kDayOfWeek,
  kDayOfYear,
};

// Reads "month" or "WEEK(MONDAY)".
std::optional<DatePart> ParseDatePart(std::string_view name);
std::string_view DatePartName(DatePart part);

}  // namespace bqemu
