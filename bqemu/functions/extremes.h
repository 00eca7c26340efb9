#pragma once

#include "bqemu/functions/registry.h"

namespace bqemu {

// MIN and MAX, and their forms for collated text.
void RegisterExtremes(FunctionRegistry& registry);

}  // namespace bqemu
