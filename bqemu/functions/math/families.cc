#include "bqemu/functions/math/families.h"

namespace bqemu {

void RegisterMathFamilies(FunctionRegistry& registry) {
  RegisterRealFunctions(registry);
  RegisterDecimalPowers(registry);
  RegisterRounding(registry);
  RegisterIntegerFunctions(registry);
  RegisterStatistics(registry);
  RegisterDistinctCounts(registry);
  RegisterRankings(registry);
  RegisterNumberConversions(registry);
  RegisterDistances(registry);
  registry.AddAlias("POWER", "POW");
}

}  // namespace bqemu
