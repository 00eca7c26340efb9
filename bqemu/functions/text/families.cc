#include "bqemu/functions/lift.h"
#include "bqemu/functions/registry.h"

namespace bqemu {
namespace {

template <typename Text>
Text Concat(Call& call, Text first, Repeated<Text> rest) {
  std::string& out = call.scratch();
  out += first;
  for (size_t i = 0; i < rest.size(); ++i) out += rest[i];
  return Text(out);
}

}  // namespace

void RegisterTextFamilies(FunctionRegistry& registry) {
  for (const char* name : {"CONCAT", "||"}) {
    registry.AddScalar(name, {Lift<Concat<String>>(), Lift<Concat<Bytes>>()},
                       Function::kCastsToString);
  }
}

}  // namespace bqemu
