#include "bqemu/functions/text/format_number.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <absl/functional/function_ref.h>

#include "bqemu/base/text.h"
#include "bqemu/functions/decimal_digits.h"
#include "bqemu/types/time_text.h"

namespace bqemu {
namespace {

using std::chars_format;

void AppendSign(std::string& out, const Specifier& specifier, bool negative) {
  if (negative || specifier.plus || specifier.space)
    out += negative ? '-' : specifier.plus ? '+' : ' ';
}

// Separates the digits in [begin, end) into groups of `size`, from the right.
void Group(std::string& out, size_t begin, size_t end, size_t size, char separator) {
  const size_t separators = end > begin ? (end - begin - 1) / size : 0;
  out.insert(end, separators, separator);
  for (size_t shift = separators; shift > 0; --shift) {
    end -= size;
    std::copy_backward(&out[end], &out[end] + size, &out[end] + size + shift);
    out[end + shift - 1] = separator;
  }
}

// Puts zeros at `digits`, to bring the number at `start` up to its width.
void PadWithZeros(std::string& out, const Specifier& specifier, size_t start, size_t digits) {
  if (specifier.zeros && !specifier.left_justified && out.size() - start < specifier.width)
    out.insert(digits, specifier.width - (out.size() - start), '0');
}

void MatchLetterCase(std::string& out, const Specifier& specifier, size_t start) {
  if (specifier.letter >= 'a') return;
  for (size_t i = start; i < out.size(); ++i) out[i] = AsciiUpper(out[i]);
}

// Writes a number's magnitude in fixed or scientific notation, with that many digits after the
// point.
using WriteMagnitude = absl::FunctionRef<void(chars_format notation, int precision)>;

void AppendGeneral(std::string& out, const Specifier& specifier, WriteMagnitude write) {
  const size_t start = out.size();
  const int precision = std::max<int>(specifier.precision.value_or(6), 1);
  write(chars_format::scientific, precision - 1);
  const int exponent = std::stoi(out.substr(out.rfind('e') + 1));
  if (exponent >= -4 && exponent < precision) {
    out.resize(start);
    write(chars_format::fixed, precision - 1 - exponent);
  }
  if (specifier.alternate || out.find('.', start) == out.npos) return;
  const size_t end = std::min(out.find('e', start), out.size());
  const size_t last = out.find_last_not_of('0', end - 1);
  const size_t kept = out[last] == '.' ? last : last + 1;
  out.erase(kept, end - kept);
}

void AppendFinite(std::string& out, const Specifier& specifier, bool negative,
                  WriteMagnitude write) {
  const size_t start = out.size();
  AppendSign(out, specifier, negative);
  const size_t digits = out.size();
  if (const char letter = AsciiLower(specifier.letter); letter == 'g') {
    AppendGeneral(out, specifier, write);
  } else {
    write(letter == 'e' ? chars_format::scientific : chars_format::fixed,
          specifier.precision.value_or(6));
  }
  if (specifier.alternate || specifier.grouped) {
    const size_t point = std::min(out.find_first_of(".e", digits), out.size());
    if (specifier.alternate && out[point] != '.') out.insert(point, 1, '.');
    if (specifier.grouped) Group(out, digits, point, 3, ',');
  }
  MatchLetterCase(out, specifier, digits);
  PadWithZeros(out, specifier, start, digits);
}

void AppendDigits(std::string& out, DecimalDigits number, chars_format notation, int precision) {
  const bool fixed = notation == chars_format::fixed;
  const int64_t exponent = fixed ? 0 : number.ToScientific(1 + precision, 1);
  number.Round(precision);
  out += number.whole_size() == 0 ? "0" : number.Whole();
  if (precision > 0) out.append(1, '.').append(number.Fraction(precision));
  if (fixed) return;
  out += exponent < 0 ? "e-" : "e+";
  AppendPadded(out, std::abs(exponent), 2);
}

}  // namespace

void AppendInteger(std::string& out, const Specifier& specifier, int64_t x) {
  const char letter = AsciiLower(specifier.letter);
  const int base = letter == 'o' ? 8 : letter == 'x' ? 16 : 10;
  const size_t start = out.size();
  if (base == 10) AppendSign(out, specifier, x < 0);
  if (base == 16 && specifier.alternate && x != 0) out += "0x";
  const size_t digits = out.size();

  std::array<char, 24> text{};
  const uint64_t magnitude = x < 0 ? -static_cast<uint64_t>(x) : x;
  const size_t size =
      x == 0 ? 0 : std::to_chars(text.begin(), text.end(), magnitude, base).ptr - text.data();
  size_t least = specifier.precision.value_or(1);
  if (base == 8 && specifier.alternate) least = std::max(least, size + 1);
  if (size < least) out.append(least - size, '0');
  out.append(text.data(), size);

  if (specifier.grouped) Group(out, digits, out.size(), base == 10 ? 3 : 4, base == 16 ? ':' : ',');
  MatchLetterCase(out, specifier, start);
  if (!specifier.precision) PadWithZeros(out, specifier, start, digits);
}

void AppendFloat(std::string& out, const Specifier& specifier, double x) {
  if (!std::isfinite(x)) {
    const size_t start = out.size();
    AppendSign(out, specifier, x < 0);
    out += std::isnan(x) ? "nan" : "inf";
    return MatchLetterCase(out, specifier, start);
  }
  AppendFinite(out, specifier, std::signbit(x), [&](chars_format notation, int precision) {
    const size_t start = out.size();
    out.resize(start + precision + (std::abs(x) < 1e20 ? 24 : 312));
    const char* end =
        std::to_chars(&out[start], out.data() + out.size(), std::abs(x), notation, precision).ptr;
    out.resize(end - out.data());
  });
}

void AppendDecimal(std::string& out, const Specifier& specifier, std::string_view decimal) {
  AppendFinite(out, specifier, decimal.starts_with('-'), [&](chars_format notation, int precision) {
    AppendDigits(out, DecimalDigits(decimal), notation, precision);
  });
}

}  // namespace bqemu
