#include <algorithm>
#include <initializer_list>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include "bqemu/functions/time/pattern.h"
#include "bqemu/types/text_cursor.h"

// The notation of CAST ... FORMAT.

namespace bqemu {
namespace {

using enum TimeField;
using Letters = PatternElement::Letters;

struct Keyword {
  std::string_view name;
  TimeField field;
  int width = 2;
};

// Each comes before those that are a prefix of it.
constexpr auto kKeywords = std::to_array<Keyword>({
    {"YYYY", kYear, 4},        {"YYY", kYearEnding, 3},
    {"YY", kYearEnding},       {"Y,YYY", kThousandsOfYears, 1},
    {"Y", kYearEnding, 1},     {"RRRR", kYear, 4},
    {"RR", kNearYear},         {"MM", kMonth},
    {"MONTH", kMonthName, 0},  {"MON", kMonthName, 3},
    {"DAY", kWeekdayName, 9},  {"DY", kWeekdayName, 3},
    {"DDD", kDayOfYear, 3},    {"DD", kDay},
    {"D", kWeekdayFromOne, 1}, {"HH24", kHour},
    {"HH12", kHourOfHalfDay},  {"HH", kHourOfHalfDay},
    {"MI", kMinute},           {"SSSSS", kSecondOfDay, 5},
    {"SS", kSecond},           {"FF1", kFraction, 1},
    {"FF2", kFraction, 2},     {"FF3", kFraction, 3},
    {"FF4", kFraction, 4},     {"FF5", kFraction, 5},
    {"FF6", kFraction, 6},     {"FF7", kFraction, 7},
    {"FF8", kFraction, 8},     {"FF9", kFraction, 9},
    {"A.M.", kMeridiem},       {"P.M.", kMeridiem},
    {"AM", kMeridiem},         {"PM", kMeridiem},
    {"TZH", kOffsetHours},     {"TZM", kOffsetMinutes},
});

bool TakeKeyword(TextCursor& cursor, Pattern& pattern) {
  for (const auto& [name, field, width] : kKeywords) {
    const std::string_view written = cursor.rest().substr(0, name.size());
    if (!EqualsIgnoreCase(written, name)) continue;
    cursor.Skip(name.size());
    const bool is_name = field == kMonthName || field == kWeekdayName;
    pattern.push_back({.field = field,
                       .width = width,
                       .punctuated = name.ends_with('.'),
                       .letters = absl::ascii_islower(written[0]) ? Letters::kLower
                                  : is_name && absl::ascii_islower(written[1])
                                      ? Letters::kCapitalized
                                      : Letters::kUpper,
                       .text = AsciiUpper(written)});
    if (field == kThousandsOfYears) {
      pattern.push_back({.text = ","});
      pattern.push_back({.field = kYearEnding, .width = 3, .text = "YYY"});
    }
    return true;
  }
  return false;
}

// Reads the rest of a text in double quotes. Empty if it is not closed or has a bad escape.
std::optional<std::string> TakeQuoted(TextCursor& cursor) {
  std::string text;
  while (!cursor.Take('"')) {
    const bool escaped = cursor.Take('\\');
    if (cursor.done()) return std::nullopt;
    text += cursor.rest()[0];
    if (escaped && text.back() != '"' && text.back() != '\\') return std::nullopt;
    cursor.Skip(1);
  }
  return text;
}

// The field that stands for all those that set the same part of the result.
TimeField PartSetBy(TimeField field) {
  switch (field) {
    case kYearEnding:
    case kNearYear:
      return kYear;
    case kMonthName:
      return kMonth;
    case kDayOfYear:
      return kDay;
    case kHourOfHalfDay:
      return kHour;
    default:
      return field;
  }
}

bool Conflict(TimeField a, TimeField b) {
  const TimeField part = PartSetBy(b);
  return PartSetBy(a) == part || (a == kDayOfYear && part == kMonth) ||
         (a == kSecondOfDay && (part == kHour || b == kMinute || b == kSecond));
}

}  // namespace

absl::StatusOr<Pattern> ParseCastFormat(std::string_view format) {
  Pattern pattern;
  for (TextCursor cursor(format); !cursor.done();) {
    const size_t offset = format.size() - cursor.rest().size();
    const char c = cursor.rest()[0];
    if (cursor.Take(' ')) {
      if (pattern.empty() || pattern.back().field != kSpace) pattern.push_back({kSpace});
      pattern.back().text += c;
    } else if (std::string_view("-./,';:").contains(c)) {
      cursor.Skip(1);
      pattern.push_back({.text = {c}});
    } else if (cursor.Take('"')) {
      std::optional<std::string> text = TakeQuoted(cursor);
      if (!text) {
        return absl::InvalidArgumentError(absl::StrFormat(
            "The quoted format element at %d is not closed or has an unsupported escape", offset));
      }
      pattern.push_back({.text = *std::move(text)});
    } else if (!TakeKeyword(cursor, pattern)) {
      return absl::InvalidArgumentError(
          absl::StrFormat("Cannot find matched format element at %d", offset));
    }
  }
  return pattern;
}

absl::Status CheckFormatModel(const Pattern& pattern) {
  std::vector<const PatternElement*> seen;
  for (const PatternElement& element : pattern) {
    if (GroupOf(element.field) == 0) continue;
    if (element.field == kWeekdayName || element.field == kWeekdayFromOne) {
      return absl::InvalidArgumentError(
          absl::StrFormat("Format element '%s' is not supported for parsing", element.text));
    }
    for (const PatternElement* earlier : seen) {
      if (Conflict(earlier->field, element.field) || Conflict(element.field, earlier->field)) {
        return absl::InvalidArgumentError(absl::StrFormat(
            "Format element '%s' cannot be used together with '%s'", element.text, earlier->text));
      }
    }
    seen.push_back(&element);
  }
  const auto has = [&](TimeField field) {
    return std::ranges::contains(seen, field, &PatternElement::field);
  };
  if (has(kHourOfHalfDay) == has(kMeridiem)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "A 12-hour format element (HH, HH12) and a meridian indicator (AM, PM) require each other");
}

}  // namespace bqemu
