#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "bqemu/functions/call.h"
#include "bqemu/functions/time/pattern.h"
#include "bqemu/types/calendar.h"
#include "bqemu/types/text_cursor.h"

namespace bqemu {

class PatternReader {
 public:
  enum class Notation : uint8_t { kPercent, kCast };

  PatternReader(const Pattern& pattern, Notation notation);

  // `zone` applies unless the text has its own. If the row fails, the result is not IsValid.
  Timestamp Read(Call& call, std::string_view text, const TimeZone& zone) const;

 private:
  // One number for each field.
  template <typename Number>
  struct ByField : std::array<Number, static_cast<size_t>(TimeField::kSpace)> {
    Number& operator[](TimeField field) { return this->data()[static_cast<size_t>(field)]; }
    Number operator[](TimeField field) const { return this->data()[static_cast<size_t>(field)]; }
  };

  struct Step {
    PatternElement element;
    TimeField slot = TimeField::kLiteral;
    bool is_plain_number = false;
    uint8_t fewest_digits = 1;
    uint8_t most_digits = 0;
    int64_t least = 0;
    int64_t greatest = 0;
    char separator = '\0';  // A literal of one character, which must follow.
  };

  struct Found;

  bool TakeElement(TextCursor& cursor, const Step& step, Found& found) const;

  bool has(TimeField field) const { return last_step_[field] != 0; }
  int64_t YearFrom(const Found& found, int64_t current_year) const;
  Date IsoDateFrom(const Found& found) const;
  Date DateFrom(const Found& found, YearMonthDay defaults) const;
  int64_t MicrosFrom(const Found& found) const;
  Timestamp MomentFrom(Call& call, const Found& found, const TimeZone& zone) const;

  Notation notation_;
  std::vector<Step> steps_;
  ByField<uint32_t> last_step_{};         // Counted from 1. Where elements overlap, the last wins.
  TimeField day_rule_ = TimeField::kDay;  // The field that says how to find the day in the year.
  int64_t year_ending_modulus_ = 1;
};

}  // namespace bqemu
