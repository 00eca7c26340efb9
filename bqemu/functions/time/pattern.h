#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

// A date and time format, taken apart. SQL has two notations for one: "%Y-%m-%d" in FORMAT_* and
// PARSE_*, and "YYYY-MM-DD" in CAST.

namespace bqemu {

enum class TimeField : uint8_t {
  // Those of a date.
  kYear,
  kMonth,
  kDay,
  kCentury,
  kYearEnding,  // The last `width` digits.
  kNearYear,    // The last two digits, of a year near the current one.
  kThousandsOfYears,
  kQuarter,
  kDayOfYear,
  kSundayWeek,
  kMondayWeek,
  kIsoYear,
  kIsoYearEnding,
  kIsoWeek,
  kIsoDayOfYear,
  kWeekday,         // From Sunday, 0.
  kWeekdayFromOne,  // From Sunday, 1.
  kIsoWeekday,      // From Monday, 1.
  kMonthName,
  kWeekdayName,

  // Those of a time.
  kHour,
  kMinute,
  kSecond,
  kHourOfHalfDay,
  kSecondOfDay,
  kUnixSeconds,
  kMeridiem,
  kFraction,       // `width` digits; as many as it takes, if that is 0.
  kPointFraction,  // The same after a point, which goes if there are none.

  // Those of a zone.
  kOffset,
  kOffsetHours,
  kOffsetMinutes,
  kZoneName,

  kSpace,  // Any white space, when it is read.
  kLiteral,
};

// Sets of fields, as bits.
inline constexpr unsigned kDateFields = 1;
inline constexpr unsigned kTimeFields = 2;
inline constexpr unsigned kZoneFields = 4;
inline constexpr unsigned kAllFields = kDateFields | kTimeFields | kZoneFields;

constexpr unsigned GroupOf(TimeField field) {
  if (field >= TimeField::kSpace) return 0;
  if (field >= TimeField::kOffset) return kZoneFields;
  return field >= TimeField::kHour ? kTimeFields : kDateFields;
}

inline constexpr auto kMonthNames =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July",
                                     "August", "September", "October", "November", "December"});
inline constexpr auto kWeekdayNames = std::to_array<std::string_view>(
    {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"});

inline constexpr auto kPowersOfTen =
    std::to_array<int64_t>({1, 10, 100, 1000, 10'000, 100'000, 1'000'000});

struct PatternElement {
  enum class Letters : uint8_t { kCapitalized, kUpper, kLower };

  TimeField field = TimeField::kLiteral;
  int width = 0;            // Numbers and names are padded to it, but a name of width 3 is cut.
  char pad = '0';           // '\0' for none.
  bool punctuated = false;  // "A.M." and "+05:30" rather than "AM" and "+0530".
  Letters letters = Letters::kCapitalized;
  std::string text;  // As the format has it, or of a literal what it stands for.
};

using Pattern = std::vector<PatternElement>;

// Whatever is not an element of one of `groups` stands for itself.
Pattern ParsePercentFormat(std::string_view format, unsigned groups);

absl::StatusOr<Pattern> ParseCastFormat(std::string_view format);

// Checks the rules for a CAST format that is to be read.
absl::Status CheckFormatModel(const Pattern& pattern);

}  // namespace bqemu
