#include "bqemu/functions/text/families.h"

namespace bqemu {

void RegisterTextFamilies(FunctionRegistry& registry) {
  RegisterSubstringFunctions(registry);
  RegisterComposingFunctions(registry);
  RegisterSearchFunctions(registry);
  RegisterLikeOperator(registry);
  RegisterLetterFunctions(registry);
  RegisterFormatFunction(registry);
}

}  // namespace bqemu
