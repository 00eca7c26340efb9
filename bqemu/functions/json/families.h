#pragma once

#include "bqemu/functions/registry.h"

namespace bqemu::json {

void RegisterExtractors(FunctionRegistry& registry);
void RegisterConverters(FunctionRegistry& registry);
void RegisterConstructors(FunctionRegistry& registry);
void RegisterMutators(FunctionRegistry& registry);
void RegisterSearches(FunctionRegistry& registry);

}  // namespace bqemu::json
