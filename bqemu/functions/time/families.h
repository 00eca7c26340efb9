#pragma once

#include "bqemu/functions/registry.h"

namespace bqemu {

void RegisterTimeConstructors(FunctionRegistry& registry);
void RegisterTimeParts(FunctionRegistry& registry);
void RegisterTimeArithmetic(FunctionRegistry& registry);
void RegisterTimeSeries(FunctionRegistry& registry);
void RegisterIntervalFunctions(FunctionRegistry& registry);
void RegisterRangeFunctions(FunctionRegistry& registry);

}  // namespace bqemu
