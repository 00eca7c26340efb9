#pragma once

#include "bqemu/script/variables.h"
#include "bqemu/syntax/ast_statement.h"

namespace bqemu {

// The checks that are made on a whole script before any of it runs: where DECLARE, BREAK and RAISE
// stand, labels, redeclarations and nesting. `existing` are the variables that a session has.
void CheckStructure(const ast::Statements& script, const VariableStack& existing);

// False for one plain statement, and for temporary functions followed by one query.
bool IsMultiStatement(const ast::Statements& script);

}  // namespace bqemu
