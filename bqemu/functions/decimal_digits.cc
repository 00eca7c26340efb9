#include "bqemu/functions/decimal_digits.h"

#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/types/number_text.h"

namespace bqemu {

DecimalDigits::DecimalDigits(std::string_view number) {
  bool in_fraction = false;
  const size_t exponent = number.find('e');
  for (const char c : number.substr(0, exponent)) {
    in_fraction |= c == '.';
    if (!IsDigit(c)) continue;
    if (!in_fraction) ++point_;
    c == '0' && digits_.empty() ? void(--point_) : digits_.push_back(c);
  }
  if (exponent != number.npos) point_ += *ParseInt64(number.substr(exponent + 1));
}

void DecimalDigits::Round(int64_t scale) {
  const int64_t kept = point_ + scale;
  if (kept >= std::ssize(digits_)) return;
  const bool up = kept >= 0 && digits_[kept] >= '5';
  digits_.resize(std::max<int64_t>(kept, 0));
  if (!up) return;
  digits_.resize(digits_.find_last_not_of('9') + 1);
  if (digits_.empty()) {
    digits_ = "0";
    ++point_;
  }
  ++digits_.back();
}

int64_t DecimalDigits::ToScientific(int64_t count, int64_t whole_size) {
  Round(count - point_);
  return is_zero() ? 0 : std::exchange(point_, whole_size) - whole_size;
}

std::string DecimalDigits::Run(int64_t first, int64_t size) const {
  std::string run;
  for (int64_t i = first; i < first + size; ++i)
    run += i >= 0 && i < std::ssize(digits_) ? digits_[i] : '0';
  return run;
}

}  // namespace bqemu
