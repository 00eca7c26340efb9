#include "bqemu/base/text.h"
#include "bqemu/syntax/ast_expression.h"

namespace bqemu::ast {

std::string PathText(const Path& path) {
  return bqemu::Join(path, ".", [](const Identifier& part) { return part.name; });
}

}  // namespace bqemu::ast
