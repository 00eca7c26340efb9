#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "bqemu/column/batch.h"

namespace bqemu {

// How many different values the columns at `keys` take in `all_rows` rows, judging by the start of
// two pieces of them.
double EstimateGroups(const std::array<std::span<const Batch>, 2>& samples,
                      std::span<const size_t> keys, size_t all_rows);

}  // namespace bqemu
