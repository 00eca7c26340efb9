#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "bqemu/functions/lift.h"
#include "bqemu/types/calendar.h"

// Tight loops for f(value[, part][, zone]), when the zone is one fixed offset. As in
// dense.h, a batch that they cannot do goes to the careful function.

namespace bqemu {

// False if a result is out of range. `offset` is the zone's, in microseconds.
using TimeLoop = bool (*)(std::span<int64_t> out, const int64_t* in, DatePart part, int64_t offset);

// The part of the loop that is the same for all. If `call` has a zone, it is the last argument.
Column RunTimeLoop(Call& call, TimeLoop loop, Kernel careful);

// kStep is `Out Step(In, DatePart)`. A DATETIME goes in and comes out as a civil time in the zone.
template <typename In, auto kStep>
[[gnu::always_inline]] inline bool LoopOverTimes(std::span<int64_t> out, const int64_t* in,
                                                 DatePart part, int64_t offset) {
  constexpr bool kIsDate = std::is_same_v<In, Date>;
  constexpr int64_t kLeast = kIsDate ? kMinDate.days : kMinMicros;
  constexpr int64_t kGreatest = kIsDate ? kMaxDate.days : kMaxMicros;
  uint64_t doubt = 0;
  for (size_t i = 0; i < out.size(); ++i) {
    const int64_t cell = in[i];  // Any bits, in a NULL row.
    auto result = kStep(In{std::clamp(cell, kLeast, kGreatest) + offset}, part);
    if constexpr (std::is_same_v<decltype(result), Datetime>) result.micros -= offset;
    if constexpr (!std::is_same_v<decltype(result), int64_t>) doubt |= IsValid(result) ? 0 : 1;
    out[i] = std::bit_cast<int64_t>(result);
  }
  return doubt == 0;
}

// Each listed part gets a loop of its own; the others share one that asks in every row.
template <typename In, auto kStep>
bool LoopByPart(std::span<int64_t> out, const int64_t* in, DatePart part, int64_t offset) {
  return LoopOverTimes<In, kStep>(out, in, part, offset);
}

template <typename In, auto kStep, DatePart kFirst, DatePart... kRest>
bool LoopByPart(std::span<int64_t> out, const int64_t* in, DatePart part, int64_t offset) {
  if (part == kFirst) return LoopOverTimes<In, kStep>(out, in, kFirst, offset);
  return LoopByPart<In, kStep, kRest...>(out, in, part, offset);
}

template <auto kCareful, TimeLoop kLoop>
Overload LiftTimeLoop() {
  Overload overload = Lift<kCareful>();
  overload.kernel = [](Call& call) {
    return RunTimeLoop(call, kLoop, LiftedFunction<kCareful>::Run);
  };
  return overload;
}

}  // namespace bqemu
