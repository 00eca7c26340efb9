#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bqemu/types/scalars.h"

// Exact decimal arithmetic. A result is empty if it is out of range, and rounds half away from
// zero unless a mode says otherwise. A divisor must not be zero.

namespace bqemu {

enum class Rounding : uint8_t { kHalfAwayFromZero, kHalfEven, kTowardZero, kDown, kUp };

constexpr Int128 PowerOfTen(int exponent) {
  Int128 power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

inline constexpr int kNumericScale = 9;
inline constexpr int kNumericIntegerDigits = 29;
inline constexpr int64_t kNumericOne = 1'000'000'000;
inline constexpr Int128 kMaxNumericScaled = PowerOfTen(38) - 1;

inline std::optional<Numeric> NumericFromScaled(Int128 scaled) {
  if (scaled > kMaxNumericScaled || scaled < -kMaxNumericScaled) return std::nullopt;
  return Numeric{scaled};
}

inline Numeric ToNumeric(int64_t x) { return {Int128{x} * kNumericOne}; }
std::optional<Numeric> ToNumeric(double x);
std::optional<int64_t> ToInt64(Numeric x);
double ToDouble(Numeric x);

inline std::optional<Numeric> Add(Numeric a, Numeric b) {
  Int128 sum = 0;
  if (__builtin_add_overflow(a.scaled, b.scaled, &sum)) return std::nullopt;
  return NumericFromScaled(sum);
}
inline std::optional<Numeric> Negate(Numeric x) { return Numeric{-x.scaled}; }
inline std::optional<Numeric> Subtract(Numeric a, Numeric b) { return Add(a, {-b.scaled}); }
std::optional<Numeric> Multiply(Numeric a, Numeric b);
std::optional<Numeric> Divide(Numeric a, Numeric b);
std::optional<Numeric> DivideToInteger(Numeric a, Numeric b);
inline Numeric Remainder(Numeric a, Numeric b) { return {a.scaled % b.scaled}; }

// Keeps `digits` digits after the point; a negative count rounds to tens, hundreds and so on.
std::optional<Numeric> Round(Numeric x, int64_t digits, Rounding rounding);

// Reads "-12.5e3", with optional surrounding space.
std::optional<Numeric> ParseNumeric(std::string_view text);

// Without an exponent or trailing zeros.
void AppendText(std::string& out, Numeric x);

// The same for BIGNUMERIC.

inline constexpr int kBigNumericScale = 38;
inline constexpr int kBigNumericIntegerDigits = 38;

BigNumeric ToBigNumeric(int64_t x);
BigNumeric ToBigNumeric(Numeric x);
std::optional<BigNumeric> ToBigNumeric(double x);
std::optional<Numeric> ToNumeric(const BigNumeric& x);
std::optional<int64_t> ToInt64(const BigNumeric& x);
double ToDouble(const BigNumeric& x);

std::optional<BigNumeric> Add(const BigNumeric& a, const BigNumeric& b);
std::optional<BigNumeric> Negate(const BigNumeric& x);
std::optional<BigNumeric> Subtract(const BigNumeric& a, const BigNumeric& b);
std::optional<BigNumeric> Multiply(const BigNumeric& a, const BigNumeric& b);
std::optional<BigNumeric> Divide(const BigNumeric& a, const BigNumeric& b);
std::optional<BigNumeric> DivideToInteger(const BigNumeric& a, const BigNumeric& b);
BigNumeric Remainder(const BigNumeric& a, const BigNumeric& b);
std::optional<BigNumeric> Round(const BigNumeric& x, int64_t digits, Rounding rounding);
std::optional<BigNumeric> ParseBigNumeric(std::string_view text);
void AppendText(std::string& out, const BigNumeric& x);

// A sum that may leave the type's range on the way, as long as it ends inside it.
template <typename Decimal>
struct DecimalSum {
  Decimal wrapped;      // The sum modulo 2^128 or 2^256.
  int64_t carries = 0;  // How often it wrapped, upward less downward.

  void Add(const DecimalSum& other);

  // The sum over `count`.
  std::optional<Decimal> DividedBy(int64_t count) const;
};

template <>
inline void DecimalSum<Numeric>::Add(const DecimalSum& other) {
  carries += other.carries;
  if (__builtin_add_overflow(wrapped.scaled, other.wrapped.scaled, &wrapped.scaled)) {
    carries += other.wrapped.scaled < 0 ? -1 : 1;
  }
}
template <>
void DecimalSum<BigNumeric>::Add(const DecimalSum& other);
template <>
std::optional<Numeric> DecimalSum<Numeric>::DividedBy(int64_t count) const;
template <>
std::optional<BigNumeric> DecimalSum<BigNumeric>::DividedBy(int64_t count) const;

}  // namespace bqemu
