#pragma once

#include <cstdint>

namespace bqemu {

// SplitMix64's finalizer: a bijection in which every input bit affects every output bit.
constexpr uint64_t Scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

// Names a sequence of random numbers. Numbers are computed from their index rather than drawn in
// turn, so that they do not depend on which thread asks, or when.
class RandomKey {
 public:
  explicit constexpr RandomKey(uint64_t seed = 0) : key_(Scramble(seed)) {}

  constexpr uint64_t At(uint64_t index) const {
    return Scramble(key_ + (index + 1) * 0x9E3779B97F4A7C15);
  }

  // A uniform number in [0, 1).
  constexpr double FractionAt(uint64_t index) const {
    return static_cast<double>(static_cast<int64_t>(At(index) >> 11)) * 0x1p-53;
  }

  // An unrelated sequence for each `part`.
  constexpr RandomKey Derive(uint64_t part) const { return RandomKey(~At(part)); }

 private:
  uint64_t key_;
};

}  // namespace bqemu
