#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/math/families.h"
#include "bqemu/types/number_text.h"

// Powers, logarithms and trigonometry in FLOAT64. Finite arguments must give a finite result.

namespace bqemu {
namespace {

using enum TypeKind;

RowFailure FailReal(Call& call, std::string_view name, double result,
                    std::initializer_list<double> arguments) {
  if (call.safe()) return {};
  const bool overflow = std::isinf(result) && std::abs(*arguments.begin()) > 1 && name != "LOG";
  return call.Fail("Floating point %s in function: %s(%s)", overflow ? "overflow" : "error", name,
                   Join(arguments, ", ", ToText<double>));
}

struct RealFunction {
  std::string_view name;
  double (*compute)(double);
  bool can_fail = true;
};

// The C library's cube root can miss an exact one by a bit.
double CubeRoot(double x) { return static_cast<double>(std::cbrt(static_cast<long double>(x))); }

constexpr auto kRealFunctions = std::to_array<RealFunction>({
    {"ACOS", [](double x) { return std::acos(x); }},
    {"ACOSH", [](double x) { return std::acosh(x); }},
    {"ASIN", [](double x) { return std::asin(x); }},
    {"ASINH", [](double x) { return std::asinh(x); }, false},
    {"ATAN", [](double x) { return std::atan(x); }, false},
    {"ATANH", [](double x) { return std::atanh(x); }},
    {"CBRT", CubeRoot, false},
    {"COS", [](double x) { return std::cos(x); }, false},
    {"COSH", [](double x) { return std::cosh(x); }},
    {"COT", [](double x) { return 1 / std::tan(x); }},
    {"COTH", [](double x) { return 1 / std::tanh(x); }},
    {"CSC", [](double x) { return 1 / std::sin(x); }},
    {"CSCH", [](double x) { return 1 / std::sinh(x); }},
    {"EXP", [](double x) { return std::exp(x); }},
    {"LN", [](double x) { return std::log(x); }},
    {"LOG", [](double x) { return std::log(x); }},
    {"LOG10", [](double x) { return std::log10(x); }},
    {"SEC", [](double x) { return 1 / std::cos(x); }, false},
    {"SECH", [](double x) { return 1 / std::cosh(x); }, false},
    {"SIN", [](double x) { return std::sin(x); }, false},
    {"SINH", [](double x) { return std::sinh(x); }},
    {"TAN", [](double x) { return std::tan(x); }, false},
    {"TANH", [](double x) { return std::tanh(x); }, false},
});

// One loop serves them all: each costs far more than the indirect call.
[[gnu::noinline]] Column RunReal(Call& call, const RealFunction& function) {
  const CellReader<double> xs = call.argument(0).Read<double>();
  ResultWriter<double> out(call, call.NullRows());
  for (size_t row = 0; row < call.size(); ++row) {
    if (xs.IsNull(row)) continue;
    const double result = function.compute(xs[row]);
    if (std::isfinite(result) || !std::isfinite(xs[row])) {
      out.Set(row, result);
    } else {
      FailReal(call, function.name, result, {xs[row]});
      out.SetNull(row);
    }
  }
  return out.Finish();
}

template <size_t... kIndex>
constexpr auto RealKernels(std::index_sequence<kIndex...> /*indices*/) {
  return std::to_array<Kernel>(
      {[](Call& call) { return RunReal(call, kRealFunctions[kIndex]); }...});
}

RowResult<double> Sqrt(Call& call, double x) {
  if (x < 0) return call.Fail("Argument to SQRT cannot be negative: %s", ToText(x));
  return std::sqrt(x);
}

RowResult<double> Pow(Call& call, double x, double y) {
  const double result = y == 2 ? x * x : std::pow(x, y);
  if (std::isfinite(result) || !std::isfinite(x) || !std::isfinite(y)) return result;
  return FailReal(call, "POW", result, {x, y});
}

RowResult<double> Log(Call& call, double x, double base) {
  if (std::isinf(base) || (std::isinf(x) && x < 0)) return std::nan("");
  const double result = std::log(x) / std::log(base);
  if (x <= 0 || base <= 0 || base == 1) return FailReal(call, "LOG", result, {x, base});
  return result;
}

double Atan2(double x, double y) { return std::atan2(x, y); }
double IeeeDivide(double x, double y) { return x / y; }
bool IsInf(double x) { return std::isinf(x); }
bool IsNan(double x) { return std::isnan(x); }

}  // namespace

void RegisterRealFunctions(FunctionRegistry& registry) {
  constexpr auto kKernels = RealKernels(std::make_index_sequence<kRealFunctions.size()>());
  for (size_t i = 0; i < kKernels.size(); ++i) {
    Overload overload = Columnwise({{kFloat64}}, kFloat64, kKernels[i]);
    overload.can_fail = kRealFunctions[i].can_fail;
    registry.AddScalar(kRealFunctions[i].name, {overload});
  }
  registry.AddScalar("SQRT", {Lift<Sqrt>()});
  registry.AddScalar("POW", {Lift<Pow>()});
  registry.AddScalar("LOG", {Lift<Log>()});
  registry.AddScalar("ATAN2", {Lift<Atan2>()});
  registry.AddScalar("IEEE_DIVIDE", {Lift<IeeeDivide>()});
  registry.AddScalar("IS_INF", {Lift<IsInf>()});
  registry.AddScalar("IS_NAN", {Lift<IsNan>()});
}

}  // namespace bqemu
