#pragma once

#include "bqemu/functions/registry.h"

namespace bqemu {

void RegisterRealFunctions(FunctionRegistry& registry);
void RegisterDecimalPowers(FunctionRegistry& registry);
void RegisterRounding(FunctionRegistry& registry);
void RegisterIntegerFunctions(FunctionRegistry& registry);
void RegisterStatistics(FunctionRegistry& registry);
void RegisterDistinctCounts(FunctionRegistry& registry);
void RegisterRankings(FunctionRegistry& registry);
void RegisterNumberConversions(FunctionRegistry& registry);
void RegisterDistances(FunctionRegistry& registry);

}  // namespace bqemu
