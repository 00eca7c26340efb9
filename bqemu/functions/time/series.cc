#include <cstdint>
#include <type_traits>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/time/families.h"
#include "bqemu/functions/time/shift.h"
#include "bqemu/functions/time/signatures.h"
#include "bqemu/functions/time/step.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/time_text.h"

// Evenly spaced dates and times: GENERATE_*_ARRAY lists them, and *_BUCKET rounds down to one.

namespace bqemu {
namespace {

using enum DatePart;

template <typename T>
RowResult<ArrayWriter<T>> Generate(Call& call, T start, T end, int64_t count, DatePart part) {
  if (count == 0) return call.Fail("Sequence step cannot be 0.");
  CheckInterruption();
  ArrayWriter<T> out(call);
  for (T x = start; IsValid(x) && (count > 0 ? x <= end : x >= end); x = Shift(x, count, part)) {
    if (out.size() == kMaxGeneratedElements) {
      return call.Fail("GENERATE_%s_ARRAY(%s, %s, INTERVAL %d %s) produced too many elements",
                       TypeName<T>(), ToText(start), ToText(end), count, DatePartName(part));
    }
    out.Add(x);
  }
  return out;
}

RowResult<ArrayWriter<Date>> GenerateDays(Call& call, Date start, Date end) {
  return Generate(call, start, end, 1, kDay);
}

constexpr Datetime kDefaultOrigin = Combine(FirstOfMonth(1950, 1));

Datetime BucketStart(Datetime x, Step width, Datetime origin) {
  if (width.part != kMonth) {
    const int64_t length = width.count * (width.part == kDay ? kMicrosPerDay : 1);
    return {x.micros - FloorMod(x.micros - origin.micros, length)};
  }
  int64_t months = MonthsSinceYearZero(DateOf(x)) - MonthsSinceYearZero(DateOf(origin));
  if (Shift(origin, months, kMonth) > x) --months;
  return Shift(origin, months - FloorMod(months, width.count), kMonth);
}

Datetime InUtc(Date x) { return Combine(x); }
Datetime InUtc(Datetime x) { return x; }
Datetime InUtc(Timestamp x) { return {x.micros}; }

template <typename T>
RowResult<T> Bucket(Call& call, T x, Interval width, Optional<T> given_origin) {
  const RowResult<Step> step = StepOf(call, width, call.result_type().kind(), "bucket width");
  if (!step) return RowFailure();
  Datetime origin = given_origin ? InUtc(*given_origin) : kDefaultOrigin;
  if (std::is_same_v<T, Timestamp> && !given_origin) origin = InUtc(call.zone().FromCivil(origin));
  const Datetime start = BucketStart(InUtc(x), *step, origin);
  if (!IsValid(start)) return call.Fail("Bucket for %s is out of range", ToText(x));
  return T{std::is_same_v<T, Date> ? DateOf(start).days : start.micros};
}

}  // namespace

void RegisterTimeSeries(FunctionRegistry& registry) {
  registry.AddScalar("GENERATE_DATE_ARRAY",
                     {Lift<GenerateDays>(), Lift<Generate<Date>>().Parts(kDateSteps)},
                     Function::kIntervalAsParts);
  registry.AddScalar("GENERATE_TIMESTAMP_ARRAY", {Lift<Generate<Timestamp>>().Parts(kFixedParts)},
                     Function::kIntervalAsParts);
  AddForEachType(registry, "*_BUCKET",
                 {Lift<Bucket<Date>>(), Lift<Bucket<Datetime>>(), Lift<Bucket<Timestamp>>()},
                 GivenDate::kKeep);
}

}  // namespace bqemu
