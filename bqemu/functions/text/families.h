#pragma once

#include "bqemu/functions/registry.h"

namespace bqemu {

void RegisterSubstringFunctions(FunctionRegistry& registry);
void RegisterComposingFunctions(FunctionRegistry& registry);
void RegisterSearchFunctions(FunctionRegistry& registry);
void RegisterLikeOperator(FunctionRegistry& registry);
void RegisterLetterFunctions(FunctionRegistry& registry);
void RegisterFormatFunction(FunctionRegistry& registry);

}  // namespace bqemu
