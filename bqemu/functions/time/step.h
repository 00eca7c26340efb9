#pragma once

#include <cstdint>
#include <string_view>

#include "bqemu/functions/call.h"
#include "bqemu/types/date_part.h"

namespace bqemu {

// An INTERVAL that moves forward by months, by days or by microseconds, and by nothing else.
struct Step {
  int64_t count = 0;
  DatePart part = DatePart::kDay;
};

// Fails unless `interval` is such a step and suits values of `type`. `role` names it in the error.
RowResult<Step> StepOf(Call& call, Interval interval, TypeKind type, std::string_view role);

}  // namespace bqemu
