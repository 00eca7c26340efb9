#pragma once

#include <memory>
#include <string>

#include "bqemu/syntax/ast_statement.h"

namespace bqemu {

// Parses a script of any number of statements, or fails with BigQuery's "Syntax error".
std::shared_ptr<ast::Script> ParseScript(std::string text, std::string name = "");

// Parses the name of a table on its own, such as "my-project.shop.orders".
ast::Path ParseObjectName(std::string text);

// Parses a type on its own, such as "ARRAY<INT64>". The result lives in `script`.
const ast::TypeName& ParseTypeName(std::string text, ast::Script& script);

}  // namespace bqemu
