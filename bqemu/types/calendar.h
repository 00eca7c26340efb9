#pragma once

#include <cstdint>
#include <optional>

#include "bqemu/types/scalars.h"

// The proleptic Gregorian calendar, for years 1 to 9999.

namespace bqemu {

inline constexpr Date kMinDate{-719'162};
inline constexpr Date kMaxDate{2'932'896};
inline constexpr int64_t kMinMicros = kMinDate.days * kMicrosPerDay;
inline constexpr int64_t kMaxMicros = (kMaxDate.days + 1) * kMicrosPerDay - 1;

constexpr bool IsValid(Date x) { return x >= kMinDate && x <= kMaxDate; }
constexpr bool IsValid(Datetime x) { return x.micros >= kMinMicros && x.micros <= kMaxMicros; }
constexpr bool IsValid(Timestamp x) { return IsValid(Datetime{x.micros}); }

// Division by a positive number that rounds down, and its remainder.
constexpr int64_t FloorDiv(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr int64_t FloorMod(int64_t a, int64_t b) { return a - FloorDiv(a, b) * b; }

constexpr Date DateOf(Datetime x) { return {FloorDiv(x.micros, kMicrosPerDay)}; }
constexpr Time TimeOf(Datetime x) { return {FloorMod(x.micros, kMicrosPerDay)}; }
constexpr Datetime Combine(Date date, Time time = {}) {
  return {date.days * kMicrosPerDay + time.micros};
}

struct YearMonthDay {
  int year = 1970;
  int month = 1;
  int day = 1;
};

YearMonthDay Split(Date date);

// The day may run past the month's end, and the year a little past the valid range.
Date ToDate(YearMonthDay civil);

int DaysInMonth(int year, int month);

// Empty unless these name a valid date or time. Second 60 is the start of the next minute, so a
// Time from here may be a full day.
std::optional<Date> MakeDate(int64_t year, int64_t month, int64_t day);
std::optional<Time> MakeTime(int64_t hour, int64_t minute, int64_t second, int64_t micros = 0);

// The same day in another month, or that month's last day if it is shorter.
std::optional<Date> AddMonths(Date date, int64_t months);

}  // namespace bqemu
