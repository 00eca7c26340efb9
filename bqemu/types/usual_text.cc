#include "bqemu/types/usual_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

namespace bqemu {
namespace {

// `magnitude` over `kUnit`, a power of ten.
template <int64_t kUnit>
char* WriteFixed(char* out, bool negative, int64_t magnitude) {
  *out = '-';
  char* const point = WriteUsual(out + (negative ? 1 : 0), magnitude / kUnit);
  if (magnitude % kUnit == 0) return point;
  // The leading 1 keeps the fraction's zeros, and gives way to the point.
  char* end =
      std::to_chars(point, point + 10, static_cast<uint32_t>(kUnit + magnitude % kUnit)).ptr;
  *point = '.';
  while (end[-1] == '0') --end;
  return end;
}

}  // namespace

char* WriteUsual(char* out, bool x) {
  std::memcpy(out, x ? "true " : "false", sizeof "false");
  return out + (x ? 4 : 5);
}

char* WriteUsual(char* out, int64_t x) { return std::to_chars(out, out + 20, x).ptr; }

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
