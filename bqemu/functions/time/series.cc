#include <cstdint>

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
  call.environment().CheckCancellation();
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

// A DATE comes here as its midnight, and a TIMESTAMP as its time in UTC.
[[gnu::always_inline]] inline RowResult<Datetime> Bucket(Call& call, Datetime x, Interval width,
                                                         Datetime origin) {
  const RowResult<Step> step = StepOf(call, width, call.result_type().kind(), "bucket width");
  if (!step) return RowFailure();
  if (const Datetime start = BucketStart(x, *step, origin); IsValid(start)) return start;
  return call.Fail("Bucket for %s is out of range", ToText(x));
}

RowResult<Datetime> DatetimeBucket(Call& call, Datetime x, Interval width,
                                   Optional<Datetime> origin) {
  return Bucket(call, x, width, origin.value_or(kDefaultOrigin));
}

RowResult<Date> DateBucket(Call& call, Date x, Interval width, Optional<Date> origin) {
  const RowResult<Datetime> start =
      Bucket(call, Combine(x), width, origin ? Combine(*origin) : kDefaultOrigin);
  return start ? RowResult<Date>(DateOf(*start)) : RowFailure();
}

RowResult<Timestamp> TimestampBucket(Call& call, Timestamp x, Interval width,
                                     Optional<Timestamp> given) {
  const Timestamp origin = given ? *given : call.zone().FromCivil(kDefaultOrigin);
  const RowResult<Datetime> start = Bucket(call, {x.micros}, width, {origin.micros});
  return start ? RowResult<Timestamp>(Timestamp{start->micros}) : RowFailure();
}

}  // namespace

void RegisterTimeSeries(FunctionRegistry& registry) {
  registry.AddScalar("GENERATE_DATE_ARRAY",
                     {Lift<GenerateDays>(), Lift<Generate<Date>>().Parts(kDateSteps)},
                     Function::kIntervalAsParts);
  registry.AddScalar("GENERATE_TIMESTAMP_ARRAY", {Lift<Generate<Timestamp>>().Parts(kFixedParts)},
                     Function::kIntervalAsParts);
  AddForEachType(registry, "*_BUCKET",
                 {Lift<DateBucket>(), Lift<DatetimeBucket>(), Lift<TimestampBucket>()},
                 GivenDate::kKeep);
}

}  // namespace bqemu
