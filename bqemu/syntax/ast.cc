#include <array>

#include "bqemu/base/text.h"
#include "bqemu/syntax/ast_statement.h"

namespace bqemu::ast {

std::string PathText(const Path& path) {
  return bqemu::Join(path, ".", [](const Identifier& part) { return part.name; });
}

std::string_view ObjectKindName(ObjectKind kind) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"SCHEMA", "TABLE", "SNAPSHOT TABLE", "EXTERNAL TABLE", "VIEW", "MATERIALIZED VIEW",
       "FUNCTION", "AGGREGATE FUNCTION", "TABLE FUNCTION", "PROCEDURE", "SEARCH INDEX",
       "VECTOR INDEX"});
  return kNames[static_cast<size_t>(kind)];
}

}  // namespace bqemu::ast
