#pragma once

#include <cstdint>

#include "bqemu/functions/registry.h"

// The window function behind MATCH_RECOGNIZE:
//
//   $MATCH(program ARRAY<INT64>, overlaps BOOL, longest BOOL, is_symbol_0 BOOL, ...)
//
// It gives each row an ARRAY of STRUCT<match number, row number, symbol>, one for each match that
// the row is in. An empty match is on the row where it starts, with a NULL symbol.

namespace bqemu {

// A program is pairs of one of these and an operand. Running off its end is a match.
enum class PatternStep : uint8_t {
  kSymbol,  // Takes a row that is the operand's symbol.
  kStart,
  kEnd,
  kJump,
  kGoOnOrJump,  // These two try one way before the other.
  kJumpOrGoOn,
};

void RegisterRowPatterns(FunctionRegistry& registry);

}  // namespace bqemu
