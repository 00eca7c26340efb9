#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/time/families.h"
#include "bqemu/functions/time/shift.h"
#include "bqemu/functions/time/signatures.h"
#include "bqemu/types/interval.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/time_text.h"

// *_ADD, *_SUB, and the operators + and - on dates and times. kSign is 1 to add, -1 to subtract.

namespace bqemu {
namespace {

using enum DatePart;

template <typename T>
[[gnu::noinline]] RowFailure FailToShift(Call& call, T x, int sign, int64_t count, DatePart part) {
  if (call.safe()) return {};
  return call.Fail("%s %d %s %s %s %s causes overflow", sign > 0 ? "Adding" : "Subtracting", count,
                   DatePartName(part), sign > 0 ? "to" : "from", AsciiLower(TypeName<T>()),
                   ToText(x));
}

template <typename T, int kSign>
[[gnu::always_inline]] inline RowResult<T> AddParts(Call& call, T x, int64_t count, DatePart part) {
  if (const T result = Shift(x, kSign * std::max(count, -kTooFar), part); IsValid(result))
    return result;
  return FailToShift(call, x, kSign, count, part);
}

template <int kSign>
Time AddToTime(Time x, int64_t count, DatePart part) {
  const int64_t micros =
      WithLength(part, [=](int64_t length) { return count % (kMicrosPerDay / length) * length; });
  return TimeOf({x.micros + kSign * micros});
}

template <int kSign>
RowResult<Date> AddDays(Call& call, Date x, int64_t days) {
  return AddParts<Date, kSign>(call, x, days, kDay);
}

RowResult<Date> AddToDays(Call& call, int64_t days, Date x) { return AddDays<1>(call, x, days); }

template <typename T, int kSign>
RowResult<T> AddInterval(Call& call, T x, Interval interval) {
  T result = x;
  if (interval.months != 0) {
    if (std::is_same_v<T, Timestamp>) {
      return call.Fail(
          "TIMESTAMP +/- INTERVAL is not supported for intervals with non-zero MONTH or YEAR "
          "part.");
    }
    result = Shift(x, int64_t{kSign} * interval.months, kMonth);
  }
  const int64_t micros = interval.days * kMicrosPerDay + interval.micros;
  if (IsValid(result)) result = Shift(result, kSign * micros, kMicrosecond);
  if (IsValid(result)) return result;
  return call.Fail("%s overflow: %s %s INTERVAL '%s'", TypeName<T>(), ToText(x),
                   kSign > 0 ? "+" : "-", ToText(interval));
}

template <typename T>
RowResult<T> AddToInterval(Call& call, Interval interval, T x) {
  return AddInterval<T, 1>(call, x, interval);
}

Interval DatesApart(Date end, Date start) {
  return {.days = static_cast<int32_t>(end.days - start.days)};
}

Interval DatetimesApart(Datetime end, Datetime start) {
  const int64_t micros = end.micros - start.micros;
  return {.days = static_cast<int32_t>(micros / kMicrosPerDay), .micros = micros % kMicrosPerDay};
}

template <typename T>
Interval MicrosApart(T end, T start) {
  return {.micros = end.micros - start.micros};
}

template <int kSign>
void RegisterDirection(FunctionRegistry& registry, std::string_view pattern,
                       std::string_view for_time, std::string_view symbol) {
  // Months are not monotonic on a DATETIME: two days may become one, each keeping its time.
  AddForEachType(registry, pattern,
                 {Lift<AddParts<Date, kSign>>().Parts(kDateSteps).Monotonic(),
                  Lift<AddParts<Datetime, kSign>>().Parts(kDateSteps | kClockParts),
                  Lift<AddParts<Timestamp, kSign>>().Parts(kFixedParts).Monotonic()},
                 GivenDate::kWiden, Function::kIntervalAsParts);
  registry.AddScalar(for_time, {Lift<AddToTime<kSign>>().Parts(kClockParts)},
                     Function::kIntervalAsParts);
  registry.AddScalar(symbol, {Lift<AddDays<kSign>>().Monotonic(),
                              Lift<AddInterval<Timestamp, kSign>>().Monotonic(),
                              Lift<AddInterval<Datetime, kSign>>()});
}

}  // namespace

void RegisterTimeArithmetic(FunctionRegistry& registry) {
  RegisterDirection<1>(registry, "*_ADD", "TIME_ADD", "+");
  RegisterDirection<-1>(registry, "*_SUB", "TIME_SUB", "-");
  registry.AddScalar(
      "+", {Lift<AddToDays>(), Lift<AddToInterval<Timestamp>>(), Lift<AddToInterval<Datetime>>()});
  registry.AddScalar("-", {Lift<DatesApart>(), Lift<MicrosApart<Timestamp>>(),
                           Lift<DatetimesApart>(), Lift<MicrosApart<Time>>()});
}

}  // namespace bqemu
