#include <cmath>
#include <limits>

#include "bqemu/functions/dense.h"
#include "bqemu/functions/registry.h"

namespace bqemu {
namespace {

double Floor(double x) { return std::floor(x); }
double QuickFloor(double x, uint64_t& /*doubt*/) { return Floor(x); }

RowResult<int64_t> Mod(Call& call, int64_t x, int64_t y) {
  if (y == 0) return call.Fail("division by zero: MOD(%d, %d)", x, y);
  return y == -1 ? 0 : x % y;
}

}  // namespace

void RegisterMathFamilies(FunctionRegistry& registry) {
  registry.AddScalar("FLOOR", {LiftDense<Floor, QuickFloor>()});
  registry.AddScalar("MOD", {Lift<Mod>()});
}

}  // namespace bqemu
