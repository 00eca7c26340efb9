#pragma once

#include "bqemu/functions/registry.h"

namespace bqemu {

void RegisterSubstringFunctions(FunctionRegistry& registry);
void RegisterComposingFunctions(FunctionRegistry& registry);
void RegisterSearchFunctions(FunctionRegistry& registry);
void RegisterLikeOperator(FunctionRegistry& registry);
void RegisterLetterFunctions(FunctionRegistry& registry);
void RegisterRegexpFunctions(FunctionRegistry& registry);
void RegisterEncodingFunctions(FunctionRegistry& registry);
void RegisterCodePointFunctions(FunctionRegistry& registry);
void RegisterNormalizationFunctions(FunctionRegistry& registry);
void RegisterSimilarityFunctions(FunctionRegistry& registry);
void RegisterHashFunctions(FunctionRegistry& registry);
void RegisterNetFunctions(FunctionRegistry& registry);
void RegisterFormatFunction(FunctionRegistry& registry);

}  // namespace bqemu
