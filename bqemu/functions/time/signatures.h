#pragma once

#include <cstdint>
#include <string_view>

#include "bqemu/functions/arguments.h"
#include "bqemu/functions/registry.h"

// Which types and date parts the date and time functions accept.

namespace bqemu {

inline constexpr uint32_t kClockParts =
    DateParts({DatePart::kMicrosecond, DatePart::kMillisecond, DatePart::kSecond, DatePart::kMinute,
               DatePart::kHour});

// Those of one length, whatever the date.
inline constexpr uint32_t kFixedParts = kClockParts | DateParts({DatePart::kDay});

// Those that can be added to a date.
inline constexpr uint32_t kDateSteps = DateParts(
    {DatePart::kDay, DatePart::kWeek, DatePart::kMonth, DatePart::kQuarter, DatePart::kYear});

// Those that divide the calendar into periods.
inline constexpr uint32_t kDatePeriods =
    kDateSteps | DateParts({DatePart::kWeekMonday, DatePart::kWeekTuesday, DatePart::kWeekWednesday,
                            DatePart::kWeekThursday, DatePart::kWeekFriday, DatePart::kWeekSaturday,
                            DatePart::kIsoWeek, DatePart::kIsoYear});

template <typename T>
std::string_view TypeName() {
  return KindName(SqlType<T>::Pattern().type.kind());
}

struct OverloadsByType {
  Overload date;
  Overload datetime;
  Overload timestamp;
};

// What DATETIME_X and TIMESTAMP_X make of a DATE.
enum class GivenDate : uint8_t { kKeep, kWiden };

// Registers `pattern` with DATE, DATETIME and TIMESTAMP in place of its "*". Each name takes all
// three types, and reads a string literal or a NULL as its own.
void AddForEachType(FunctionRegistry& registry, std::string_view pattern,
                    const OverloadsByType& overloads, GivenDate given_date, uint32_t traits = 0);

}  // namespace bqemu
