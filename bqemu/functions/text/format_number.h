#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Writes numbers as FORMAT's specifiers do.

namespace bqemu {

// %[flags][width][.precision]letter
struct Specifier {
  char letter = 0;
  bool left_justified = false;  // -
  bool plus = false;            // +
  bool space = false;
  bool alternate = false;  // #
  bool zeros = false;      // 0
  bool grouped = false;    // '
  size_t width = 0;
  std::optional<size_t> precision;
};

// Each of these writes a sign, digits and any leading zeros, but does not pad with spaces.

// For d, i, o, x and X.
void AppendInteger(std::string& out, const Specifier& specifier, int64_t x);

// For e, E, f, F, g and G. A decimal is given as CAST writes it, and rounds half away from zero.
void AppendFloat(std::string& out, const Specifier& specifier, double x);
void AppendDecimal(std::string& out, const Specifier& specifier, std::string_view decimal);

}  // namespace bqemu
