#include "bqemu/functions/math/number_format.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <absl/strings/str_format.h>

#include "bqemu/base/text.h"
#include "bqemu/types/number_text.h"

namespace bqemu {
namespace {

constexpr size_t kRomanWidth = 15;
constexpr size_t kMaxHexadecimalDigits = 16;

std::string Roman(int64_t x) {
  static constexpr auto kNumerals = std::to_array<std::pair<int, std::string_view>>({{1000, "M"},
                                                                                     {900, "CM"},
                                                                                     {500, "D"},
                                                                                     {400, "CD"},
                                                                                     {100, "C"},
                                                                                     {90, "XC"},
                                                                                     {50, "L"},
                                                                                     {40, "XL"},
                                                                                     {10, "X"},
                                                                                     {9, "IX"},
                                                                                     {5, "V"},
                                                                                     {4, "IV"},
                                                                                     {1, "I"}});
  std::string text;
  if (x < 1 || x > 3999) return text.append(kRomanWidth, '#');
  for (const auto& [value, numeral] : kNumerals) {
    for (; x >= value; x -= value) text += numeral;
  }
  return text;
}

}  // namespace

absl::StatusOr<NumberFormat> NumberFormat::Prepare(String format) {
  NumberFormat parsed;
  const char* problem = nullptr;
  for (std::string_view rest = format; problem == nullptr && !rest.empty();)
    problem = parsed.TakeElement(rest);
  if (problem == nullptr) problem = parsed.Validate();
  if (problem == nullptr) return parsed;
  return absl::InvalidArgumentError(
      absl::StrFormat("Error in format string '%s': %s", ToAbsl(format), problem));
}

const char* NumberFormat::TakeElement(std::string_view& format) {
  constexpr const char* kRepeated = "An element is repeated, or excludes another";
  const char first = format[0];
  const auto take = [&](std::string_view element) {
    const bool found = EqualsIgnoreCase(format.substr(0, element.size()), element);
    if (found) format.remove_prefix(element.size());
    return found;
  };
  const auto set_once = [&]<typename T>(T& setting, T value) {
    return std::exchange(setting, value) == T() ? nullptr : kRepeated;
  };
  if (take("FM")) return set_once(compact_, true);
  if (take("B")) return set_once(blank_if_zero_, true);
  if (take("RN")) return set_once(roman_, first);
  if (take("$") || take("L")) return set_once(currency_, std::string_view("$"));
  if (take("C")) return set_once(currency_, std::string_view(first == 'C' ? "USD" : "usd"));
  if (take("S"))
    return set_once(sign_, whole_.empty() && point_ == 0 ? Sign::kLeading : Sign::kTrailing);
  if (take("MI")) return set_once(sign_, Sign::kTrailingMinus);
  if (take("PR")) return set_once(sign_, Sign::kBrackets);
  if (sign_ > Sign::kLeading) return "'MI', 'PR' and a trailing 'S' can only appear last";
  if (exponent_ != 0) return "'EEEE' must follow all digits";
  if (take("EEEE")) return set_once(exponent_, first);
  if (take(".") || take("D")) return set_once(point_, '.');
  if (take("V")) return set_once(point_, 'V');
  if (take(",") || take("G")) return AddDigit(',');
  if (take("0") || take("9") || take("X")) return AddDigit(first);
  return "Invalid format element";
}

const char* NumberFormat::AddDigit(char element) {
  if (element == ',' && (whole_.empty() || point_ != 0))
    return "A group separator must follow a digit and come before the decimal point";
  if (point_ != 0 && !IsDigit(element)) return "'X' cannot appear with a decimal point or 'V'";
  point_ == 0 ? whole_.push_back(element) : void(++scale_);
  return nullptr;
}

const char* NumberFormat::Validate() const {
  const bool decorated = point_ != 0 || exponent_ != 0 || blank_if_zero_ || !currency_.empty();
  if (roman_ != 0) {
    return decorated || !whole_.empty() || sign_ != Sign::kDefault
               ? "'RN' cannot appear with other elements except 'FM'"
               : nullptr;
  }
  if (whole_.empty() && scale_ == 0)
    return "Format string must contain at least one of 'X', '0' or '9'";
  if (exponent_ != 0 && (point_ == 'V' || whole_.contains(',')))
    return "'EEEE' cannot appear with 'V' or a group separator";
  if (!is_hexadecimal()) return nullptr;
  if (decorated || whole_.find_first_of("9,") != whole_.npos)
    return "'X' cannot appear with other elements except '0', 'FM' and a sign";
  return whole_.size() > kMaxHexadecimalDigits ? "Max number of 'X' is 16" : nullptr;
}

size_t NumberFormat::width() const {
  if (roman_ != 0) return kRomanWidth;
  return (sign_ == Sign::kBrackets ? 2 : 1) + currency_.size() + whole_.size() +
         (point_ == '.' ? 1 : 0) + scale_ + (exponent_ != 0 ? 4 : 0);
}

// False if the digits do not fit.
bool NumberFormat::AppendWhole(std::string& out, std::string digits) const {
  const size_t first_zero = whole_.find('0');
  std::string reversed;
  bool lower_case = false;
  for (size_t i = whole_.size(); i-- > 0;) {
    if (digits.empty() && i < first_zero) break;
    if (whole_[i] > '9') lower_case = whole_[i] == 'x';
    if (whole_[i] == ',' || digits.empty()) {
      reversed += whole_[i] == ',' ? ',' : '0';
    } else {
      reversed += lower_case ? digits.back() : AsciiUpper(digits.back());
      digits.pop_back();
    }
  }
  out.append(reversed.rbegin(), reversed.rend());
  return digits.empty();
}

// Rounds `digits`. False if they do not fit.
bool NumberFormat::AppendDigits(std::string& out, DecimalDigits& digits) const {
  const auto scale = static_cast<int64_t>(scale_);
  const int64_t before_point = whole_.empty() ? 0 : 1;
  const int64_t exponent =
      exponent_ == 0 ? 0 : digits.ToScientific(before_point + scale, before_point);
  digits.Round(scale);
  std::string whole = digits.Whole();
  if (whole.empty() && !whole_.empty() && (scale == 0 || exponent_ != 0)) whole = "0";
  if (is_hexadecimal()) {
    uint64_t x = 0;
    if (std::from_chars(whole.data(), whole.data() + whole.size(), x).ec != std::errc())
      return false;
    whole = absl::StrFormat("%x", x);
  }
  if (!AppendWhole(out, std::move(whole))) return false;
  if (point_ == '.') out += '.';
  out += digits.Fraction(scale);
  if (compact_ && point_ == '.') out.resize(out.find_last_not_of('0') + 1);
  if (exponent_ != 0) absl::StrAppendFormat(&out, "%c%+03d", exponent_, exponent);
  return true;
}

void NumberFormat::AppendOverflow(std::string& out) const {
  for (const char element : whole_) out += element == ',' ? ',' : '#';
  if (point_ == '.') out += '.';
  out.append(scale_ + (exponent_ != 0 ? 4 : 0), '#');
}

void NumberFormat::Write(std::string& out, std::string_view number) const {
  const bool negative = number[0] == '-';
  const bool finite = IsDigit(number.back());
  DecimalDigits digits(number);
  std::string text;
  if (roman_ != 0) {
    digits.Round(0);
    text = Roman(negative ? 0 : ParseInt64(digits.Whole()).value_or(0));
    if (roman_ == 'r') text = AsciiLower(text);
  } else {
    const char sign = negative ? '-' : number == "nan" || (finite && digits.is_zero()) ? ' ' : '+';
    if (sign_ == Sign::kLeading || (sign_ == Sign::kDefault && negative)) text += sign;
    if (sign_ == Sign::kBrackets && negative) text += '<';
    text += currency_;
    const size_t start = text.size();
    if (!finite) {
      text += number == "nan" ? "NAN" : "INF";
    } else if (!AppendDigits(text, digits)) {
      text.resize(start);
      AppendOverflow(text);
    }
    if (sign_ == Sign::kTrailing) text += sign;
    if (sign_ > Sign::kTrailing) text += !negative ? ' ' : sign_ == Sign::kBrackets ? '>' : '-';
    if (blank_if_zero_ && finite && digits.whole_size() == 0) text.clear();
  }
  if (compact_) {
    std::erase(text, ' ');
  } else {
    out.append(width() - std::min(width(), text.size()), ' ');
  }
  out += text;
}

}  // namespace bqemu
