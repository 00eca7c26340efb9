#include "bqemu/functions/time/pattern_reader.h"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <utility>

#include <absl/strings/ascii.h>
#include <unicode/uchar.h>

#include "bqemu/base/utf8.h"
#include "bqemu/functions/time/periods.h"

namespace bqemu {
namespace {

using enum TimeField;

constexpr Timestamp kInvalidTimestamp{Combine(kInvalidDate).micros};

Timestamp Failed(RowFailure /*failure*/) { return kInvalidTimestamp; }

// The values of a field that is written as a plain number.
std::optional<std::pair<int64_t, int64_t>> BoundsOf(TimeField field) {
  struct Bounds {
    TimeField field;
    int64_t least, greatest;
  };
  static constexpr auto kBounds = std::to_array<Bounds>({
      {kYear, 0, 99'999},         {kMonth, 1, 12},         {kDay, 1, 31},
      {kCentury, 0, 99},          {kYearEnding, 0, 999},   {kNearYear, 0, 99},
      {kThousandsOfYears, 0, 10}, {kQuarter, 1, 4},        {kDayOfYear, 1, 366},
      {kSundayWeek, 0, 53},       {kMondayWeek, 0, 53},    {kIsoYear, 0, 99'999},
      {kIsoYearEnding, 0, 99},    {kIsoWeek, 1, 53},       {kIsoDayOfYear, 1, 371},
      {kWeekday, 0, 6},           {kIsoWeekday, 1, 7},     {kHour, 0, 23},
      {kMinute, 0, 59},           {kSecond, 0, 60},        {kHourOfHalfDay, 1, 12},
      {kSecondOfDay, 0, 86'399},  {kOffsetMinutes, 0, 59},
  });
  const auto* found = std::ranges::find(kBounds, field, &Bounds::field);
  if (found == kBounds.end()) return std::nullopt;
  return std::pair(found->least, found->greatest);
}

// Where the value of `field` is kept, if another says the same thing.
TimeField SlotOf(TimeField field) {
  switch (field) {
    case kMonthName:
      return kMonth;
    case kWeekdayName:
    case kIsoWeekday:
      return kWeekday;
    case kPointFraction:
      return kFraction;
    default:
      return field;
  }
}

// Whether there was any.
bool SkipSpace(TextCursor& cursor, bool takes_unicode) {
  const size_t before = cursor.rest().size();
  while (!cursor.done()) {
    const char first = cursor.rest()[0];
    size_t length = absl::ascii_isspace(first) ? 1 : 0;
    if (length == 0 && (!takes_unicode || absl::ascii_isascii(first) ||
                        u_isUWhiteSpace(NextCodePoint(cursor.rest(), length)) == 0))
      break;
    cursor.Skip(length);
  }
  return cursor.rest().size() != before;
}

// The index of the name, read in any case, in full or by its first three letters.
[[gnu::always_inline]] inline std::optional<int64_t> TakeName(
    TextCursor& cursor, std::span<const std::string_view> names, bool in_full, bool abbreviated) {
  const std::string_view rest = cursor.rest();
  if (rest.size() < 3) return std::nullopt;
  const std::array<char, 3> start{AsciiUpper(rest[0]), AsciiLower(rest[1]), AsciiLower(rest[2])};
  size_t index = names.size();
  // Without a branch, which the names in a column would seldom let the processor predict.
  for (size_t i = 0; i < names.size(); ++i) {
    const int differences =
        (names[i][0] ^ start[0]) | (names[i][1] ^ start[1]) | (names[i][2] ^ start[2]);
    index = differences == 0 ? i : index;
  }
  if (index == names.size()) return std::nullopt;
  const std::string_view name = names[index];
  const bool goes_on = rest.size() > 3 && absl::ascii_isalpha(rest[3]);
  const size_t length =
      in_full && goes_on && EqualsIgnoreCase(rest.substr(0, name.size()), name) ? name.size() : 3;
  if (!abbreviated && length != name.size()) return std::nullopt;
  cursor.Skip(length);
  return index;
}

// 0 before noon, and 1 after.
std::optional<int64_t> TakeMeridiem(TextCursor& cursor, bool punctuated) {
  const std::string_view text = cursor.rest().substr(0, punctuated ? 4 : 2);
  cursor.Skip(text.size());
  if (EqualsIgnoreCase(text, punctuated ? "A.M." : "AM")) return 0;
  if (EqualsIgnoreCase(text, punctuated ? "P.M." : "PM")) return 1;
  return std::nullopt;
}

// Negative if there are too few digits.
int64_t TakeDigits(TextCursor& cursor, size_t fewest, size_t most) {
  const std::string_view rest = cursor.rest();
  if (most != 2 || rest.size() < 2 || !IsDigit(rest[0]) || !IsDigit(rest[1]))
    return cursor.TakeNumber(fewest, most).value_or(-1);
  cursor.Skip(2);
  return (rest[0] - '0') * 10 + rest[1] - '0';
}

// In microseconds; later digits are dropped.
std::optional<int64_t> TakeFraction(TextCursor& cursor, size_t fewest, size_t most) {
  const size_t before = cursor.rest().size();
  const std::optional<int64_t> leading =
      cursor.TakeNumber(std::min<size_t>(fewest, 6), std::min<size_t>(most, 6));
  if (!leading) return std::nullopt;
  size_t digits = before - cursor.rest().size();
  const int64_t micros = *leading * kPowersOfTen[6 - digits];
  while (digits < most && cursor.TakeNumber(1, 1)) ++digits;
  return digits >= fewest ? std::optional(micros) : std::nullopt;
}

// In minutes.
std::optional<int64_t> TakeOffset(TextCursor& cursor, bool has_colon) {
  if (cursor.Take('Z') || cursor.Take('z')) return 0;
  const bool west = cursor.Take('-');
  if (!west && !cursor.Take('+')) return std::nullopt;
  const std::optional<int64_t> hours = cursor.TakeNumber(1, 2);
  const std::optional<int64_t> minutes =
      has_colon && cursor.Take(':') ? cursor.TakeNumber(2, 2) : cursor.TakeNumber(2, 2).value_or(0);
  if (!hours || !minutes || *hours > 14 || *minutes > 59) return std::nullopt;
  return (west ? -1 : 1) * (*hours * 60 + *minutes);
}

std::optional<int64_t> TakeInteger(TextCursor& cursor) {
  const bool negative = cursor.Take('-');
  const std::optional<int64_t> number = cursor.TakeNumber(1, 12);
  return number && negative ? -*number : number;
}

[[gnu::cold, gnu::noinline]] Timestamp FailToMatch(Call& call, std::string_view text,
                                                   std::string_view rest,
                                                   std::string_view expected) {
  return Failed(call.Fail("Failed to parse input string \"%s\": expected '%s' at byte %d", text,
                          expected, text.size() - rest.size() + 1));
}

[[gnu::cold, gnu::noinline]] Timestamp FailToMatch(Call& call, std::string_view text,
                                                   std::string_view rest, char expected) {
  if (rest.empty()) return FailToMatch(call, text, rest, {&expected, 1});
  size_t length = 0;
  NextCodePoint(rest, length);
  return Failed(call.Fail("Mismatch between format character '%c' and string character '%s'",
                          expected, rest.substr(0, length)));
}

// Requires a month from 1 to 12 and a day from 1.
Date DateOrInvalid(int64_t year, int64_t month, int64_t day) {
  if (year < 0 || year > 10'000) return kInvalidDate;
  const Date date{FirstOfMonth(static_cast<int>(year), static_cast<int>(month)).days + day - 1};
  return DayOf(date) == day ? date : kInvalidDate;
}

int64_t PivotedYear(int64_t ending) { return ending + (ending < 69 ? 2000 : 1900); }

}  // namespace

struct PatternReader::Found {
  ByField<int64_t> values;  // Set only for the pattern's fields.
  std::string_view zone_name;
  bool is_west = false;
};

PatternReader::PatternReader(const Pattern& pattern, Notation notation) : notation_(notation) {
  for (size_t i = 0; i < pattern.size(); ++i) {
    const PatternElement& element = pattern[i];
    const TimeField field = element.field;
    if (field == kLiteral && element.text.size() == 1 && element.text[0] != '\0' &&
        !steps_.empty() && steps_.back().separator == '\0') {
      steps_.back().separator = element.text[0];
      continue;
    }
    Step& step = steps_.emplace_back(Step{element});
    if (GroupOf(field) == 0) continue;
    step.slot = SlotOf(field);
    last_step_[step.slot] = steps_.size();

    const TimeField next = i + 1 < pattern.size() ? pattern[i + 1].field : kLiteral;
    const bool delimited =
        notation == Notation::kCast ? !BoundsOf(next) && next != kFraction : GroupOf(next) == 0;
    if (notation == Notation::kCast && !delimited) step.fewest_digits = element.width;
    const auto bounds = BoundsOf(field);
    if (!bounds) continue;
    std::tie(step.least, step.greatest) = *bounds;
    step.is_plain_number = true;
    step.most_digits = element.width;
    if (field == kYear && notation == Notation::kPercent && element.pad == '0') {
      step.fewest_digits = 4;
    } else if (field == kIsoYear) {
      step.most_digits = 18;
    } else if (delimited && (field == kYear || field == kThousandsOfYears)) {
      ++step.most_digits;
    } else if (field == kYearEnding) {
      year_ending_modulus_ = kPowersOfTen[element.width];
    }
  }

  const auto latest = [&](std::initializer_list<TimeField> fields) {
    return std::ranges::max(fields, {}, [&](TimeField field) { return last_step_[field]; });
  };
  day_rule_ = latest({kDay, kMonth, kQuarter, kDayOfYear, kSundayWeek, kMondayWeek});
  if (!has(day_rule_) && !has(latest({kYear, kCentury, kYearEnding})) &&
      has(latest({kIsoYear, kIsoYearEnding}))) {
    day_rule_ = kIsoYear;
  }
}

bool PatternReader::TakeElement(TextCursor& cursor, const Step& step, Found& found) const {
  const PatternElement& element = step.element;
  const bool is_cast = notation_ == Notation::kCast;
  const bool abbreviated = !is_cast || element.width == 3;
  const bool in_full = !is_cast || element.width != 3;
  std::optional<int64_t> value;
  switch (element.field) {
    case kLiteral:
      if (!cursor.rest().starts_with(element.text)) return false;
      cursor.Skip(element.text.size());
      return true;
    case kSpace:
      return SkipSpace(cursor, is_cast) || !is_cast || &step == &steps_.front() ||
             (&step == &steps_.back() && cursor.done());
    case kZoneName:
      found.zone_name = cursor.rest().substr(0, cursor.rest().find_first_of(" \t\n\v\f\r"));
      cursor.Skip(found.zone_name.size());
      return !found.zone_name.empty();
    case kMonthName:
      value = TakeName(cursor, kMonthNames, in_full, abbreviated);
      if (value) ++*value;
      break;
    case kWeekdayName:
      value = TakeName(cursor, kWeekdayNames, in_full, abbreviated);
      break;
    case kMeridiem:
      value = TakeMeridiem(cursor, element.punctuated);
      break;
    case kPointFraction:
      value = cursor.Take('.')
                  ? TakeFraction(cursor, 1, element.width != 0 ? element.width : SIZE_MAX)
                  : 0;
      break;
    case kFraction:
      value = TakeFraction(cursor, step.fewest_digits, element.width);
      break;
    case kOffset:
      value = TakeOffset(cursor, element.punctuated);
      break;
    case kOffsetHours:
      // A space stands for a plus, and a space in the format may have taken it.
      found.is_west = cursor.Take('-');
      if (found.is_west || cursor.Take('+') || cursor.Take(' ') || &step == &steps_.front() ||
          (&step - 1)->element.field == kSpace) {
        value = cursor.TakeNumber(step.fewest_digits, 2);
      }
      if (value > 14) return false;
      break;
    default:
      value = TakeInteger(cursor);
  }
  if (value) found.values[step.slot] = *value;
  return value.has_value();
}

int64_t PatternReader::YearFrom(const Found& found, int64_t current_year) const {
  const ByField<int64_t>& values = found.values;
  if (last_step_[kYear] > std::max(last_step_[kYearEnding], last_step_[kCentury]))
    return values[kYear];
  const int64_t ending = has(kYearEnding) ? values[kYearEnding] : 0;
  if (has(kCentury)) return values[kCentury] * 100 + ending;
  if (has(kThousandsOfYears)) return values[kThousandsOfYears] * 1000 + ending;
  if (has(kNearYear)) {
    const int64_t centuries = current_year % 100 / 50 - values[kNearYear] / 50;
    return (current_year / 100 + centuries) * 100 + values[kNearYear];
  }
  if (notation_ == Notation::kPercent && has(kYearEnding)) return PivotedYear(ending);
  return current_year - current_year % year_ending_modulus_ + ending;
}

Date PatternReader::IsoDateFrom(const Found& found) const {
  const ByField<int64_t>& values = found.values;
  const int64_t year = last_step_[kIsoYear] > last_step_[kIsoYearEnding]
                           ? values[kIsoYear]
                           : PivotedYear(values[kIsoYearEnding]);
  if (year > 10'000) return kInvalidDate;
  Date date = StartOfIsoYear(static_cast<int>(year));
  if (last_step_[kIsoDayOfYear] > last_step_[kIsoWeek]) {
    date.days += values[kIsoDayOfYear] - 1;
  } else if (has(kIsoWeek)) {
    date.days += (values[kIsoWeek] - 1) * 7 + (has(kWeekday) ? (values[kWeekday] + 6) % 7 : 0);
  }
  return IsoYearOf(date) == year ? date : kInvalidDate;
}

Date PatternReader::DateFrom(const Found& found, YearMonthDay defaults) const {
  if (day_rule_ == kIsoYear) return IsoDateFrom(found);
  const ByField<int64_t>& values = found.values;
  const int64_t year = YearFrom(found, defaults.year);
  if (day_rule_ == kQuarter) return DateOrInvalid(year, values[kQuarter] * 3 - 2, 1);
  if (day_rule_ == kDay || day_rule_ == kMonth) {
    const bool by_quarter = last_step_[kQuarter] > last_step_[kMonth];
    const int64_t month = by_quarter    ? values[kQuarter] * 3 - 2
                          : has(kMonth) ? values[kMonth]
                                        : defaults.month;
    return DateOrInvalid(year, month, has(kDay) ? values[kDay] : 1);
  }
  const Date first = DateOrInvalid(year, 1, 1);
  if (first == kInvalidDate) return first;
  if (day_rule_ == kDayOfYear) {
    const Date date{first.days + values[kDayOfYear] - 1};
    return YearOf(date) == year ? date : kInvalidDate;
  }
  // Week 0 starts in the year before, and the last week may end in the next.
  const int first_weekday = day_rule_ == kSundayWeek ? kSunday : kMonday;
  const Date week{StartOfWeek({first.days - 1}, first_weekday).days + values[day_rule_] * 7};
  if (YearOf(week) > year) return kInvalidDate;
  return Date{week.days + (has(kWeekday) ? (values[kWeekday] + 7 - first_weekday) % 7 : 0)};
}

int64_t PatternReader::MicrosFrom(const Found& found) const {
  const auto value = [&](TimeField field) { return has(field) ? found.values[field] : 0; };
  const int64_t hour = last_step_[kHourOfHalfDay] > last_step_[kHour]
                           ? value(kHourOfHalfDay) % 12 + value(kMeridiem) * 12
                           : value(kHour);
  const int64_t seconds = (hour * 60 + value(kMinute)) * 60 + value(kSecond) + value(kSecondOfDay);
  return seconds * kMicrosPerSecond + (value(kSecond) == 60 ? 0 : value(kFraction));
}

// Inlined after a loop with so many exits, it would be taken for cold code and compiled for size.
[[gnu::noinline, gnu::flatten]] Timestamp PatternReader::MomentFrom(Call& call, const Found& found,
                                                                    const TimeZone& zone) const {
  const ByField<int64_t>& values = found.values;
  if (has(kUnixSeconds)) return Timestamp{values[kUnixSeconds] * kMicrosPerSecond};
  YearMonthDay defaults;
  if (notation_ == Notation::kCast && !(has(kYear) && has(kMonth)))
    defaults = Split(DateOf(call.zone().ToCivil(call.environment().now)));
  const Datetime civil = Combine(DateFrom(found, defaults), {MicrosFrom(found)});
  if (last_step_[kZoneName] > last_step_[kOffset]) {
    if (const std::optional<TimeZone> named = TimeZone::Parse(found.zone_name))
      return named->FromCivil(civil);
    return Failed(call.Fail("Invalid time zone: %s", found.zone_name));
  }
  if (has(kOffset)) return Timestamp{civil.micros - values[kOffset] * kMicrosPerMinute};
  if (!has(kOffsetHours) && !has(kOffsetMinutes)) return zone.FromCivil(civil);
  const int64_t minutes = (has(kOffsetHours) ? values[kOffsetHours] * 60 : 0) +
                          (has(kOffsetMinutes) ? values[kOffsetMinutes] : 0);
  return Timestamp{civil.micros + (found.is_west ? minutes : -minutes) * kMicrosPerMinute};
}

[[gnu::flatten]] Timestamp PatternReader::Read(Call& call, std::string_view text,
                                               const TimeZone& zone) const {
  const bool is_cast = notation_ == Notation::kCast;
  TextCursor cursor(text);
  Found found;
  if (!text.empty() && !IsDigit(text[0])) SkipSpace(cursor, is_cast);
  for (const Step& step : steps_) {
    const std::string_view rest = cursor.rest();
    if (step.is_plain_number) {
      if (step.element.pad == ' ') cursor.Take(' ');
      const int64_t number = TakeDigits(cursor, step.fewest_digits, step.most_digits);
      if (number < step.least || number > step.greatest)
        return FailToMatch(call, text, rest, step.element.text);
      found.values[step.slot] = number;
    } else if (!TakeElement(cursor, step, found)) {
      return FailToMatch(call, text, rest, step.element.text);
    }
    if (step.separator != '\0' && !cursor.Take(step.separator))
      return FailToMatch(call, text, cursor.rest(), step.separator);
  }
  if (!cursor.done()) SkipSpace(cursor, is_cast);
  if (!cursor.done()) {
    return Failed(
        call.Fail("Failed to parse input string \"%s\": illegal non-space trailing data '%s'", text,
                  cursor.rest()));
  }

  const Timestamp moment = MomentFrom(call, found, zone);
  if (IsValid(moment)) return moment;
  return Failed(
      call.Fail("Failed to parse input string \"%s\": out-of-range datetime field", text));
}

}  // namespace bqemu
