#pragma once

#include "bqemu/base/coverage.h"
#include "bqemu/syntax/ast_statement.h"

namespace bqemu {

// IF and CASE have a branch for each condition and one for ELSE, written or not; MERGE has one for
// each WHEN. Loops and blocks with a handler have these.
enum LoopBranch : uint8_t { kTurnTaken, kLoopEnded };
enum BlockBranch : uint8_t { kNoError, kErrorHandled };

// Makes every statement and branch known, those of the procedures that it creates too.
void ListPlaces(const ast::Script& script, Coverage& coverage);

}  // namespace bqemu
