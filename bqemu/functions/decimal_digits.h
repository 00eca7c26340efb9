#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace bqemu {

// A magnitude as its digits from the first that is not 0, and how many come before the point.
class DecimalDigits {
 public:
  // `number` is decimal text, with or without an exponent. Its sign is ignored.
  explicit DecimalDigits(std::string_view number);

  bool is_zero() const { return digits_.empty(); }
  int64_t whole_size() const { return is_zero() ? 0 : std::max<int64_t>(point_, 0); }

  // To `scale` digits after the point, half away from zero.
  void Round(int64_t scale);

  // Rounds to `count` digits in all, moves the point to after `whole_size` of them, and returns
  // the exponent that makes up for that.
  int64_t ToScientific(int64_t count, int64_t whole_size);

  std::string Whole() const { return Run(0, whole_size()); }  // Empty below 1.
  std::string Fraction(int64_t scale) const { return Run(point_, scale); }

 private:
  std::string Run(int64_t first, int64_t size) const;

  std::string digits_;
  int64_t point_ = 0;
};

}  // namespace bqemu
