#pragma once

#include <algorithm>
#include <cstdint>

#include "bqemu/functions/time/periods.h"

// A date or time moved by a number of parts. The caller checks the result with IsValid.

namespace bqemu {

// Too many of any part, and few enough to negate or multiply by a year's months.
inline constexpr int64_t kTooFar = kMaxMicros - kMinMicros + 1;

// A day that the new month lacks becomes its last.
inline Date ShiftMonths(Date x, int64_t count) {
  const int64_t months = MonthsSinceYearZero(x) + count;
  if (months < 12 || months >= 10'000 * 12) return kInvalidDate;
  const auto year = static_cast<int>(months / 12);
  const auto month = static_cast<int>(months % 12) + 1;
  const int day = DayOf(x) <= 28 ? DayOf(x) : std::min(DayOf(x), DaysInMonth(year, month));
  return {FirstOfMonth(year, month).days + day - 1};
}

inline Date Shift(Date x, int64_t count, DatePart part) {
  if (count < -kTooFar || count > kTooFar) return kInvalidDate;
  if (part <= DatePart::kWeek) return {x.days + count * (part == DatePart::kWeek ? 7 : 1)};
  return ShiftMonths(x, count * (part == DatePart::kYear      ? 12
                                 : part == DatePart::kQuarter ? 3
                                                              : 1));
}

inline Datetime Shift(Datetime x, int64_t count, DatePart part) {
  if (part > DatePart::kDay) {
    const Date date = Shift(DateOf(x), count, part);
    return Combine(IsValid(date) ? date : kInvalidDate, TimeOf(x));
  }
  return WithLength(part, [=](int64_t length) {
    if (count < -kTooFar / length || count > kTooFar / length) return Combine(kInvalidDate);
    return Datetime{x.micros + count * length};
  });
}

// As in UTC: a day is 24 hours.
inline Timestamp Shift(Timestamp x, int64_t count, DatePart part) {
  return {Shift(Datetime{x.micros}, count, part).micros};
}

}  // namespace bqemu
