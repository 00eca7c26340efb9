#pragma once

#include "bqemu/functions/call.h"
#include "bqemu/functions/function.h"

namespace bqemu {

// CAST. Its overloads are chosen by FindCast rather than by their signatures.
const Function& CastFunction();

// Requires CanCast(from, to). The cast also enforces any parameters of `to`, such as STRING(10).
const Overload& FindCast(const Type& from, const Type& to);

// Applies that cast to a column that is not a dictionary.
Column CastColumn(const Column& column, const Type& to, const Environment& environment,
                  bool safe = false);

}  // namespace bqemu
