#pragma once

#include <cstddef>
#include <cstdint>

#include "bqemu/types/scalars.h"

// The text that AppendText gives, for the values that are quick to write. These write at `out` and
// return the end, or null for any other value.

namespace bqemu {

inline constexpr size_t kUsualTextBytes = 32;  // The room that they need.

char* WriteUsual(char* out, bool x);
char* WriteUsual(char* out, int64_t x);
char* WriteUsual(char* out, double x);
char* WriteUsual(char* out, Numeric x);

// time_text.cc has these. The zone is UTC.
char* WriteUsual(char* out, Date x);
char* WriteUsual(char* out, Timestamp x);

}  // namespace bqemu
