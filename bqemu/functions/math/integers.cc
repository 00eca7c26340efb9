#include <bit>
#include <limits>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/math/families.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"

// DIV, MOD and BIT_COUNT.

namespace bqemu {
namespace {

RowResult<int64_t> Div(Call& call, int64_t x, int64_t y) {
  if (y == 0) return call.Fail("division by zero: %d / %d", x, y);
  if (y == -1 && x == std::numeric_limits<int64_t>::min())
    return call.Fail("Integer Overflow: %d / %d", x, y);
  return x / y;
}

RowResult<int64_t> Mod(Call& call, int64_t x, int64_t y) {
  if (y == 0) return call.Fail("division by zero: MOD(%d, %d)", x, y);
  return y == -1 ? 0 : x % y;
}

// Barrett's reduction: multiplying by a divisor's reciprocal gives the quotient or one less.
template <bool kRemainder>
void DivideAll(int64_t* __restrict out, std::span<const int64_t> xs, uint64_t divisor) {
  const uint64_t reciprocal = std::numeric_limits<uint64_t>::max() / divisor;
  for (const int64_t x : xs) {
    const auto sign = static_cast<uint64_t>(x >> 63);
    const uint64_t magnitude = (static_cast<uint64_t>(x) ^ sign) - sign;
    const auto quotient = static_cast<uint64_t>(UInt128{magnitude} * reciprocal >> 64);
    const uint64_t rest = magnitude - quotient * divisor;
    const uint64_t result =
        kRemainder ? std::min(rest, rest - divisor) : quotient + (rest >= divisor ? 1 : 0);
    *out++ = static_cast<int64_t>((result ^ sign) - sign);
  }
}

// The divisor is nearly always a positive constant, which needs no division for each row.
template <auto kCareful, bool kRemainder>
Overload LiftDivision() {
  Overload overload = Lift<kCareful>();
  overload.is_safe_with = [](const Value& y) { return !y.is_null() && y.as_int64() > 0; };
  overload.kernel = [](Call& call) {
    const Column& xs = call.argument(0);
    const Column& ys = call.argument(1);
    if (!xs.is_flat() || !ys.is_constant() || ys.Get<int64_t>(0) <= 0)
      return LiftedFunction<kCareful>::Run(call);
    Vector<int64_t> out(call.size());
    DivideAll<kRemainder>(out.data(), {xs.cells<int64_t>(), call.size()}, ys.Get<int64_t>(0));
    return Column::Of(TypeKind::kInt64, out, call.NullRows());
  };
  return overload;
}

template <typename Decimal>
RowResult<Decimal> DecimalDiv(Call& call, Decimal x, Decimal y) {
  if (y == Decimal()) return call.Fail("division by zero: %s / 0", ToText(x));
  if (const std::optional<Decimal> quotient = DivideToInteger(x, y)) return *quotient;
  return call.Fail("%s overflow: DIV(%s, %s)",
                   std::is_same_v<Decimal, Numeric> ? "numeric" : "BIGNUMERIC", ToText(x),
                   ToText(y));
}

template <typename Decimal>
RowResult<Decimal> DecimalMod(Call& call, Decimal x, Decimal y) {
  if (y == Decimal()) return call.Fail("division by zero: MOD(%s, 0)", ToText(x));
  return Remainder(x, y);
}

int64_t CountBits(int64_t x) { return std::popcount(static_cast<uint64_t>(x)); }

int64_t CountBitsOfBytes(Bytes bytes) {
  int64_t count = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    Pace(i);
    count += std::popcount(static_cast<uint8_t>(bytes[i]));
  }
  return count;
}

}  // namespace

void RegisterIntegerFunctions(FunctionRegistry& registry) {
  registry.AddScalar("DIV", {LiftDivision<Div, false>(), Lift<DecimalDiv<Numeric>>(),
                             Lift<DecimalDiv<BigNumeric>>()});
  registry.AddScalar("MOD", {LiftDivision<Mod, true>(), Lift<DecimalMod<Numeric>>(),
                             Lift<DecimalMod<BigNumeric>>()});
  registry.AddScalar("BIT_COUNT", {Lift<CountBits>(), Lift<CountBitsOfBytes>()});
}

}  // namespace bqemu
