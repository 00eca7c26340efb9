#pragma once

#include <optional>

#include <boost/multiprecision/cpp_int.hpp>

#include "bqemu/types/numeric.h"

// Integers for the intermediate results of decimal arithmetic. Boost is slow to compile, so only
// the few files that need such integers include this.

namespace bqemu {

// Holds the product of any two scaled BIGNUMERICs.
using WideInteger = boost::multiprecision::int512_t;

WideInteger Widen(const BigNumeric& x);  // The scaled integer.
std::optional<BigNumeric> BigNumericFromScaled(const WideInteger& scaled);
std::optional<Numeric> NumericFromScaled(const WideInteger& scaled);

template <typename Integer>
Integer DivideRounding(const Integer& dividend, const Integer& divisor,
                       Rounding rounding = Rounding::kHalfAwayFromZero) {
  Integer quotient = dividend / divisor;
  Integer remainder = dividend - quotient * divisor;
  if (remainder == 0) return quotient;
  const bool negative = (dividend < 0) != (divisor < 0);
  if (remainder < 0) remainder = -remainder;
  const Integer to_next = (divisor < 0 ? Integer(-divisor) : divisor) - remainder;
  bool away = false;
  switch (rounding) {
    case Rounding::kHalfAwayFromZero:
      away = remainder >= to_next;
      break;
    case Rounding::kHalfEven:
      away = remainder > to_next || (remainder == to_next && quotient % 2 != 0);
      break;
    case Rounding::kTowardZero:
      break;
    case Rounding::kDown:
      away = negative;
      break;
    case Rounding::kUp:
      away = !negative;
      break;
  }
  if (away) quotient += negative ? -1 : 1;
  return quotient;
}

}  // namespace bqemu
