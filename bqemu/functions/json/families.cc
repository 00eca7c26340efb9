#include "bqemu/functions/json/families.h"

namespace bqemu {

void RegisterJsonFamilies(FunctionRegistry& registry) {
  json::RegisterExtractors(registry);
  json::RegisterSearches(registry);
  json::RegisterConverters(registry);
  json::RegisterConstructors(registry);
  json::RegisterMutators(registry);
}

}  // namespace bqemu
