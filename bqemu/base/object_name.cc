#include "bqemu/base/object_name.h"

#include <array>

namespace bqemu {

std::string_view ObjectKindName(ObjectKind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"SCHEMA", "TABLE", "SNAPSHOT TABLE", "EXTERNAL TABLE", "VIEW", "MATERIALIZED VIEW",
       "FUNCTION", "AGGREGATE FUNCTION", "TABLE FUNCTION", "PROCEDURE", "SEARCH INDEX",
       "VECTOR INDEX"});
  return kNames[static_cast<size_t>(kind)];
}

}  // namespace bqemu
