#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "bqemu/column/column.h"

namespace bqemu {

// Folds a 128-bit product, so that both the high and the low bits depend on all of `x`.
inline uint64_t MixBits(uint64_t x) {
  const UInt128 product = UInt128{x} * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// One hash for each of `size` rows. Rows that GROUP BY takes to be the same hash alike: all NaNs,
// and 0.0 with -0.0, though their bits differ.
Vector<uint64_t> HashRows(std::span<const Column> columns, size_t size);
void HashRows(std::span<const Column> columns, size_t size, uint64_t* hashes);

}  // namespace bqemu
