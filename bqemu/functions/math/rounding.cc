#include <array>
#include <cmath>
#include <limits>

#include "bqemu/functions/dense.h"
#include "bqemu/functions/math/families.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"

// ROUND, TRUNC, FLOOR and CEIL; ABS and SIGN.

namespace bqemu {
namespace {

using enum Rounding;

template <Rounding kRounding>
double ToWhole(double x) {
  if constexpr (kRounding == kDown) return std::floor(x);
  if constexpr (kRounding == kUp) return std::ceil(x);
  if constexpr (kRounding == kTowardZero) return std::trunc(x);
  // As std::round, but without a call: the addend is the last double below a half.
  return std::trunc(x + std::copysign(0x1.fffffffffffffp-2, x));
}

template <auto kFunction>
double Undoubted(double x, uint64_t& /*doubt*/) {
  return kFunction(x);
}

template <auto kFunction>
Overload LiftTotal() {
  return LiftDense<kFunction, Undoubted<kFunction>>();
}

// The powers of ten that a double holds exactly.
constexpr auto kExactPowers = [] {
  std::array<double, 23> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// Doubts a product that lands on the very point where the result changes: it may have been
// rounded to there.
template <Rounding kRounding>
double QuickToDigits(double x, double power, uint64_t& doubt) {
  const double scaled = x * power;
  const double whole = ToWhole<kRounding>(scaled);
  const double boundary = kRounding == kTowardZero ? 0 : 0.5;
  doubt |= !(std::abs(scaled) < 0x1p52) || std::abs(scaled - whole) == boundary ? 1 : 0;
  return whole / power;
}

template <Rounding kRounding>
RowResult<double> ToDigits(Call& call, double x, int64_t digits) {
  const bool exact_power = digits >= 0 && digits < std::ssize(kExactPowers);
  if (exact_power) {
    uint64_t doubt = 0;
    const double result = QuickToDigits<kRounding>(x, kExactPowers[digits], doubt);
    if (doubt == 0) return result;
  }
  if (!std::isfinite(x) || digits > 340) return x;
  if (digits < -std::numeric_limits<double>::max_exponent10) return 0.0;
  const long double power = exact_power ? kExactPowers[digits] : std::pow(10.0L, std::abs(digits));
  const long double scaled = digits < 0 ? x / power : x * power;
  if (std::abs(scaled) >= 0x1p63L) return x;
  const long double whole = kRounding == kTowardZero ? std::trunc(scaled) : std::round(scaled);
  const auto result = static_cast<double>(digits < 0 ? whole * power : whole / power);
  if (std::isfinite(result)) return result;
  return call.Fail("Floating point overflow in function: ROUND(%s, %d)", ToText(x), digits);
}

template <typename Decimal>
RowResult<Decimal> RoundOrFail(Call& call, const Decimal& x, int64_t digits, Rounding rounding) {
  if (const std::optional<Decimal> rounded = Round(x, digits, rounding)) return *rounded;
  return call.Fail("%s overflow: %s(%s)",
                   std::is_same_v<Decimal, Numeric> ? "numeric" : "BIGNUMERIC",
                   rounding == kDown ? "FLOOR"
                   : rounding == kUp ? "CEIL"
                                     : "ROUND",
                   ToText(x));
}

template <Rounding kRounding, typename Decimal>
RowResult<Decimal> DecimalToWhole(Call& call, Decimal x) {
  return RoundOrFail(call, x, 0, kRounding);
}

template <Rounding kRounding, typename Decimal>
RowResult<Decimal> DecimalToDigits(Call& call, Decimal x, int64_t digits) {
  return RoundOrFail(call, x, digits, kRounding);
}

struct RoundingMode {
  static absl::StatusOr<RoundingMode> Prepare(String name) {
    if (name == "ROUND_HALF_AWAY_FROM_ZERO") return RoundingMode{kHalfAwayFromZero};
    if (name == "ROUND_HALF_EVEN") return RoundingMode{kHalfEven};
    return absl::InvalidArgumentError("Invalid rounding mode: " + std::string(name));
  }

  Rounding rounding;
};

template <typename Decimal>
RowResult<Decimal> RoundInMode(Call& call, Decimal x, int64_t digits, Prepared<RoundingMode> mode) {
  return RoundOrFail(call, x, digits, mode->rounding);
}

// The signature alone would read a FLOAT64 literal as a NUMERIC.
void RejectFloat(std::span<const Argument> arguments) {
  if (arguments[0].operand.type.is(TypeKind::kFloat64)) {
    Fail("No matching signature for function ROUND: rounding_mode needs NUMERIC or BIGNUMERIC");
  }
}

template <Rounding kRounding>
std::vector<Overload> WholeOverloads() {
  return {LiftTotal<ToWhole<kRounding>>(), Lift<DecimalToWhole<kRounding, Numeric>>(),
          Lift<DecimalToWhole<kRounding, BigNumeric>>()};
}

template <Rounding kRounding>
void AddWithDigits(FunctionRegistry& registry, std::string_view name) {
  registry.AddScalar(name, WholeOverloads<kRounding>());
  registry.AddScalar(name,
                     {Lift<ToDigits<kRounding>>(), Lift<DecimalToDigits<kRounding, Numeric>>(),
                      Lift<DecimalToDigits<kRounding, BigNumeric>>()});
}

RowResult<int64_t> IntegerAbs(Call& call, int64_t x) {
  if (x == std::numeric_limits<int64_t>::min()) return call.Fail("Integer Overflow: ABS(%d)", x);
  return std::abs(x);
}

double DoubleAbs(double x) { return std::abs(x); }
Numeric NumericAbs(Numeric x) { return {x.scaled < 0 ? -x.scaled : x.scaled}; }

RowResult<BigNumeric> BigNumericAbs(Call& call, BigNumeric x) {
  if (x >= BigNumeric()) return x;
  if (const std::optional<BigNumeric> negated = Negate(x)) return *negated;
  return call.Fail("BIGNUMERIC overflow: ABS(%s)", ToText(x));
}

template <typename T>
T Sign(T x) {
  const int64_t sign = (x > T() ? 1 : 0) - (x < T() ? 1 : 0);
  if constexpr (std::is_same_v<T, Numeric>) {
    return ToNumeric(sign);
  } else if constexpr (std::is_same_v<T, BigNumeric>) {
    return ToBigNumeric(sign);
  } else {
    return std::isnan(x) ? x : static_cast<T>(sign);
  }
}

}  // namespace

void RegisterRounding(FunctionRegistry& registry) {
  registry.AddScalar("FLOOR", WholeOverloads<kDown>());
  registry.AddScalar("CEIL", WholeOverloads<kUp>());
  registry.AddAlias("CEILING", "CEIL");
  AddWithDigits<kTowardZero>(registry, "TRUNC");
  AddWithDigits<kHalfAwayFromZero>(registry, "ROUND");
  registry.AddScalar(
      "ROUND", {Lift<RoundInMode<Numeric>>().Named(2, "rounding_mode").Check(RejectFloat),
                Lift<RoundInMode<BigNumeric>>().Named(2, "rounding_mode").Check(RejectFloat)});
  registry.AddScalar("ABS", {Lift<IntegerAbs>(), LiftTotal<DoubleAbs>(), Lift<NumericAbs>(),
                             Lift<BigNumericAbs>()});
  registry.AddScalar("SIGN", {Lift<Sign<int64_t>>(), Lift<Sign<double>>(), Lift<Sign<Numeric>>(),
                              Lift<Sign<BigNumeric>>()});
}

}  // namespace bqemu
