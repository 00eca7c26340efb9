#include "bqemu/functions/text/json_text.h"

#include <nlohmann/json.hpp>

namespace bqemu {
namespace {

bool AnyText(const nlohmann::json& node, JsonScope scope,
             absl::FunctionRef<bool(std::string_view)> matches) {
  if (node.is_string()) return scope.values && matches(node.get_ref<const std::string&>());
  if (node.is_primitive()) return scope.values && !node.is_null() && matches(node.dump());
  for (auto member = node.begin(); member != node.end(); ++member) {
    if (scope.keys && node.is_object() && matches(member.key())) return true;
    if (AnyText(*member, scope, matches)) return true;
  }
  return false;
}

}  // namespace

std::string IndentedJson(Json json) { return nlohmann::json::parse(json).dump(2); }

bool AnyJsonText(Json json, JsonScope scope, absl::FunctionRef<bool(std::string_view)> matches) {
  return AnyText(nlohmann::json::parse(json), scope, matches);
}

}  // namespace bqemu
