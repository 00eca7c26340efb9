#include "bqemu/functions/text/families.h"

namespace bqemu {

void RegisterTextFamilies(FunctionRegistry& registry) {
  RegisterSubstringFunctions(registry);
  RegisterComposingFunctions(registry);
  RegisterSearchFunctions(registry);
  RegisterLikeOperator(registry);
  RegisterLetterFunctions(registry);
  RegisterRegexpFunctions(registry);
  RegisterEncodingFunctions(registry);
  RegisterCodePointFunctions(registry);
  RegisterNormalizationFunctions(registry);
  RegisterSimilarityFunctions(registry);
  RegisterHashFunctions(registry);
  RegisterNetFunctions(registry);
  RegisterFormatFunction(registry);
}

}  // namespace bqemu
