#pragma once

#include <cstdint>
#include <optional>

#include "bqemu/functions/time/periods.h"

// A date or time moved by a number of parts, or empty if that is out of range.

namespace bqemu {

// Too many of any part, and few enough to negate or multiply by a year's months.
inline constexpr int64_t kTooFar = kMaxMicros - kMinMicros + 1;

inline std::optional<Date> Shift(Date x, int64_t count, DatePart part) {
  if (count < -kTooFar || count > kTooFar) return std::nullopt;
  if (part > DatePart::kWeek) {
    return AddMonths(x, count * (part == DatePart::kYear      ? 12
                                 : part == DatePart::kQuarter ? 3
                                                              : 1));
  }
  const Date result{x.days + count * (part == DatePart::kWeek ? 7 : 1)};
  return IsValid(result) ? std::optional(result) : std::nullopt;
}

inline std::optional<Datetime> Shift(Datetime x, int64_t count, DatePart part) {
  if (part > DatePart::kDay) {
    const std::optional<Date> date = Shift(DateOf(x), count, part);
    return date ? std::optional(Combine(*date, TimeOf(x))) : std::nullopt;
  }
  const Int128 micros =
      x.micros + WithLength(part, [=](int64_t length) { return Int128{count} * length; });
  if (micros < kMinMicros || micros > kMaxMicros) return std::nullopt;
  return Datetime{static_cast<int64_t>(micros)};
}

// As in UTC: a day is 24 hours.
inline std::optional<Timestamp> Shift(Timestamp x, int64_t count, DatePart part) {
  const std::optional<Datetime> result = Shift(Datetime{x.micros}, count, part);
  return result ? std::optional(Timestamp{result->micros}) : std::nullopt;
}

}  // namespace bqemu
