#include "bqemu/functions/registry.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "bqemu/base/text.h"

namespace bqemu {

const FunctionRegistry& FunctionRegistry::Builtins() {
  // Never destroyed: a program's other statics may still run SQL as it exits.
  static const FunctionRegistry* const kBuiltins = [] {
    auto* registry = new FunctionRegistry;
    for (const auto add_family :
         {RegisterOperators, RegisterArithmetic, RegisterArrayFunctions, RegisterUtilityFunctions,
          RegisterAggregateFunctions, RegisterWindowFunctions, RegisterMathFamilies,
          RegisterTextFamilies, RegisterTimeFamilies, RegisterJsonFamilies}) {
      add_family(*registry);
    }
    return registry;
  }();
  return *kBuiltins;
}

void FunctionRegistry::Add(std::string_view name, Function::Kind kind,
                           std::vector<Overload> overloads, uint32_t traits) {
  Function& function = functions_[AsciiUpper(name)];
  function.name = AsciiUpper(name);
  function.kind = kind;
  function.traits |= traits;
  std::ranges::move(overloads, std::back_inserter(function.overloads));
}

void FunctionRegistry::AddScalar(std::string_view name, std::vector<Overload> overloads,
                                 uint32_t traits) {
  Add(name, Function::Kind::kScalar, std::move(overloads), traits);
}

void FunctionRegistry::AddAggregate(std::string_view name, std::vector<Overload> overloads,
                                    uint32_t traits) {
  Add(name, Function::Kind::kAggregate, std::move(overloads), traits);
}

void FunctionRegistry::AddWindow(std::string_view name, std::vector<Overload> overloads,
                                 uint32_t traits) {
  Add(name, Function::Kind::kWindow, std::move(overloads), traits);
}

void FunctionRegistry::AddAlias(std::string_view alias, std::string_view name) {
  const Function& function = *Find(name);
  Add(alias, function.kind, function.overloads, function.traits);
}

const Function* FunctionRegistry::Find(std::string_view name) const {
  const auto found = functions_.find(AsciiUpper(name));
  return found == functions_.end() ? nullptr : &found->second;
}

std::vector<const Function*> FunctionRegistry::All() const {
  std::vector<const Function*> all;
  all.reserve(functions_.size());
  for (const auto& [name, function] : functions_) all.push_back(&function);
  std::ranges::sort(all, {}, &Function::name);
  return all;
}

bool IsUnsupportedFunction(std::string_view name) {
  static constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"AEAD.", "AI.", "DETERMINISTIC_", "DLP_", "EXTERNAL_", "GRAPH_", "KEYS.", "KLL_QUANTILES.",
       "ML.", "OBJ.", "PATH_", "S2_", "ST_", "VECTOR_"});
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"AGG", "BAG_OF_WORDS", "DESTINATION_NODE_ID", "EDGES", "ELEMENT_ID", "LABELS", "NODES",
       "SEARCH", "SOURCE_NODE_ID", "TEXT_ANALYZE", "TF_IDF"});
  const std::string upper = AsciiUpper(name);
  return std::ranges::contains(kNames, upper) ||
         std::ranges::any_of(kPrefixes,
                             [&](std::string_view prefix) { return upper.starts_with(prefix); });
}

}  // namespace bqemu
