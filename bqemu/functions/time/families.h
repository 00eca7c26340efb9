#pragma once

namespace bqemu {

class FunctionRegistry;

void RegisterTimeConstructors(FunctionRegistry& registry);
void RegisterTimeParts(FunctionRegistry& registry);
void RegisterTimeArithmetic(FunctionRegistry& registry);
void RegisterTimeSeries(FunctionRegistry& registry);
void RegisterTimeFormatting(FunctionRegistry& registry);
void RegisterIntervalFunctions(FunctionRegistry& registry);
void RegisterRangeFunctions(FunctionRegistry& registry);

}  // namespace bqemu
