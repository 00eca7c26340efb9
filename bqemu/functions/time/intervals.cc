#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "bqemu/functions/lift_aggregate.h"
#include "bqemu/functions/time/families.h"
#include "bqemu/functions/time/signatures.h"
#include "bqemu/types/interval.h"

// Making, taking apart, adding up and normalizing INTERVALs.

namespace bqemu {
namespace {

using enum DatePart;

constexpr int64_t kDaysPerMonth = 30;

// An interval that cannot overflow on the way to a result.
struct WideInterval {
  Int128 months = 0;
  Int128 days = 0;
  Int128 micros = 0;

  void Add(Interval x, int64_t times) {
    months += Int128{x.months} * times;
    days += Int128{x.days} * times;
    micros += Int128{x.micros} * times;
  }

  // What is left over of each part is carried into the next.
  WideInterval DividedBy(int64_t divisor) const {
    const Int128 all_days = days + months % divisor * kDaysPerMonth;
    const Int128 all_micros = micros + all_days % divisor * kMicrosPerDay;
    return {months / divisor, all_days / divisor, all_micros / divisor};
  }
};

RowResult<Interval> Narrow(Call& call, const WideInterval& x) {
  if (const std::optional<Interval> interval = MakeInterval(x.months, x.days, x.micros))
    return *interval;
  return call.Fail("Interval overflow: a part is out of range, longer than 10000 years");
}

RowResult<Interval> IntervalOf(Call& call, int64_t count, DatePart part) {
  if (const std::optional<Interval> interval = MakeInterval(count, part)) return *interval;
  return call.Fail("Interval field %s '%d' is out of range", DatePartName(part), count);
}

RowResult<Interval> IntervalFromParts(Call& call, int64_t year, int64_t month, int64_t day,
                                      int64_t hour, int64_t minute, int64_t second) {
  return Narrow(call, {Int128{year} * 12 + month, day,
                       ((Int128{hour} * 60 + minute) * 60 + second) * kMicrosPerSecond});
}

int64_t Extract(Interval x, DatePart part) {
  switch (part) {
    case kYear:
      return x.months / 12;
    case kMonth:
      return x.months % 12;
    case kDay:
      return x.days;
    case kHour:
      return x.micros / kMicrosPerHour;
    case kMinute:
      return x.micros / kMicrosPerMinute % 60;
    case kSecond:
      return x.micros / kMicrosPerSecond % 60;
    case kMillisecond:
      return x.micros / 1000 % 1000;
    default:
      return x.micros % kMicrosPerSecond;
  }
}

template <int kSign>
RowResult<Interval> AddIntervals(Call& call, Interval x, Interval y) {
  WideInterval sum{x.months, x.days, x.micros};
  sum.Add(y, kSign);
  return Narrow(call, sum);
}

Interval Negated(Interval x) { return {-x.months, -x.days, -x.micros}; }

RowResult<Interval> Times(Call& call, Interval x, int64_t factor) {
  WideInterval product;
  product.Add(x, factor);
  return Narrow(call, product);
}

// The fraction of each part is carried into the next.
RowResult<Interval> Scaled(Call& call, Interval x, double factor) {
  if (!std::isfinite(factor)) return call.Fail("Interval overflow: cannot multiply by %g", factor);
  factor = std::clamp(factor, -1e18, 1e18);  // Still overflows any part but 0, yet fits an Int128.
  double months = 0;
  double days = 0;
  const double month_fraction = std::modf(x.months * factor, &months);
  const double day_fraction = std::modf(x.days * factor + month_fraction * kDaysPerMonth, &days);
  const long double micros =
      std::round(static_cast<long double>(x.micros) * factor + day_fraction * kMicrosPerDay);
  return Narrow(
      call, {static_cast<Int128>(months), static_cast<Int128>(days), static_cast<Int128>(micros)});
}

template <typename Factor, RowResult<Interval> (*kMultiply)(Call&, Interval, Factor)>
RowResult<Interval> Commuted(Call& call, Factor factor, Interval x) {
  return kMultiply(call, x, factor);
}

RowResult<Interval> Divided(Call& call, Interval x, int64_t divisor) {
  if (divisor == 0) return call.Fail("Interval division by zero");
  return Narrow(call, WideInterval{x.months, x.days, x.micros}.DividedBy(divisor));
}

// Each leaves the parts that it touches with one sign.

RowResult<Interval> JustifyDays(Call& call, Interval x) {
  const int64_t days = x.months * kDaysPerMonth + x.days;
  return Narrow(call, {days / kDaysPerMonth, days % kDaysPerMonth, x.micros});
}

RowResult<Interval> JustifyHours(Call& call, Interval x) {
  const int64_t micros = x.days * kMicrosPerDay + x.micros;
  return Narrow(call, {x.months, micros / kMicrosPerDay, micros % kMicrosPerDay});
}

RowResult<Interval> JustifyInterval(Call& call, Interval x) {
  const auto micros = static_cast<int64_t>(x.TotalMicros());
  const int64_t days = micros / kMicrosPerDay;
  return Narrow(call, {days / kDaysPerMonth, days % kDaysPerMonth, micros % kMicrosPerDay});
}

template <bool kAverages>
struct IntervalTotal {
  WideInterval sum;
  int64_t count = 0;

  void Add(Interval x) {
    sum.Add(x, 1);
    ++count;
  }
  void Merge(const IntervalTotal& later) {
    sum = {sum.months + later.sum.months, sum.days + later.sum.days, sum.micros + later.sum.micros};
    count += later.count;
  }
  RowResult<Interval> Finish(Call& call) const {
    if (count == 0) return std::nullopt;
    return Narrow(call, kAverages ? sum.DividedBy(count) : sum);
  }
};

Overload MakeIntervalOverload() {
  constexpr auto kNames =
      std::to_array<std::string_view>({"year", "month", "day", "hour", "minute", "second"});
  Overload overload = Lift<IntervalFromParts>();
  for (size_t i = 0; i < kNames.size(); ++i) {
    Parameter& parameter = overload.parameters[i];
    parameter.name = kNames[i];
    parameter.count = Parameter::Count::kOptional;
    parameter.default_value = Value(0);
  }
  return overload;
}

}  // namespace

void RegisterIntervalFunctions(FunctionRegistry& registry) {
  registry.AddScalar("$INTERVAL", {Lift<IntervalOf>().Parts(kClockParts | kDateSteps)});
  registry.AddScalar("MAKE_INTERVAL", {MakeIntervalOverload()});
  registry.AddScalar("EXTRACT", {Lift<Extract>().Parts(kFixedParts | DateParts({kMonth, kYear}))});
  registry.AddScalar("JUSTIFY_DAYS", {Lift<JustifyDays>()});
  registry.AddScalar("JUSTIFY_HOURS", {Lift<JustifyHours>()});
  registry.AddScalar("JUSTIFY_INTERVAL", {Lift<JustifyInterval>()});
  registry.AddScalar("+", {Lift<AddIntervals<1>>()});
  registry.AddScalar("-", {Lift<AddIntervals<-1>>(), Lift<Negated>()});
  registry.AddScalar("*", {Lift<Times>(), Lift<Commuted<int64_t, Times>>(), Lift<Scaled>(),
                           Lift<Commuted<double, Scaled>>()});
  registry.AddScalar("/", {Lift<Divided>()});
  registry.AddAggregate("SUM", {LiftAggregate<IntervalTotal<false>>()});
  registry.AddAggregate("AVG", {LiftAggregate<IntervalTotal<true>>()});
}

}  // namespace bqemu
