#pragma once

#include "bqemu/functions/registry.h"

// What the analyzer builds RANGE_SESSIONIZE and GAP_FILL from.
//
//   $SESSION_RANGE(range, joins_meeting BOOL) OVER (ORDER BY range): the row's session.
//   $GRID(time, next_time, width INTERVAL, origin): the starts of buckets from `time` until
//     `next_time`. If that is NULL, only `time` itself can be one.

namespace bqemu {

void RegisterTableFunctionParts(FunctionRegistry& registry);

}  // namespace bqemu
