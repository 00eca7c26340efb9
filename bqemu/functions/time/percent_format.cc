#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>

#include "bqemu/base/interruption.h"
#include "bqemu/functions/time/pattern.h"
#include "bqemu/types/text_cursor.h"

// The notation of FORMAT_* and PARSE_*.

namespace bqemu {
namespace {

using enum TimeField;
using Letters = PatternElement::Letters;

struct Conversion {
  char letter;
  TimeField field;
  int width = 2;
  char pad = '0';
};

constexpr auto kConversions = std::to_array<Conversion>({
    {'A', kWeekdayName, 0},  {'a', kWeekdayName, 3},
    {'B', kMonthName, 0},    {'b', kMonthName, 3},
    {'C', kCentury},         {'d', kDay},
    {'e', kDay, 2, ' '},     {'G', kIsoYear, 4, '\0'},
    {'g', kIsoYearEnding},   {'H', kHour},
    {'h', kMonthName, 3},    {'I', kHourOfHalfDay},
    {'J', kIsoDayOfYear, 3}, {'j', kDayOfYear, 3},
    {'k', kHour, 2, ' '},    {'l', kHourOfHalfDay, 2, ' '},
    {'M', kMinute},          {'m', kMonth},
    {'P', kMeridiem},        {'p', kMeridiem},
    {'Q', kQuarter, 1},      {'S', kSecond},
    {'s', kUnixSeconds, 1},  {'U', kSundayWeek},
    {'u', kIsoWeekday, 1},   {'V', kIsoWeek},
    {'W', kMondayWeek},      {'w', kWeekday, 1},
    {'Y', kYear, 4, '\0'},   {'y', kYearEnding},
    {'Z', kZoneName},        {'z', kOffset},
});

struct Shorthand {
  char letter;
  std::string_view format;
  unsigned groups = 0;
};

constexpr auto kShorthands = std::to_array<Shorthand>({
    {'c', "%a %b %e %H:%M:%S %Y", kDateFields | kTimeFields},
    {'D', "%m/%d/%y", kDateFields},
    {'F', "%Y-%m-%d", kDateFields},
    {'n', "\n"},
    {'R', "%H:%M", kTimeFields},
    {'r', "%I:%M:%S %p", kTimeFields},
    {'T', "%H:%M:%S", kTimeFields},
    {'t', "\t"},
    {'X', "%H:%M:%S", kTimeFields},
    {'x', "%m/%d/%y", kDateFields},
});

// Reads what follows "%E", unless the E merely modifies an ordinary conversion.
std::optional<Pattern> TakeExtension(TextCursor& cursor) {
  if (cursor.Take('z')) return Pattern{{.field = kOffset, .punctuated = true}};
  const bool in_full = cursor.Take('*');
  const std::optional<int64_t> digits = in_full ? 0 : cursor.TakeNumber(1, 3);
  if (!digits) return std::nullopt;
  const auto width = static_cast<int>(*digits);
  if (width == 4 && cursor.Take('Y')) return Pattern{{kYear, 4}};
  if (!cursor.Take('S')) return Pattern();
  if (width == 0 && !in_full) return Pattern{{kSecond, 2}};
  return Pattern{{kSecond, 2}, {kPointFraction, width}};
}

// Reads what follows a "%". Empty if that is no element of `groups`.
Pattern TakeElement(TextCursor& cursor, unsigned groups) {
  const auto take_flag = [&](std::string_view flags) {
    const auto taken = std::ranges::find_if(flags, [&](char flag) { return cursor.Take(flag); });
    return taken != flags.end() ? *taken : '\0';
  };
  const char flag = take_flag("-_0^");
  if (take_flag("EO") == 'E') {
    if (std::optional<Pattern> extension = TakeExtension(cursor)) {
      const bool allowed = !extension->empty() && (GroupOf(extension->front().field) & groups) != 0;
      return allowed ? *std::move(extension) : Pattern();
    }
  }
  for (const auto& [letter, format, needed] : kShorthands) {
    if ((needed & ~groups) == 0 && cursor.Take(letter)) return ParsePercentFormat(format, groups);
  }
  for (const auto& [letter, field, width, pad] : kConversions) {
    if ((GroupOf(field) & groups) == 0 || !cursor.Take(letter)) continue;
    return {{.field = field,
             .width = width,
             .pad = flag == '-'   ? '\0'
                    : flag == '_' ? ' '
                    : flag == '0' ? '0'
                                  : pad,
             .letters = letter == 'P'                  ? Letters::kLower
                        : letter == 'p' || flag == '^' ? Letters::kUpper
                                                       : Letters::kCapitalized}};
  }
  return {};
}

void AddText(Pattern& pattern, char c) {
  const TimeField field = absl::ascii_isspace(c) ? kSpace : kLiteral;
  if (pattern.empty() || pattern.back().field != field) pattern.push_back({field});
  pattern.back().text += c;
}

}  // namespace

Pattern ParsePercentFormat(std::string_view format, unsigned groups) {
  Pattern pattern;
  size_t steps = 0;
  for (TextCursor cursor(format); !cursor.done();) {
    Pace(++steps);
    const std::string_view rest = cursor.rest();
    cursor.Skip(1);
    TextCursor ahead = cursor;
    Pattern elements;
    if (rest[0] == '%' && !cursor.Take('%')) elements = TakeElement(ahead, groups);
    if (elements.empty()) {
      AddText(pattern, rest[0]);
      continue;
    }
    cursor = ahead;
    for (PatternElement& element : elements) {
      if (GroupOf(element.field) != 0)
        element.text = rest.substr(0, rest.size() - ahead.rest().size());
      pattern.push_back(std::move(element));
    }
  }
  return pattern;
}

}  // namespace bqemu
