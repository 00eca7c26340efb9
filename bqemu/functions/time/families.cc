#include "bqemu/functions/time/families.h"

#include "bqemu/functions/registry.h"

namespace bqemu {

void RegisterTimeFamilies(FunctionRegistry& registry) {
  RegisterTimeConstructors(registry);
  RegisterTimeParts(registry);
  RegisterTimeArithmetic(registry);
  RegisterTimeSeries(registry);
  RegisterTimeFormatting(registry);
  RegisterIntervalFunctions(registry);
  RegisterRangeFunctions(registry);
}

}  // namespace bqemu
