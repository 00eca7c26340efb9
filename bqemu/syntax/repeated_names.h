#pragma once

#include <functional>
#include <string>

#include <absl/container/flat_hash_set.h>

#include "bqemu/base/text.h"
#include "bqemu/syntax/ast_expression.h"

namespace bqemu {

// The first name that an earlier item has too, in any letter case. Null if there is none.
template <typename Items, typename NameOf = std::identity>
const ast::Identifier* FindRepeatedName(const Items& items, NameOf name_of = {}) {
  absl::flat_hash_set<std::string> seen;
  for (const auto& item : items) {
    const ast::Identifier& name = std::invoke(name_of, item);
    if (!seen.insert(AsciiLower(name.name)).second) return &name;
  }
  return nullptr;
}

}  // namespace bqemu
