#include "bqemu/functions/lift.h"
#include "bqemu/functions/registry.h"
#include "bqemu/types/calendar.h"

namespace bqemu {
namespace {

Timestamp CurrentTimestamp(Call& call) { return call.environment().now; }
Date CurrentDate(Call& call, const TimeZone& zone) {
  return DateOf(zone.ToCivil(call.environment().now));
}

}  // namespace

void RegisterTimeFamilies(FunctionRegistry& registry) {
  registry.AddScalar("CURRENT_TIMESTAMP", {Lift<CurrentTimestamp>()}, Function::kReadsClock);
  registry.AddScalar("CURRENT_DATE", {Lift<CurrentDate>()}, Function::kReadsClock);
}

}  // namespace bqemu
