#include "bqemu/types/numeric.h"

#include <random>

#include <gtest/gtest.h>

#include "bqemu/types/number_text.h"

namespace bqemu {
namespace {

// Of every magnitude.
Numeric RandomNumeric(std::mt19937_64& random) {
  const Int128 bits = static_cast<Int128>(UInt128{random()} << 64 | random()) >> (random() % 127);
  return {bits % (kMaxNumericScaled + 1)};
}

TEST(NumericTest, PrintsAndParsesBack) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 5000; ++i) {
    const Numeric x = RandomNumeric(random);
    ASSERT_EQ(ParseNumeric(ToText(x)), x) << ToText(x);
    ASSERT_EQ(ParseBigNumeric(ToText(x)), ToBigNumeric(x)) << ToText(x);
  }
}

// The product of two NUMERICs is exact as a BIGNUMERIC, which is computed another way.
TEST(NumericTest, AgreesWithWiderArithmetic) {
  std::mt19937_64 random(2);
  const auto narrow = [](const std::optional<BigNumeric>& x) {
    return x ? ToNumeric(*x) : std::nullopt;
  };
  for (int i = 0; i < 5000; ++i) {
    const Numeric a = RandomNumeric(random);
    const Numeric b = RandomNumeric(random);
    ASSERT_EQ(Add(a, b), narrow(Add(ToBigNumeric(a), ToBigNumeric(b))));
    ASSERT_EQ(Multiply(a, b), narrow(Multiply(ToBigNumeric(a), ToBigNumeric(b))));
    if (b != Numeric{}) {
      ASSERT_EQ(Divide(a, b), narrow(Divide(ToBigNumeric(a), ToBigNumeric(b))));
    }
  }
}

TEST(NumericTest, ASumMayOverflowOnTheWay) {
  DecimalSum<Numeric> sum;
  for (const int sign : {1, 1, 1, -1, -1}) sum.Add({Numeric{sign * kMaxNumericScaled}});
  EXPECT_EQ(sum.DividedBy(1), Numeric{kMaxNumericScaled});
  sum.Add({Numeric{1}});
  EXPECT_EQ(sum.DividedBy(1), std::nullopt);
}

}  // namespace
}  // namespace bqemu
