#include "bqemu/types/number_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include <absl/strings/numbers.h>

#include "bqemu/base/text.h"
#include "bqemu/types/usual_text.h"

namespace bqemu {
namespace {

// Up to 15 digits and their power of ten are both exact, so one division rounds correctly.
// NaN for text that is not so few digits with an optional point.
double ShortDecimal(std::string_view text) {
  constexpr double kOther = std::numeric_limits<double>::quiet_NaN();
  if (text.empty() || text.size() > 15 || !IsDigit(text[0])) return kOther;
  int64_t digits = 0;
  int64_t scale = 1;
  size_t i = 0;
  for (; i < text.size() && IsDigit(text[i]); ++i) digits = digits * 10 + (text[i] - '0');
  if (i < text.size() && text[i] == '.') ++i;
  for (; i < text.size() && IsDigit(text[i]); ++i, scale *= 10)
    digits = digits * 10 + (text[i] - '0');
  return i == text.size() ? static_cast<double>(digits) / static_cast<double>(scale) : kOther;
}

}  // namespace

std::optional<bool> ParseBool(std::string_view text) {
  if (EqualsIgnoreCase(text, "true")) return true;
  if (EqualsIgnoreCase(text, "false")) return false;
  return std::nullopt;
}

std::optional<int64_t> ParseInt64(std::string_view text) {
  if (!text.empty() && (!IsDigit(text.front()) || !IsDigit(text.back()))) {
    text = TrimAsciiSpace(text);
  }
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.size() > 2 && text[0] == '0' && AsciiLower(text[1]) == 'x';
  uint64_t magnitude = 0;
  const char* begin = text.data();
  const char* end = begin + text.size();
  const std::from_chars_result read =
      hex ? std::from_chars(begin + 2, end, magnitude, 16) : std::from_chars(begin, end, magnitude);
  const uint64_t limit = uint64_t{std::numeric_limits<int64_t>::max()} + (negative ? 1 : 0);
  if (read.ec != std::errc() || read.ptr != end || magnitude > limit) return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

std::optional<double> ParseFloat64(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (const double magnitude = ShortDecimal(text.substr(negative ? 1 : 0)); !std::isnan(magnitude))
    return negative ? -magnitude : magnitude;
  double x = 0;
  const char* begin = text.data();
  const char* end = begin + text.size();
  // The standard parser is the faster one; Abseil's adds space, "+" and out-of-range numbers.
  const std::from_chars_result read = std::from_chars(begin, end, x);
  if ((read.ec == std::errc() && read.ptr == end) || absl::SimpleAtod(ToAbsl(text), &x)) return x;
  return std::nullopt;
}

void AppendText(std::string& out, bool x) { out += x ? "true" : "false"; }

// Writes in place, since copying digits that were just written stalls the processor.
[[gnu::flatten]] void AppendText(std::string& out, int64_t x) {
  constexpr std::string_view kLongest = "-9223372036854775808";
  const size_t start = out.size();
  char* const first = &out.append(kLongest)[start];
  out.erase(start + (WriteUsual(first, x) - first));
}

void AppendText(std::string& out, double x) {
  if (std::isnan(x)) {
    out += "nan";
    return;
  }
  std::array<char, kUsualTextBytes> text{};
  if (const char* usual = WriteUsual(text.data(), x))
    return void(out.append(text.data(), usual - text.data()));
  // BigQuery prints 15 digits if they read back as x, and otherwise 17. Where that needs no
  // exponent, the shortest form tells which, and is the 15 digits.
  char* end = nullptr;
  bool suffices = false;
  if (std::abs(x) >= 1e-4 && std::abs(x) < 1e15) {
    end = std::to_chars(text.begin(), text.end(), x, std::chars_format::fixed).ptr;
    char* first = std::find_if(text.begin(), end, [](char c) { return c > '0'; });
    suffices = std::count_if(first, end, IsDigit) <= 15;
  } else {
    end = std::to_chars(text.begin(), text.end(), x, std::chars_format::general, 15).ptr;
    double read_back = 0;
    std::from_chars(text.data(), end, read_back);
    suffices = read_back == x;
  }
  if (!suffices)
    end = std::to_chars(text.begin(), text.end(), x, std::chars_format::general, 17).ptr;
  out.append(text.data(), end - text.data());
}

std::string SignificantDigits(std::string_view number) {
  std::string digits;
  for (const char c : number.substr(0, number.find_first_of("eE"))) {
    if (IsDigit(c) && (c != '0' || !digits.empty())) digits += c;
  }
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

}  // namespace bqemu
