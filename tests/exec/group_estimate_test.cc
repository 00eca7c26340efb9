#include "bqemu/exec/group_estimate.h"

#include <cmath>
#include <random>
#include <unordered_set>

#include <absl/functional/function_ref.h>
#include <gtest/gtest.h>

#include "bqemu/column/builder.h"

namespace bqemu {
namespace {

// The estimate over the true number of groups, for keys that `key_of` makes of a uniform number.
double EstimateOverTruth(absl::FunctionRef<double(double)> key_of) {
  constexpr size_t kRows = 200'000;
  constexpr size_t kSampledRows = 12'288;
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform(1e-5, 1);
  std::unordered_set<int64_t> groups;
  const auto draw = [&](size_t rows) {
    ColumnBuilder builder(TypeKind::kInt64);
    for (size_t row = 0; row < rows; ++row)
      builder.Add(*groups.insert(static_cast<int64_t>(key_of(uniform(random)))).first);
    return Batch{rows, {builder.Finish()}};
  };
  const Batch first = draw(kSampledRows);
  const Batch second = draw(kSampledRows);
  draw(kRows - 2 * kSampledRows);
  const size_t key = 0;
  return EstimateGroups({{{&first, 1}, {&second, 1}}}, {&key, 1}, kRows) /
         static_cast<double>(groups.size());
}

TEST(GroupEstimate, IsCloseForEvenKeys) {
  for (const double keys : {3.0, 5e3, 5e4, 5e5, 1e12})
    EXPECT_NEAR(EstimateOverTruth([&](double u) { return u * keys; }), 1, 0.1) << keys;
}

TEST(GroupEstimate, IsCloseForSkewedKeys) {
  EXPECT_NEAR(EstimateOverTruth([](double u) { return std::pow(u, -3); }), 1, 0.25);
}

}  // namespace
}  // namespace bqemu
