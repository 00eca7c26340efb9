#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "bqemu/base/text.h"

namespace bqemu {

// Reads the pieces of a date, time or interval from left to right.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  void Skip(size_t bytes) { rest_.remove_prefix(bytes); }

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    Skip(1);
    return true;
  }

  // Reads up to `most` digits, which is at most 18; empty if there are fewer than `least`.
  std::optional<int64_t> TakeNumber(size_t least, size_t most) {
    int64_t number = 0;
    size_t count = 0;
    for (; count < most && count < rest_.size() && IsDigit(rest_[count]); ++count) {
      number = number * 10 + (rest_[count] - '0');
    }
    if (count < least) return std::nullopt;
    Skip(count);
    return number;
  }

  // Reads an optional point with one to six digits, as microseconds.
  std::optional<int64_t> TakeFraction() {
    if (!Take('.')) return 0;
    const size_t before = rest_.size();
    std::optional<int64_t> micros = TakeNumber(1, 6);
    for (size_t digits = before - rest_.size(); micros && digits < 6; ++digits) *micros *= 10;
    return micros;
  }

 private:
  std::string_view rest_;
};

}  // namespace bqemu
