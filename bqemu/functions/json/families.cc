#include "bqemu/functions/registry.h"

namespace bqemu {

void RegisterJsonFamilies(FunctionRegistry& /*registry*/) {}

}  // namespace bqemu
