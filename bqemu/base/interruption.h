#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>

// How a job is stopped from outside. Whatever may run for long checks every few milliseconds.

namespace bqemu {

class Cancellation;

struct Interruption {
  const Cancellation* cancellation = nullptr;
  std::optional<std::chrono::steady_clock::time_point> deadline;

  // Makes one, or none, apply to this thread and to the loops that it starts on others.
  class Scope {
   public:
    explicit Scope(const Interruption* interruption);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const Interruption* outer_;
  };

  static const Interruption* Current();
};

// Fails if this thread's job is cancelled or out of time.
void CheckInterruption();

// How many short steps may come between two checks.
inline constexpr size_t kStretch = size_t{1} << 16;

// Checks now and then, in a loop whose `position` moves by a row or a character.
inline void Pace(size_t position) {
  constexpr size_t kLongestCharacter = 4;
  if (position % kStretch >= kStretch - kLongestCharacter) [[unlikely]]
    CheckInterruption();
}

// The same for a position that moves by any amount.
inline void PaceOver(size_t from, size_t to) {
  if (from / kStretch != to / kStretch) [[unlikely]]
    CheckInterruption();
}

// Calls `body(begin, end)` for each stretch of a loop that is too tight for Pace.
template <typename Body>
void InStretches(size_t size, Body body) {
  for (size_t begin = 0; begin < size; begin += kStretch) {
    if (begin > 0) CheckInterruption();
    body(begin, std::min(size, begin + kStretch));
  }
}

}  // namespace bqemu
