#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// BOOL, INT64 and FLOAT64 as CAST reads and writes them.

namespace bqemu {

std::optional<bool> ParseBool(std::string_view text);

// Decimal or 0x hexadecimal, with an optional sign and surrounding space.
std::optional<int64_t> ParseInt64(std::string_view text);

// Also "inf", "infinity" and "nan", in any letter case.
std::optional<double> ParseFloat64(std::string_view text);

void AppendText(std::string& out, bool x);
void AppendText(std::string& out, int64_t x);

// As "%.15g" would, or as "%.17g" if that is needed to read the same number back.
void AppendText(std::string& out, double x);

// Of a decimal number: its digits without the point, the exponent and the zeros at either end.
std::string SignificantDigits(std::string_view number);

// Any scalar that has an AppendText, as a string of its own.
template <typename Scalar>
std::string ToText(const Scalar& x) {
  std::string text;
  AppendText(text, x);
  return text;
}

}  // namespace bqemu
