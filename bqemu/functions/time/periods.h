#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "bqemu/types/calendar.h"
#include "bqemu/types/date_part.h"

// What each date part means on the calendar and the clock. All of it is inline, so that a loop over
// a part known at compile time is left with a few multiplications. It also holds for the year on
// either side of the valid range, which a time zone or a truncation can reach.

namespace bqemu {

// Calls `body` with the microseconds in a part up to kDay, as a constant that is cheap to divide
// by.
template <typename Body>
[[gnu::always_inline]] constexpr auto WithLength(DatePart part, Body body) {
  switch (part) {
    case DatePart::kMicrosecond:
      return body(1);
    case DatePart::kMillisecond:
      return body(1000);
    case DatePart::kSecond:
      return body(kMicrosPerSecond);
    case DatePart::kMinute:
      return body(kMicrosPerMinute);
    case DatePart::kHour:
      return body(kMicrosPerHour);
    default:
      return body(kMicrosPerDay);
  }
}

constexpr Date FirstOfMonth(int year, int month) {
  const std::chrono::sys_days first = std::chrono::year(year) / month / 1;
  return {first.time_since_epoch().count()};
}

// Out of range in any time zone. In a row's work it is much cheaper than an empty std::optional.
inline constexpr Date kInvalidDate{kMaxDate.days + 3};

struct CalendarDay {
  int16_t year;
  uint8_t month;
  uint8_t day;
  int32_t days_into_year;
};

[[gnu::const, gnu::noinline]] constexpr CalendarDay ComputeCalendarDay(Date x) {
  const std::chrono::year_month_day civil = std::chrono::sys_days(std::chrono::days(x.days));
  const int year = static_cast<int>(civil.year());
  return {static_cast<int16_t>(year), static_cast<uint8_t>(static_cast<unsigned>(civil.month())),
          static_cast<uint8_t>(static_cast<unsigned>(civil.day())),
          static_cast<int32_t>(x.days - FirstOfMonth(year, 1).days)};
}

// From 1901 to 2099 the calendar repeats every four years, and looking a day up is the faster.
inline constexpr Date kRegularYearsStart = FirstOfMonth(1901, 1);
inline constexpr Date kRegularYearsEnd = FirstOfMonth(2100, 1);
extern const std::array<CalendarDay, 4 * 365 + 1> kFirstRegularYears;

[[gnu::always_inline]] inline CalendarDay CalendarDayOf(Date x) {
  if (x.days < kRegularYearsStart.days || x.days >= kRegularYearsEnd.days) [[unlikely]]
    return ComputeCalendarDay(x);
  const auto days = static_cast<uint32_t>(x.days - kRegularYearsStart.days);
  constexpr uint32_t kCycle = kFirstRegularYears.size();
  CalendarDay day = kFirstRegularYears[days % kCycle];
  day.year += days / kCycle * 4;
  return day;
}

inline int YearOf(Date x) { return CalendarDayOf(x).year; }
inline int MonthOf(Date x) { return CalendarDayOf(x).month; }
inline int DayOf(Date x) { return CalendarDayOf(x).day; }
inline int DaysIntoYear(Date x) { return CalendarDayOf(x).days_into_year; }
inline int64_t MonthsSinceYearZero(Date x) { return int64_t{YearOf(x)} * 12 + MonthOf(x) - 1; }

// Weekdays count from Sunday, which is 0.
inline constexpr int kSunday = 0;
inline constexpr int kMonday = 1;

// How many days ago it was last that weekday, from 0 to 6.
constexpr int DaysSince(int weekday, Date x) {
  constexpr int64_t kEarlySunday = kMinDate.days - 1 - 7 * 106;
  return static_cast<int>(static_cast<uint32_t>(x.days - kEarlySunday - weekday) % 7);
}

constexpr int FirstWeekday(DatePart week) {
  if (week == DatePart::kWeek) return kSunday;
  if (week == DatePart::kIsoWeek) return kMonday;
  return kMonday + static_cast<int>(week) - static_cast<int>(DatePart::kWeekMonday);
}

constexpr Date StartOfWeek(Date x, int weekday) { return {x.days - DaysSince(weekday, x)}; }
constexpr Date ThursdayOfIsoWeek(Date x) { return {StartOfWeek(x, kMonday).days + 3}; }
inline int IsoYearOf(Date x) { return YearOf(ThursdayOfIsoWeek(x)); }
constexpr Date StartOfIsoYear(int year) {
  return StartOfWeek({FirstOfMonth(year, 1).days + 3}, kMonday);
}

// The start of the period that holds `x`.

[[gnu::always_inline]] inline Date StartOf(Date x, DatePart part) {
  switch (part) {
    case DatePart::kDay:
      return x;
    case DatePart::kMonth:
      return {x.days - DayOf(x) + 1};
    case DatePart::kQuarter:
      return FirstOfMonth(YearOf(x), (MonthOf(x) - 1) / 3 * 3 + 1);
    case DatePart::kYear:
      return {x.days - DaysIntoYear(x)};
    case DatePart::kIsoYear:
      return StartOfIsoYear(IsoYearOf(x));
    default:
      return StartOfWeek(x, FirstWeekday(part));
  }
}

// Counting from an early midnight leaves nothing negative, and unsigned division is the cheaper.
inline constexpr Date kEarlyDay{kMinDate.days - 400};
constexpr uint64_t MicrosSinceEarlyDay(Datetime x) { return x.micros - Combine(kEarlyDay).micros; }
constexpr Date DayHolding(Datetime x) {
  return {kEarlyDay.days + static_cast<int64_t>(MicrosSinceEarlyDay(x) / kMicrosPerDay)};
}

[[gnu::always_inline]] inline Datetime StartOf(Datetime x, DatePart part) {
  if (part > DatePart::kDay) return Combine(StartOf(DayHolding(x), part));
  return {x.micros - WithLength(part, [x](uint64_t length) {
            return static_cast<int64_t>(MicrosSinceEarlyDay(x) % length);
          })};
}

// What EXTRACT gives.

[[gnu::always_inline]] inline int64_t PartOf(Date x, DatePart part) {
  switch (part) {
    case DatePart::kDay:
      return DayOf(x);
    case DatePart::kMonth:
      return MonthOf(x);
    case DatePart::kQuarter:
      return (MonthOf(x) + 2) / 3;
    case DatePart::kYear:
      return YearOf(x);
    case DatePart::kIsoYear:
      return IsoYearOf(x);
    case DatePart::kIsoWeek:
      return DaysIntoYear(ThursdayOfIsoWeek(x)) / 7 + 1;
    case DatePart::kDayOfWeek:
      return DaysSince(kSunday, x) + 1;
    case DatePart::kDayOfYear:
      return DaysIntoYear(x) + 1;
    default:
      return (DaysIntoYear(x) + 7 - DaysSince(FirstWeekday(part), x)) / 7;
  }
}

[[gnu::always_inline]] inline int64_t PartOf(Datetime x, DatePart part) {
  const uint64_t micros = MicrosSinceEarlyDay(x);
  switch (part) {
    case DatePart::kMicrosecond:
      return static_cast<int64_t>(micros % kMicrosPerSecond);
    case DatePart::kMillisecond:
      return static_cast<int64_t>(micros / 1000 % 1000);
    case DatePart::kSecond:
      return static_cast<int64_t>(micros / kMicrosPerSecond % 60);
    case DatePart::kMinute:
      return static_cast<int64_t>(micros / kMicrosPerMinute % 60);
    case DatePart::kHour:
      return static_cast<int64_t>(micros / kMicrosPerHour % 24);
    default:
      return PartOf(DayHolding(x), part);
  }
}

}  // namespace bqemu
