#include "bqemu/types/usual_text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace bqemu {
namespace {

constexpr uint64_t kEightDigitsEnd = 100'000'000;

// These give a digit in each byte, the first in the lowest. Each splits every group of digits in
// two, and divides by multiplying.
uint64_t SplitPairs(uint64_t pairs) {
  static_assert(std::endian::native == std::endian::little);
  const uint64_t tens = pairs * 103 >> 10 & 0x000F'000F'000F'000F;
  return tens | (pairs - 10 * tens) << 8;
}

uint64_t EightDigits(uint32_t x) {
  const uint64_t fours = x / 10'000 | uint64_t{x % 10'000} << 32;
  const uint64_t hundreds = fours * 10'486 >> 20 & 0x0000'007F'0000'007F;
  return SplitPairs(hundreds | (fours - 100 * hundreds) << 16);
}

char* Store(char* out, uint64_t digits, int skipped = 0) {
  const uint64_t text = (digits | 0x3030'3030'3030'3030) >> 8 * skipped;
  std::memcpy(out, &text, sizeof text);
  return out + sizeof text - skipped;
}

char* WriteLeading(char* out, uint32_t x) {
  if (x < 100) return Store(out, SplitPairs(x) << 48, x < 10 ? 7 : 6);
  const uint64_t digits = EightDigits(x);
  return Store(out, digits, std::countr_zero(digits) / 8);
}

// GCC's to_chars would copy a table to the stack for each number.
[[gnu::flatten]] char* WriteDigits(char* out, uint64_t x) {
  if (x < kEightDigitsEnd) return WriteLeading(out, x);
  const uint64_t high = x / kEightDigitsEnd;
  out = high < kEightDigitsEnd
            ? WriteLeading(out, high)
            : Store(WriteLeading(out, high / kEightDigitsEnd), EightDigits(high % kEightDigitsEnd));
  return Store(out, EightDigits(x % kEightDigitsEnd));
}

// `magnitude` over `kUnit`, a power of ten.
template <int64_t kUnit>
char* WriteFixed(char* out, bool negative, int64_t magnitude) {
  *out = '-';
  char* const point = WriteUsual(out + (negative ? 1 : 0), magnitude / kUnit);
  if (magnitude % kUnit == 0) return point;
  // The leading 1 keeps the fraction's zeros, and gives way to the point.
  char* end = WriteDigits(point, kUnit + magnitude % kUnit);
  *point = '.';
  while (end[-1] == '0') --end;
  return end;
}

}  // namespace

char* WriteUsual(char* out, bool x) {
  std::memcpy(out, x ? "true " : "false", sizeof "false");
  return out + (x ? 4 : 5);
}

char* WriteUsual(char* out, int64_t x) {
  *out = '-';
  return x < 0 ? WriteDigits(out + 1, -static_cast<uint64_t>(x)) : WriteDigits(out, x);
}

// Prices and measures have few decimals, and then need no search for their digits.
char* WriteUsual(char* out, double x) {
  constexpr int64_t kMillion = 1'000'000;
  const double magnitude = std::abs(x);
  if (!(magnitude >= 1e-4 && magnitude < 1e9)) return nullptr;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is positive, and is checked.
  const auto millionths = static_cast<int64_t>(magnitude * kMillion + 0.5);
  if (static_cast<double>(millionths) / kMillion != magnitude) return nullptr;
  return WriteFixed<kMillion>(out, x < 0, millionths);
}

char* WriteUsual(char* out, Numeric x) {
  const Int128 magnitude = std::max(x.scaled, -x.scaled);
  if (magnitude > INT64_MAX) return nullptr;
  return WriteFixed<1'000'000'000>(out, x.scaled < 0, static_cast<int64_t>(magnitude));
}

}  // namespace bqemu
