#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include <boost/multiprecision/cpp_bin_float.hpp>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/math/families.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/wide_integer.h"

// Roots, powers and logarithms of NUMERIC and BIGNUMERIC, right to the last digit.

namespace bqemu {
namespace {

namespace mp = boost::multiprecision;

// The 255 bits of a result, the 128 that the largest exponent can spoil, and some to spare.
using Precise = mp::number<mp::cpp_bin_float<448, mp::digit_base_2>, mp::et_off>;

enum class Operation : uint8_t { kSqrt, kExp, kLn, kLog10, kLog, kPow };
using enum Operation;

constexpr std::string_view NameOf(Operation operation) {
  return std::array{"SQRT", "EXP", "LN", "LOG10", "LOG", "POW"}[static_cast<size_t>(operation)];
}

template <typename Real>
Real Compute(Operation operation, const Real& x, const Real& y) {
  using std::abs, std::exp, std::log, std::sqrt, std::trunc;
  // Past this bound the result is zero or overflows, however far past.
  const auto bounded_exp = [](const Real& z) { return exp(std::clamp(z, Real(-200), Real(200))); };
  switch (operation) {
    case kSqrt:
      return sqrt(x);
    case kExp:
      return bounded_exp(x);
    case kLn:
      return log(x);
    case kLog10:
      return log(x) / log(Real(10));
    case kLog:
      return log(x) / log(y);
    case kPow:
      if (x == 0) return y == 0 ? 1 : 0;
      const Real magnitude = bounded_exp(y * log(abs(x)));
      return x < 0 && trunc(y / 2) * 2 != y ? -magnitude : magnitude;
  }
  return 0;
}

// The result times `one`, given the arguments times `one`. Too large a result stays too large.
WideInteger ComputeScaled(Operation operation, const WideInteger& x, const WideInteger& y,
                          Int128 one) {
  const Precise unit(WideInteger{one});
  Precise scaled = Compute(operation, Precise(x) / unit, Precise(y) / unit) * unit;
  // An exact half, as in POW(0.5, 10), must round away from zero though computed a hair short.
  scaled += ldexp(scaled, -400);
  return static_cast<WideInteger>(round(scaled));
}

// Hardware settles most NUMERIC results: those that its error cannot carry across a half.
std::optional<Numeric> Estimate(Operation operation, Numeric x, Numeric y) {
  const long double real_x = static_cast<long double>(x.scaled) / kNumericOne;
  const long double real_y = static_cast<long double>(y.scaled) / kNumericOne;
  if (operation == kPow && std::abs(real_y) > 1000) return std::nullopt;
  if (operation == kLog && std::abs(real_y - 1) < 0.01) return std::nullopt;
  const long double scaled = Compute(operation, real_x, real_y) * kNumericOne;
  const long double error =
      (std::abs(scaled) + kNumericOne) * 2048 * std::numeric_limits<long double>::epsilon();
  const long double nearest = std::rint(scaled);
  if (std::abs(scaled - nearest) + error >= 0.5) return std::nullopt;
  return Numeric{static_cast<Int128>(nearest)};
}

std::optional<Numeric> Evaluate(Operation operation, Numeric x, Numeric y) {
  if (const std::optional<Numeric> estimate = Estimate(operation, x, y)) return estimate;
  return NumericFromScaled(ComputeScaled(operation, x.scaled, y.scaled, kNumericOne));
}

std::optional<BigNumeric> Evaluate(Operation operation, const BigNumeric& x, const BigNumeric& y) {
  return BigNumericFromScaled(
      ComputeScaled(operation, Widen(x), Widen(y), PowerOfTen(kBigNumericScale)));
}

// Why the operation is undefined for these arguments, if it is.
template <typename Decimal>
const char* DomainError(Operation operation, const Decimal& x, const Decimal& y) {
  constexpr Decimal kZero;
  if (operation == kExp) return nullptr;
  if (operation == kSqrt) return x < kZero ? "SQRT is undefined for negative value" : nullptr;
  if (operation == kPow) {
    if (x == kZero && y < kZero) return "division by zero";
    return x < kZero && Round(y, 0, Rounding::kTowardZero) != y
               ? "Negative value cannot be raised to a fractional power"
               : nullptr;
  }
  if (x <= kZero) return "Logarithm is undefined for zero or negative value";
  if (operation != kLog) return nullptr;
  const bool base_is_one = ToInt64(y) == 1 && Round(y, 0, Rounding::kTowardZero) == y;
  return y <= kZero || base_is_one ? "Logarithm is undefined for a base of one, zero or less"
                                   : nullptr;
}

template <typename Decimal>
[[gnu::noinline]] RowResult<Decimal> Apply(Call& call, Operation operation, const Decimal& x,
                                           const Decimal& y) {
  const char* problem = DomainError(operation, x, y);
  if (problem == nullptr) {
    if (const std::optional<Decimal> result = Evaluate(operation, x, y)) return *result;
    problem = std::is_same_v<Decimal, Numeric> ? "numeric overflow" : "BIGNUMERIC overflow";
  }
  return call.Fail("%s: %s(%s%s)", problem, NameOf(operation), ToText(x),
                   operation >= kLog ? ", " + ToText(y) : "");
}

template <Operation kOperation, typename Decimal>
RowResult<Decimal> Unary(Call& call, Decimal x) {
  return Apply(call, kOperation, x, {});
}

template <Operation kOperation, typename Decimal>
RowResult<Decimal> Binary(Call& call, Decimal x, Decimal y) {
  return Apply(call, kOperation, x, y);
}

template <typename Decimal>
void AddPowers(FunctionRegistry& registry) {
  registry.AddScalar("SQRT", {Lift<Unary<kSqrt, Decimal>>()});
  registry.AddScalar("EXP", {Lift<Unary<kExp, Decimal>>()});
  registry.AddScalar("LN", {Lift<Unary<kLn, Decimal>>()});
  registry.AddScalar("LOG10", {Lift<Unary<kLog10, Decimal>>()});
  registry.AddScalar("LOG", {Lift<Unary<kLn, Decimal>>(), Lift<Binary<kLog, Decimal>>()});
  registry.AddScalar("POW", {Lift<Binary<kPow, Decimal>>()});
}

}  // namespace

void RegisterDecimalPowers(FunctionRegistry& registry) {
  AddPowers<Numeric>(registry);
  AddPowers<BigNumeric>(registry);
}

}  // namespace bqemu
