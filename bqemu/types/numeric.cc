#include "bqemu/types/numeric.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "bqemu/base/text.h"
#include "bqemu/types/interpolation.h"
#include "bqemu/types/usual_text.h"
#include "bqemu/types/wide_integer.h"

namespace bqemu {
namespace {

constexpr Int128 kBigNumericOne = PowerOfTen(kBigNumericScale);
constexpr Int128 kNumericToBig = PowerOfTen(kBigNumericScale - kNumericScale);

WideInteger WidePowerOfTen(int64_t exponent) {
  return boost::multiprecision::pow(WideInteger(10), static_cast<unsigned>(exponent));
}

bool FitsInt64(Int128 x) { return x == static_cast<int64_t>(x); }

// Most values fit a machine word, where dividing by a constant is a multiplication.
Int128 DropScale(Int128 x) {
  if (FitsInt64(x)) return DivideRounding(static_cast<int64_t>(x), kNumericOne);
  return DivideRounding(x, Int128{kNumericOne});
}

std::optional<WideInteger> ScaleDouble(double x, Int128 one) {
  if (!(std::abs(x) < 1e40)) return std::nullopt;
  int exponent = 0;
  const auto mantissa = static_cast<int64_t>(std::ldexp(std::frexp(x, &exponent), 53));
  exponent -= 53;
  const WideInteger scaled = WideInteger(mantissa) * one;
  if (exponent >= 0) return scaled * (WideInteger(1) << exponent);
  if (exponent < -400) return 0;
  return DivideRounding(scaled, WideInteger(WideInteger(1) << -exponent));
}

// The digits of a decimal number, less the point, and the power of ten to multiply them by.
struct DecimalText {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  int64_t exponent = 0;
};

std::optional<DecimalText> SplitDecimal(std::string_view text) {
  const auto take_sign = [&] {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    return negative;
  };
  const auto take_digits = [&] {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
    text.remove_prefix(digits.size());
    return digits;
  };
  text = TrimAsciiSpace(text);
  DecimalText decimal{.negative = take_sign(), .whole = take_digits()};
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    decimal.fraction = take_digits();
  }
  if (decimal.whole.empty() && decimal.fraction.empty()) return std::nullopt;
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool negative = take_sign();
    const std::string_view digits = take_digits();
    if (digits.empty()) return std::nullopt;
    constexpr int64_t kBeyondAnyText = int64_t{1} << 40;
    for (const char c : digits) {
      decimal.exponent = std::min(decimal.exponent * 10 + (c - '0'), kBeyondAnyText);
    }
    if (negative) decimal.exponent = -decimal.exponent;
  }
  if (!text.empty()) return std::nullopt;
  return decimal;
}

template <typename Integer>
std::optional<Integer> ParseScaled(std::string_view text, int scale, int max_digits) {
  const std::optional<DecimalText> decimal = SplitDecimal(text);
  if (!decimal) return std::nullopt;
  const auto whole_size = static_cast<int64_t>(decimal->whole.size());
  const int64_t size = whole_size + static_cast<int64_t>(decimal->fraction.size());
  const auto digit = [&](int64_t i) {
    if (i < 0 || i >= size) return 0;
    return (i < whole_size ? decimal->whole[i] : decimal->fraction[i - whole_size]) - '0';
  };
  int64_t first = 0;
  while (first < size && digit(first) == 0) ++first;
  if (first == size) return Integer(0);
  const int64_t kept = whole_size + decimal->exponent + scale;
  if (kept - first > max_digits) return std::nullopt;
  Integer scaled = 0;
  // A machine word takes many digits for each step of wide arithmetic.
  for (int64_t i = first; i < kept;) {
    int64_t digits = 0;
    int64_t power = 1;
    for (const int64_t end = std::min(kept, i + 18); i < end; ++i, power *= 10)
      digits = digits * 10 + digit(i);
    scaled = scaled * power + digits;
  }
  if (digit(kept) >= 5) ++scaled;
  return decimal->negative ? Integer(-scaled) : scaled;
}

void AppendScaled(std::string& out, bool negative, std::string_view digits, size_t scale) {
  if (negative) out += '-';
  const size_t whole = digits.size() > scale ? digits.size() - scale : 0;
  out += whole == 0 ? "0" : digits.substr(0, whole);
  const size_t last = digits.find_last_not_of('0');
  if (last == digits.npos || last < whole) return;
  out += '.';
  out.append(scale - (digits.size() - whole), '0');
  out += digits.substr(whole, last + 1 - whole);
}

// Going through the digits rounds once, where dividing two doubles would round three times.
template <typename Decimal>
double NearestDouble(const Decimal& x) {
  std::string text;
  AppendText(text, x);
  double nearest = 0;
  std::from_chars(text.data(), text.data() + text.size(), nearest);
  return nearest;
}

}  // namespace

WideInteger Widen(const BigNumeric& x) {
  WideInteger wide;
  for (size_t i = x.words.size(); i-- > 0;) wide = wide << 64 | x.words[i];
  if (static_cast<int64_t>(x.words.back()) < 0) wide -= WideInteger(1) << 256;
  return wide;
}

std::optional<BigNumeric> BigNumericFromScaled(const WideInteger& scaled) {
  static constexpr WideInteger kBound = WideInteger(1) << 255;
  if (scaled >= kBound || scaled < -kBound) return std::nullopt;
  BigNumeric x{};
  export_bits(scaled < 0 ? WideInteger(scaled + 2 * kBound) : scaled, x.words.begin(), 64, false);
  return x;
}

std::optional<Numeric> NumericFromScaled(const WideInteger& scaled) {
  if (abs(scaled) > kMaxNumericScaled) return std::nullopt;
  return Numeric{static_cast<Int128>(scaled)};
}

std::optional<Numeric> ToNumeric(double x) {
  // In this range the mantissa times the scale fits 128 bits, and rounding is a shift.
  if (std::abs(x) > 0x1p-60 && std::abs(x) < 0x1p52) {
    const auto bits = std::bit_cast<uint64_t>(std::abs(x));
    const int shift = 1075 - static_cast<int>(bits >> 52);
    const Int128 mantissa = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
    const Int128 rounded = ((mantissa * kNumericOne >> (shift - 1)) + 1) >> 1;
    return Numeric{x < 0 ? -rounded : rounded};
  }
  const std::optional<WideInteger> scaled = ScaleDouble(x, kNumericOne);
  return scaled ? NumericFromScaled(*scaled) : std::nullopt;
}

std::optional<int64_t> ToInt64(Numeric x) {
  const Int128 whole = DropScale(x.scaled);
  if (!FitsInt64(whole)) return std::nullopt;
  return static_cast<int64_t>(whole);
}

double ToDouble(Numeric x) {
  constexpr Int128 kExact = Int128{1} << 53;
  if (x.scaled > kExact || x.scaled < -kExact) return NearestDouble(x);
  return static_cast<double>(static_cast<int64_t>(x.scaled)) / kNumericOne;
}

std::optional<Numeric> Multiply(Numeric a, Numeric b) {
  Int128 product = 0;
  if (!__builtin_mul_overflow(a.scaled, b.scaled, &product)) return Numeric{DropScale(product)};
  return NumericFromScaled(
      DivideRounding<WideInteger>(WideInteger(a.scaled) * b.scaled, kNumericOne));
}

std::optional<Numeric> Divide(Numeric a, Numeric b) {
  Int128 dividend = 0;
  if (!__builtin_mul_overflow(a.scaled, kNumericOne, &dividend)) {
    return NumericFromScaled(DivideRounding(dividend, b.scaled));
  }
  return NumericFromScaled(
      DivideRounding<WideInteger>(WideInteger(a.scaled) * kNumericOne, b.scaled));
}

std::optional<Numeric> DivideToInteger(Numeric a, Numeric b) {
  Int128 scaled = 0;
  if (__builtin_mul_overflow(a.scaled / b.scaled, kNumericOne, &scaled)) return std::nullopt;
  return NumericFromScaled(scaled);
}

std::optional<Numeric> Round(Numeric x, int64_t digits, Rounding rounding) {
  if (digits >= kNumericScale) return x;
  if (digits < -kNumericIntegerDigits) return Numeric{};
  const Int128 unit = PowerOfTen(kNumericScale - static_cast<int>(digits));
  return NumericFromScaled(DivideRounding(x.scaled, unit, rounding) * unit);
}

std::optional<Numeric> ParseNumeric(std::string_view text) {
  const std::optional<Int128> scaled = ParseScaled<Int128>(text, kNumericScale, 38);
  if (!scaled || *scaled > kMaxNumericScaled || *scaled < -kMaxNumericScaled) return std::nullopt;
  return Numeric{*scaled};
}

void AppendText(std::string& out, Numeric x) {
  std::array<char, kUsualTextBytes> text{};
  if (const char* usual = WriteUsual(text.data(), x))
    return void(out.append(text.data(), usual - text.data()));
  AppendScaled(out, x.scaled < 0, WideInteger(std::max(x.scaled, -x.scaled)).str(), kNumericScale);
}

BigNumeric ToBigNumeric(int64_t x) { return ToBigNumeric(ToNumeric(x)); }

BigNumeric ToBigNumeric(Numeric x) {
  return *BigNumericFromScaled(WideInteger(x.scaled) * kNumericToBig);
}

std::optional<BigNumeric> ToBigNumeric(double x) {
  const std::optional<WideInteger> scaled = ScaleDouble(x, kBigNumericOne);
  return scaled ? BigNumericFromScaled(*scaled) : std::nullopt;
}

std::optional<Numeric> ToNumeric(const BigNumeric& x) {
  return NumericFromScaled(DivideRounding<WideInteger>(Widen(x), kNumericToBig));
}

std::optional<int64_t> ToInt64(const BigNumeric& x) {
  const auto whole = DivideRounding<WideInteger>(Widen(x), kBigNumericOne);
  if (whole > std::numeric_limits<int64_t>::max() || whole < std::numeric_limits<int64_t>::min()) {
    return std::nullopt;
  }
  return static_cast<int64_t>(whole);
}

double ToDouble(const BigNumeric& x) { return NearestDouble(x); }

std::optional<BigNumeric> Add(const BigNumeric& a, const BigNumeric& b) {
  DecimalSum<BigNumeric> sum{a};
  sum.Add({b});
  if (sum.carries != 0) return std::nullopt;
  return sum.wrapped;
}

std::optional<BigNumeric> Negate(const BigNumeric& x) { return BigNumericFromScaled(-Widen(x)); }

std::optional<BigNumeric> Subtract(const BigNumeric& a, const BigNumeric& b) {
  return BigNumericFromScaled(Widen(a) - Widen(b));
}

std::optional<BigNumeric> Multiply(const BigNumeric& a, const BigNumeric& b) {
  return BigNumericFromScaled(DivideRounding<WideInteger>(Widen(a) * Widen(b), kBigNumericOne));
}

Numeric Interpolate(Numeric low, Numeric high, Numeric fraction) {
  return *ToNumeric(Interpolate(ToBigNumeric(low), ToBigNumeric(high), ToBigNumeric(fraction)));
}

BigNumeric Interpolate(const BigNumeric& low, const BigNumeric& high, const BigNumeric& fraction) {
  const WideInteger scaled =
      Widen(low) * kBigNumericOne + (Widen(high) - Widen(low)) * Widen(fraction);
  return *BigNumericFromScaled(DivideRounding<WideInteger>(scaled, kBigNumericOne));
}

std::optional<BigNumeric> Divide(const BigNumeric& a, const BigNumeric& b) {
  return BigNumericFromScaled(DivideRounding<WideInteger>(Widen(a) * kBigNumericOne, Widen(b)));
}

std::optional<BigNumeric> DivideToInteger(const BigNumeric& a, const BigNumeric& b) {
  return BigNumericFromScaled(Widen(a) / Widen(b) * kBigNumericOne);
}

BigNumeric Remainder(const BigNumeric& a, const BigNumeric& b) {
  return *BigNumericFromScaled(Widen(a) % Widen(b));
}

std::optional<BigNumeric> Round(const BigNumeric& x, int64_t digits, Rounding rounding) {
  if (digits >= kBigNumericScale) return x;
  if (digits < -kBigNumericIntegerDigits - 1) return BigNumeric{};
  const WideInteger unit = WidePowerOfTen(kBigNumericScale - digits);
  return BigNumericFromScaled(DivideRounding(Widen(x), unit, rounding) * unit);
}

std::optional<BigNumeric> ParseBigNumeric(std::string_view text) {
  const std::optional<WideInteger> scaled = ParseScaled<WideInteger>(text, kBigNumericScale, 77);
  return scaled ? BigNumericFromScaled(*scaled) : std::nullopt;
}

void AppendText(std::string& out, const BigNumeric& x) {
  const WideInteger scaled = Widen(x);
  AppendScaled(out, scaled < 0, WideInteger(abs(scaled)).str(), kBigNumericScale);
}

template <>
void DecimalSum<BigNumeric>::Add(const DecimalSum& other) {
  const auto negative = [](const BigNumeric& x) { return static_cast<int64_t>(x.words[3]) < 0; };
  const bool was_negative = negative(wrapped);
  const bool same_sign = was_negative == negative(other.wrapped);
  UInt128 carry = 0;
  for (size_t i = 0; i < wrapped.words.size(); ++i) {
    carry += UInt128{wrapped.words[i]} + other.wrapped.words[i];
    wrapped.words[i] = static_cast<uint64_t>(carry);
    carry >>= 64;
  }
  carries += other.carries;
  if (same_sign && negative(wrapped) != was_negative) carries += was_negative ? -1 : 1;
}

template <>
std::optional<Numeric> DecimalSum<Numeric>::DividedBy(int64_t count) const {
  if (carries == 0) {
    return NumericFromScaled(count == 1 ? wrapped.scaled
                                        : DivideRounding(wrapped.scaled, Int128{count}));
  }
  const WideInteger sum = (WideInteger(1) << 128) * carries + wrapped.scaled;
  return NumericFromScaled(DivideRounding<WideInteger>(sum, count));
}

template <>
std::optional<BigNumeric> DecimalSum<BigNumeric>::DividedBy(int64_t count) const {
  const WideInteger sum = (WideInteger(1) << 256) * carries + Widen(wrapped);
  return BigNumericFromScaled(DivideRounding<WideInteger>(sum, count));
}

}  // namespace bqemu
