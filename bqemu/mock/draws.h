#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <absl/strings/str_format.h>

#include "bqemu/base/random.h"

namespace bqemu::mock {

// SQL for random numbers that are a function of the row, so that a duplicate repeats them and every
// engine agrees. A row is hashed once, to 31 bits each in _a and _b. A draw multiplies those by
// constants of its own, which costs far less than another hash.
class Draws {
 public:
  // Each column has its own, so that adding one changes no other.
  Draws(uint64_t seed, const std::string& path, std::string a = "_a")
      : key_(seed), a_(std::move(a)) {
    for (const char c : path) key_ = key_.Derive(static_cast<uint8_t>(c));
  }

  // The draws of an array's element, whose position from 1 is the column `position`.
  std::string ElementBits(const std::string& position) const {
    return absl::StrFormat("(%s ^ (%s * _b >> 3) & 2147483647)", a_, position);
  }
  const std::string& bits() const { return a_; }

  // In [0, 1).
  std::string Fraction() { return "(" + FortyBits() + " / 0x10000000000)"; }

  // A whole number from 0 up to, but not including, `count`.
  std::string Below(const std::string& count) {
    return "CAST(FLOOR(" + Fraction() + " * " + count + ") AS INT64)";
  }
  std::string Below(int64_t count) {
    if (count == 1) return "0";
    return count < (1 << 23) ? absl::StrFormat("(%s * %d >> 40)", FortyBits(), count)
                             : Below(std::to_string(count));
  }
  std::string Between(int64_t least, int64_t most) {
    return absl::StrFormat("(%d + %s)", least, Below(most - least + 1));
  }

  uint64_t Constant() { return key_.At(count_++); }

 private:
  std::string FortyBits() {
    const uint64_t bits = key_.At(count_++) | 0x4000'0001'4000'0001;
    return absl::StrFormat("((%s * %d + _b * %d) & 0xFFFFFFFFFF)", a_, bits & INT32_MAX,
                           bits >> 32 & INT32_MAX);
  }
  RandomKey key_;
  std::string a_;
  uint64_t count_ = 0;
};

}  // namespace bqemu::mock
