#include <cstdint>

#include "bqemu/functions/dense.h"
#include "bqemu/functions/time/dense_times.h"
#include "bqemu/functions/time/families.h"
#include "bqemu/functions/time/periods.h"
#include "bqemu/functions/time/signatures.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/time_text.h"

// The functions that look at one part of a date or time: EXTRACT, *_TRUNC, LAST_DAY and *_DIFF.

namespace bqemu {
namespace {

using enum DatePart;

template <typename T>
[[gnu::always_inline]] inline int64_t Extract(T x, DatePart part) {
  return PartOf(x, part);
}
int64_t ExtractFromTime(Time x, DatePart part) { return PartOf(Combine({}, x), part); }
int64_t ExtractFromTimestamp(Timestamp x, DatePart part, const TimeZone& zone) {
  return PartOf(zone.ToCivil(x), part);
}

// These two do 65,536 days of the regular years, in arithmetic that is narrow enough to vectorize
// well. Each counts from a day that puts the leap day in the last of every four years.

uint16_t DaysAfter(Date start, int64_t cell, uint64_t& doubt) {
  const uint64_t days = static_cast<uint64_t>(cell) - start.days;
  doubt |= days >> 16;
  return static_cast<uint16_t>(days);
}

int64_t QuickYear(int64_t cell, uint64_t& doubt) {
  constexpr int kFirstYear = 1917;
  constexpr Date kStart = FirstOfMonth(kFirstYear, 1);
  const float days = DaysAfter(kStart, cell, doubt);
  return kFirstYear + static_cast<int32_t>((days + 0.875F) * (1 / 365.25F));
}

// From March on, each five months have 153 days.
int64_t QuickMonth(int64_t cell, uint64_t& doubt) {
  constexpr Date kStart = FirstOfMonth(1920, 3);
  const uint16_t quarter_days = DaysAfter(kStart, cell, doubt) % 1461 * 4 + 3;
  const uint16_t since_march = quarter_days % 1461 / 4;
  const uint16_t month = static_cast<uint16_t>(5 * since_march + 461) / 153;
  return static_cast<uint16_t>(month > 12 ? month - 12 : month);
}

bool ExtractFromDates(std::span<int64_t> out, const int64_t* in, DatePart part, int64_t offset) {
  if (part == kYear && DenseLoop<QuickYear>(out.data(), out.size(), in) == 0) return true;
  if (part == kMonth && DenseLoop<QuickMonth>(out.data(), out.size(), in) == 0) return true;
  return LoopByPart<Date, Extract<Date>, kDay, kMonth, kQuarter, kYear, kDayOfWeek>(out, in, part,
                                                                                    offset);
}

template <typename T>
[[gnu::always_inline]] inline T PeriodStart(T x, DatePart part) {
  return StartOf(x, part);
}

template <typename T>
RowResult<T> Truncated(Call& call, T start, T x, DatePart part) {
  if (IsValid(start)) return start;
  return call.Fail("Truncating %s %s to %s is out of range", TypeName<T>(), ToText(x),
                   DatePartName(part));
}

template <typename T>
RowResult<T> Truncate(Call& call, T x, DatePart part) {
  return Truncated(call, StartOf(x, part), x, part);
}

Time TruncateTime(Time x, DatePart part) { return {StartOf(Combine({}, x), part).micros}; }

RowResult<Timestamp> TruncateTimestamp(Call& call, Timestamp x, DatePart part,
                                       const TimeZone& zone) {
  const Datetime civil = zone.ToCivil(x);
  const Datetime start = StartOf(civil, part);
  // Going back by the difference keeps apart the two passes through an hour that the clocks repeat.
  return Truncated(
      call,
      part < kDay ? Timestamp{x.micros - (civil.micros - start.micros)} : zone.FromCivil(start), x,
      part);
}

int MostDaysIn(DatePart part) {
  switch (part) {
    case kMonth:
      return 31;
    case kQuarter:
      return 92;
    case kYear:
      return 366;
    case kIsoYear:
      return 371;
    default:
      return 7;
  }
}

RowResult<Date> LastDay(Call& call, Date x, Optional<DatePart> given) {
  const DatePart part = given.value_or(kMonth);
  const Date next = StartOf(Date{StartOf(x, part).days + MostDaysIn(part)}, part);
  if (const Date last{next.days - 1}; IsValid(last)) return last;
  return call.Fail("The last day of the %s of %s is out of range", DatePartName(part), ToText(x));
}

RowResult<Date> LastDayOfDatetime(Call& call, Datetime x, Optional<DatePart> part) {
  return LastDay(call, DateOf(x), part);
}

// Civil times count the boundaries between them, but timestamps count whole parts.

int64_t DateDiff(Date end, Date start, DatePart part) {
  switch (part) {
    case kDay:
      return end.days - start.days;
    case kMonth:
      return MonthsSinceYearZero(end) - MonthsSinceYearZero(start);
    case kQuarter:
      return MonthsSinceYearZero(end) / 3 - MonthsSinceYearZero(start) / 3;
    case kYear:
      return YearOf(end) - YearOf(start);
    case kIsoYear:
      return IsoYearOf(end) - IsoYearOf(start);
    default:
      return (StartOfWeek(end, FirstWeekday(part)).days - start.days +
              DaysSince(FirstWeekday(part), start)) /
             7;
  }
}

int64_t DatetimeDiff(Datetime end, Datetime start, DatePart part) {
  if (part > kDay) return DateDiff(DateOf(end), DateOf(start), part);
  return WithLength(part, [=](int64_t length) {
    return FloorDiv(end.micros, length) - FloorDiv(start.micros, length);
  });
}

int64_t TimeDiff(Time end, Time start, DatePart part) {
  return DatetimeDiff(Combine({}, end), Combine({}, start), part);
}

int64_t TimestampDiff(Timestamp end, Timestamp start, DatePart part) {
  return WithLength(part, [=](int64_t length) { return (end.micros - start.micros) / length; });
}

void RegisterExtraction(FunctionRegistry& registry) {
  constexpr TimeLoop kTimes =
      LoopByPart<Datetime, Extract<Datetime>, kMinute, kHour, kDay, kMonth, kYear, kDayOfWeek>;
  registry.AddScalar(
      "EXTRACT",
      {LiftTimeLoop<Extract<Date>, ExtractFromDates>().Parts(~kClockParts),
       LiftTimeLoop<ExtractFromTimestamp, kTimes>(), LiftTimeLoop<Extract<Datetime>, kTimes>(),
       LiftTimeLoop<ExtractFromTime, kTimes>().Parts(kClockParts)});
}

void RegisterTruncation(FunctionRegistry& registry) {
  constexpr TimeLoop kDates = LoopByPart<Date, PeriodStart<Date>, kWeek, kMonth, kQuarter, kYear>;
  constexpr TimeLoop kTimes =
      LoopByPart<Datetime, PeriodStart<Datetime>, kMinute, kHour, kDay, kWeek, kMonth, kYear>;
  constexpr uint32_t kAll = kDatePeriods | kClockParts;
  AddForEachType(registry, "*_TRUNC",
                 {LiftTimeLoop<Truncate<Date>, kDates>().Parts(kDatePeriods).Monotonic(),
                  LiftTimeLoop<Truncate<Datetime>, kTimes>().Parts(kAll).Monotonic(),
                  LiftTimeLoop<TruncateTimestamp, kTimes>().Parts(kAll).Monotonic()},
                 GivenDate::kWiden);
  registry.AddScalar("TIME_TRUNC", {LiftTimeLoop<TruncateTime, kTimes>().Parts(kClockParts)});
  constexpr uint32_t kLongerThanDay = kDatePeriods & ~kFixedParts;
  registry.AddScalar("LAST_DAY", {Lift<LastDay>().Parts(kLongerThanDay),
                                  Lift<LastDayOfDatetime>().Parts(kLongerThanDay)});
}

void RegisterDifferences(FunctionRegistry& registry) {
  const OverloadsByType overloads{
      Lift<DateDiff>().Parts(kDatePeriods).Monotonic(),
      Lift<DatetimeDiff>().Parts(kDatePeriods | kClockParts).Monotonic(),
      Lift<TimestampDiff>().Parts(kFixedParts).Monotonic()};
  AddForEachType(registry, "*_DIFF", overloads, GivenDate::kWiden);
  registry.AddScalar(
      "TIME_DIFF", {Lift<TimeDiff>().Parts(kClockParts), overloads.timestamp, overloads.datetime});
}

}  // namespace

void RegisterTimeParts(FunctionRegistry& registry) {
  RegisterExtraction(registry);
  RegisterTruncation(registry);
  RegisterDifferences(registry);
}

}  // namespace bqemu
