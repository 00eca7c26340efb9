#include <cmath>
#include <limits>
#include <string_view>

#include "bqemu/functions/dense.h"
#include "bqemu/functions/registry.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"

// +, -, * and / on numbers, and their SAFE_ forms.

namespace bqemu {
namespace {

uint64_t Bits(int64_t x) { return static_cast<uint64_t>(x); }

struct Addition {
  static constexpr std::string_view kSymbol = "+";
  static int64_t Integers(int64_t x, int64_t y, uint64_t& overflow) {
    const uint64_t sum = Bits(x) + Bits(y);
    overflow |= ((Bits(x) ^ sum) & (Bits(y) ^ sum)) >> 63;
    return static_cast<int64_t>(sum);
  }
  static double Doubles(double x, double y) { return x + y; }
  static auto Decimals(const auto& x, const auto& y) { return Add(x, y); }
};

struct Subtraction {
  static constexpr std::string_view kSymbol = "-";
  static int64_t Integers(int64_t x, int64_t y, uint64_t& overflow) {
    const uint64_t difference = Bits(x) - Bits(y);
    overflow |= ((Bits(x) ^ Bits(y)) & (Bits(x) ^ difference)) >> 63;
    return static_cast<int64_t>(difference);
  }
  static double Doubles(double x, double y) { return x - y; }
  static auto Decimals(const auto& x, const auto& y) { return Subtract(x, y); }
};

struct Multiplication {
  static constexpr std::string_view kSymbol = "*";
  static int64_t Integers(int64_t x, int64_t y, uint64_t& overflow) {
    int64_t product = 0;
    overflow |= __builtin_mul_overflow(x, y, &product) ? 1 : 0;
    return product;
  }
  static double Doubles(double x, double y) { return x * y; }
  static auto Decimals(const auto& x, const auto& y) { return Multiply(x, y); }
};

struct Division {
  static constexpr std::string_view kSymbol = "/";
  static double Doubles(double x, double y) { return x / y; }
  static auto Decimals(const auto& x, const auto& y) { return Divide(x, y); }
};

template <typename Op, typename T>
[[gnu::noinline]] RowFailure FailOperation(Call& call, std::string_view problem, const T& x,
                                           const T& y) {
  return call.safe() ? RowFailure()
                     : call.Fail("%s: %s %s %s", problem, ToText(x), Op::kSymbol, ToText(y));
}

template <typename Op, typename T>
RowResult<T> Apply(Call& call, T x, T y) {
  if (std::is_same_v<Op, Division> && y == T{})
    return FailOperation<Op>(call, "division by zero", x, y);
  if constexpr (std::is_same_v<T, int64_t>) {
    uint64_t overflow = 0;
    const int64_t result = Op::Integers(x, y, overflow);
    if (overflow == 0) return result;
    return FailOperation<Op>(call, "Integer Overflow", x, y);
  } else if constexpr (std::is_same_v<T, double>) {
    const double result = Op::Doubles(x, y);
    if (std::isfinite(result) || !std::isfinite(x) || !std::isfinite(y)) return result;
    return FailOperation<Op>(call, "double overflow", x, y);
  } else {
    if (const std::optional<T> result = Op::Decimals(x, y)) return *result;
    return FailOperation<Op>(
        call, std::is_same_v<T, Numeric> ? "numeric overflow" : "BIGNUMERIC overflow", x, y);
  }
}

template <typename Op>
double QuickDoubles(double x, double y, uint64_t& doubt) {
  const double result = Op::Doubles(x, y);
  doubt |= std::abs(result) <= std::numeric_limits<double>::max() ? 0 : 1;
  return result;
}

template <typename T>
RowResult<T> Negated(Call& call, T x) {
  if constexpr (std::is_same_v<T, double>) {
    return -x;
  } else if constexpr (std::is_same_v<T, int64_t>) {
    if (x != std::numeric_limits<int64_t>::min()) return -x;
    return call.Fail("Integer Overflow: -(%d)", x);
  } else {
    if (const std::optional<T> negated = Negate(x)) return *negated;
    return call.Fail("BIGNUMERIC overflow: -(%s)", ToText(x));
  }
}

template <typename Op>
std::vector<Overload> Overloads() {
  std::vector<Overload> overloads;
  if constexpr (!std::is_same_v<Op, Division>)
    overloads.push_back(LiftDense<Apply<Op, int64_t>, Op::Integers>());
  overloads.push_back(LiftDense<Apply<Op, double>, QuickDoubles<Op>>());
  overloads.push_back(Lift<Apply<Op, Numeric>>());
  overloads.push_back(Lift<Apply<Op, BigNumeric>>());
  return overloads;
}

void AddWithSafeForm(FunctionRegistry& registry, std::string_view symbol,
                     std::string_view safe_name, const std::vector<Overload>& overloads) {
  registry.AddScalar(symbol, overloads);
  registry.AddScalar(safe_name, overloads, Function::kAlwaysSafe);
}

}  // namespace

void RegisterArithmetic(FunctionRegistry& registry) {
  AddWithSafeForm(registry, "+", "SAFE_ADD", Overloads<Addition>());
  AddWithSafeForm(registry, "-", "SAFE_SUBTRACT", Overloads<Subtraction>());
  AddWithSafeForm(registry, "*", "SAFE_MULTIPLY", Overloads<Multiplication>());
  AddWithSafeForm(registry, "/", "SAFE_DIVIDE", Overloads<Division>());
  AddWithSafeForm(registry, "-", "SAFE_NEGATE",
                  {Lift<Negated<int64_t>>(), Lift<Negated<double>>(), Lift<Negated<Numeric>>(),
                   Lift<Negated<BigNumeric>>()});
}

}  // namespace bqemu
