#include "bqemu/functions/time/families.h"

namespace bqemu {

void RegisterTimeFamilies(FunctionRegistry& registry) {
  RegisterTimeConstructors(registry);
  RegisterTimeParts(registry);
  RegisterTimeArithmetic(registry);
  RegisterTimeSeries(registry);
  RegisterIntervalFunctions(registry);
  RegisterRangeFunctions(registry);
}

}  // namespace bqemu
