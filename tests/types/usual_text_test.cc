#include "bqemu/types/usual_text.h"

#include <array>
#include <random>
#include <string>

#include <gtest/gtest.h>

namespace bqemu {
namespace {

void ExpectStandardDigits(int64_t x) {
  std::array<char, kUsualTextBytes> text{};
  EXPECT_EQ(std::string(text.data(), WriteUsual(text.data(), x)), std::to_string(x));
}

TEST(UsualText, OfAnIntegerIsTheStandardOne) {
  for (const int64_t x : {INT64_MIN, INT64_MAX}) ExpectStandardDigits(x);
  for (int64_t x = -10; x < 10'000; ++x) {
    for (const int64_t scale : {1, 10'001, 100'000'000}) ExpectStandardDigits(x * scale);
  }
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) ExpectStandardDigits(static_cast<int64_t>(random()) >> i % 64);
}

}  // namespace
}  // namespace bqemu
