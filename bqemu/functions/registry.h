#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "bqemu/functions/function.h"

namespace bqemu {

class FunctionRegistry {
 public:
  // Every built-in function, registered at the first use.
  static const FunctionRegistry& Builtins();

  // Several families may add overloads to one name. `traits` are Function::Trait bits.
  void AddScalar(std::string_view name, std::vector<Overload> overloads, uint32_t traits = 0);
  void AddAggregate(std::string_view name, std::vector<Overload> overloads, uint32_t traits = 0);
  void AddWindow(std::string_view name, std::vector<Overload> overloads, uint32_t traits = 0);

  // Another name for a function that has all its overloads.
  void AddAlias(std::string_view alias, std::string_view name);

  // In any letter case. Null if there is none.
  const Function* Find(std::string_view name) const;

  // In the order of their names.
  std::vector<const Function*> All() const;

 private:
  void Add(std::string_view name, Function::Kind kind, std::vector<Overload> overloads,
           uint32_t traits);

  absl::node_hash_map<std::string, Function> functions_;
};

// Whether BigQuery has a function of this name that needs a cloud service or a type bqemu lacks.
bool IsUnsupportedFunction(std::string_view name);

// The families.
void RegisterOperators(FunctionRegistry& registry);
void RegisterArithmetic(FunctionRegistry& registry);
void RegisterArrayFunctions(FunctionRegistry& registry);
void RegisterUtilityFunctions(FunctionRegistry& registry);
void RegisterAggregateFunctions(FunctionRegistry& registry);
void RegisterWindowFunctions(FunctionRegistry& registry);
void RegisterMathFamilies(FunctionRegistry& registry);
void RegisterTextFamilies(FunctionRegistry& registry);
void RegisterTimeFamilies(FunctionRegistry& registry);
void RegisterJsonFamilies(FunctionRegistry& registry);

}  // namespace bqemu
