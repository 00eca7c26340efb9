#pragma once

#include <compare>
#include <cstdint>

namespace bqemu {

// A place in SQL text, counted from 1 as BigQuery does. Line 0 means that there is none.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;

  explicit operator bool() const { return line != 0; }
  friend auto operator<=>(Position, Position) = default;
};

// A tab advances a position to the next multiple of this many columns.
inline constexpr uint32_t kTabWidth = 8;

}  // namespace bqemu
