#pragma once

#include <cstdint>
#include <string_view>

#include "bqemu/functions/call.h"
#include "bqemu/types/date_part.h"

namespace bqemu {

// An INTERVAL that moves forward by months, by days or by microseconds, and by nothing else.
struct Step {
  int64_t count = 0;
  DatePart part = DatePart::kDay;
};

// Fails unless `interval` is such a step and suits values of `type`. `role` names it in the error.
[[gnu::always_inline]] inline RowResult<Step> StepOf(Call& call, Interval interval, TypeKind type,
                                                     std::string_view role) {
  const auto [months, days, micros] = interval;
  if (months < 0 || days < 0 || micros < 0) return call.Fail("Negative %s is not allowed", role);
  if ((months != 0) + (days != 0) + (micros != 0) != 1)
    return call.Fail("Exactly one non-zero INTERVAL part in %s is required", role);
  if (days != 0) return Step{days, DatePart::kDay};
  if (type == (months != 0 ? TypeKind::kTimestamp : TypeKind::kDate)) {
    return call.Fail("A %s with non-zero %s part is not supported for %s", role,
                     months != 0 ? "MONTH or YEAR" : "time", KindName(type));
  }
  return months != 0 ? Step{months, DatePart::kMonth} : Step{micros, DatePart::kMicrosecond};
}

}  // namespace bqemu
