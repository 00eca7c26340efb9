#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/math/families.h"
#include "bqemu/functions/math/number_format.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"

// PARSE_NUMERIC, PARSE_BIGNUMERIC, and CAST(number AS STRING FORMAT ...).

namespace bqemu {
namespace {

// Rewrites " 1,234.5 - " as CAST reads it, "-1234.5". Malformed text stays malformed.
std::string_view Normalize(std::string& out, std::string_view text) {
  const auto is_sign = [](char c) { return c == '+' || c == '-'; };
  text = TrimAsciiSpace(text);
  if (text.empty()) return out;
  if (is_sign(text.front())) {
    out += text.front();
    text.remove_prefix(1);
  } else if (is_sign(text.back())) {
    out += text.back();
    text.remove_suffix(1);
  }
  text = TrimAsciiSpace(text);
  const std::string_view whole = text.substr(0, text.find_first_not_of("0123456789,"));
  if (whole.find_first_not_of(',') == whole.npos) return out += text;
  for (const char c : whole) {
    if (c != ',') out += c;
  }
  return out += text.substr(whole.size());
}

template <typename Decimal, std::optional<Decimal> (*kParse)(std::string_view)>
RowResult<Decimal> Parse(Call& call, String text) {
  if (const std::optional<Decimal> x = kParse(Normalize(call.scratch(), text))) return *x;
  return call.Fail("Invalid input to PARSE_%s: \"%s\"", call.result_type().ToString(),
                   ToAbsl(text));
}

template <typename Number>
std::string DecimalText(const Number& x) {
  return ToText(x);
}

// With enough digits to show on which side of a half the binary value lies.
std::string DecimalText(double x) {
  if (!std::isfinite(x) || x == 0) return ToText(x + 0.0);
  std::array<char, 64> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), x, std::chars_format::scientific, 40).ptr};
}

template <typename Number>
String Format(Call& call, Number x, Prepared<NumberFormat> format) {
  std::string& out = call.scratch();
  format->Write(out, DecimalText(x));
  return String(out);
}

}  // namespace

void RegisterNumberConversions(FunctionRegistry& registry) {
  registry.AddScalar("PARSE_NUMERIC", {Lift<Parse<Numeric, ParseNumeric>>()});
  registry.AddScalar("PARSE_BIGNUMERIC", {Lift<Parse<BigNumeric, ParseBigNumeric>>()});
  registry.AddScalar("$CAST_TO_STRING", {Lift<Format<int64_t>>(), Lift<Format<double>>(),
                                         Lift<Format<Numeric>>(), Lift<Format<BigNumeric>>()});
}

}  // namespace bqemu
