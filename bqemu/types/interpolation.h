#pragma once

#include "bqemu/types/scalars.h"

// The point `fraction` of the way from `low` to `high`, rounded just once. `fraction` is in [0, 1].

namespace bqemu {

inline double Interpolate(double low, double high, double fraction) {
  return low == high ? low : low * (1 - fraction) + high * fraction;
}
Numeric Interpolate(Numeric low, Numeric high, Numeric fraction);
BigNumeric Interpolate(const BigNumeric& low, const BigNumeric& high, const BigNumeric& fraction);

}  // namespace bqemu
