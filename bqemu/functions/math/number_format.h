#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "bqemu/functions/decimal_digits.h"
#include "bqemu/types/scalars.h"

namespace bqemu {

// The format of CAST(number AS STRING FORMAT ...), such as "$999,999.99".
class NumberFormat {
 public:
  static absl::StatusOr<NumberFormat> Prepare(String format);

  // `number` is decimal text, with or without an exponent, or "inf", "-inf" or "nan".
  void Write(std::string& out, std::string_view number) const;

 private:
  enum class Sign : uint8_t { kDefault, kLeading, kTrailing, kTrailingMinus, kBrackets };

  // These say what is wrong with the format, or return null.
  const char* TakeElement(std::string_view& format);
  const char* AddDigit(char element);
  const char* Validate() const;

  bool is_hexadecimal() const { return whole_.find_first_of("Xx") != whole_.npos; }
  size_t width() const;
  bool AppendWhole(std::string& out, std::string digits) const;
  bool AppendDigits(std::string& out, DecimalDigits& digits) const;
  void AppendOverflow(std::string& out) const;

  std::string whole_;  // The elements before the point: 0, 9, X, x and commas.
  size_t scale_ = 0;   // How many digits follow the point or V.
  char point_ = 0;     // '.', 'V' or none.
  Sign sign_ = Sign::kDefault;
  std::string_view currency_;
  char exponent_ = 0;  // 'E', 'e' or none.
  char roman_ = 0;     // 'R', 'r' or none.
  bool blank_if_zero_ = false;
  bool compact_ = false;
};

}  // namespace bqemu
