#pragma once

#include <string>

#include "bqemu/types/type.h"

namespace bqemu {

inline std::string SumOverflowMessage(TypeKind kind) {
  const char* name = kind == TypeKind::kInt64     ? "integer"
                     : kind == TypeKind::kFloat64 ? "double"
                                                  : "numeric";
  return std::string("Error in SUM aggregation: ") + name + " overflow";
}

}  // namespace bqemu
