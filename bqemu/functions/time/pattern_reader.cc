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
    size_t length = 0;
    const char32_t c = NextCodePoint(cursor.rest(), length);
    if (c < 0x80 ? !absl::ascii_isspace(c) : !takes_unicode || u_isUWhiteSpace(c) == 0) break;
    cursor.Skip(length);
  }
  return cursor.rest().size() != before;
}

// The index of the name, read in any case, in full or by its first three letters.
std::optional<int64_t> TakeName(TextCursor& cursor, std::span<const std::string_view> names,
                                bool in_full, bool abbreviated) {
  const auto take = [&](std::string_view name) {
    if (!EqualsIgnoreCase(cursor.rest().substr(0, name.size()), name)) return false;
    cursor.Skip(name.size());
    return true;
  };
  for (size_t i = 0; i < names.size(); ++i) {
    if ((in_full && take(names[i])) || (abbreviated && take(names[i].substr(0, 3)))) return i;
  }
  return std::nullopt;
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

RowFailure FailToMatch(Call& call, std::string_view text, std::string_view rest,
                       std::string_view expected) {
  return call.Fail("Failed to parse input string \"%s\": expected '%s' at byte %d", text, expected,
                   text.size() - rest.size() + 1);
}

RowFailure FailToMatch(Call& call, std::string_view text, std::string_view rest, char expected) {
  if (rest.empty()) return FailToMatch(call, text, rest, {&expected, 1});
  size_t length = 0;
  NextCodePoint(rest, length);
  return call.Fail("Mismatch between format character '%c' and string character '%s'", expected,
                   rest.substr(0, length));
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
    last_step_[SlotOf(field)] = steps_.size();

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
    case kMeridiem: {
      static constexpr auto kHalves = std::to_array<std::string_view>({"AM", "PM", "A.M.", "P.M."});
      value =
          TakeName(cursor, std::span(kHalves).subspan(element.punctuated ? 2 : 0, 2), true, false);
      break;
    }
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
  if (value) found.values[SlotOf(element.field)] = *value;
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

std::optional<Date> PatternReader::IsoDateFrom(const Found& found) const {
  const ByField<int64_t>& values = found.values;
  const int64_t year = last_step_[kIsoYear] > last_step_[kIsoYearEnding]
                           ? values[kIsoYear]
                           : PivotedYear(values[kIsoYearEnding]);
  if (!MakeDate(year, 1, 1)) return std::nullopt;
  Date date = StartOfIsoYear(static_cast<int>(year));
  if (last_step_[kIsoDayOfYear] > last_step_[kIsoWeek]) {
    date.days += values[kIsoDayOfYear] - 1;
  } else if (has(kIsoWeek)) {
    date.days += (values[kIsoWeek] - 1) * 7 + (has(kWeekday) ? (values[kWeekday] + 6) % 7 : 0);
  }
  return IsoYearOf(date) == year ? std::optional(date) : std::nullopt;
}

std::optional<Date> PatternReader::DateFrom(const Found& found, YearMonthDay defaults) const {
  if (day_rule_ == kIsoYear) return IsoDateFrom(found);
  const ByField<int64_t>& values = found.values;
  const int64_t year = YearFrom(found, defaults.year);
  if (day_rule_ == kQuarter) return MakeDate(year, values[kQuarter] * 3 - 2, 1);
  if (day_rule_ == kDay || day_rule_ == kMonth) {
    const bool by_quarter = last_step_[kQuarter] > last_step_[kMonth];
    const int64_t month = by_quarter    ? values[kQuarter] * 3 - 2
                          : has(kMonth) ? values[kMonth]
                                        : defaults.month;
    return MakeDate(year, month, has(kDay) ? values[kDay] : 1);
  }
  std::optional<Date> date = MakeDate(year, 1, 1);
  if (!date) return std::nullopt;
  if (day_rule_ == kDayOfYear) {
    date->days += values[kDayOfYear] - 1;
    return YearOf(*date) == year ? date : std::nullopt;
  }
  // Week 0 starts in the year before, and the last week may end in the next.
  const int first_weekday = day_rule_ == kSundayWeek ? kSunday : kMonday;
  const Date week{StartOfWeek({date->days - 1}, first_weekday).days + values[day_rule_] * 7};
  if (YearOf(week) > year) return std::nullopt;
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

// NULL if there is no such date.
RowResult<Timestamp> PatternReader::MomentFrom(Call& call, const Found& found,
                                               const TimeZone& zone) const {
  const ByField<int64_t>& values = found.values;
  if (has(kUnixSeconds)) return Timestamp{values[kUnixSeconds] * kMicrosPerSecond};
  YearMonthDay defaults;
  if (notation_ == Notation::kCast && !(has(kYear) && has(kMonth)))
    defaults = Split(DateOf(call.zone().ToCivil(call.environment().now)));
  const std::optional<Date> date = DateFrom(found, defaults);
  if (!date) return std::nullopt;
  const Datetime civil = Combine(*date, {MicrosFrom(found)});
  if (last_step_[kZoneName] > last_step_[kOffset]) {
    if (const std::optional<TimeZone> named = TimeZone::Parse(found.zone_name))
      return named->FromCivil(civil);
    return call.Fail("Invalid time zone: %s", found.zone_name);
  }
  if (has(kOffset)) return Timestamp{civil.micros - values[kOffset] * kMicrosPerMinute};
  if (!has(kOffsetHours) && !has(kOffsetMinutes)) return zone.FromCivil(civil);
  const int64_t minutes = (has(kOffsetHours) ? values[kOffsetHours] * 60 : 0) +
                          (has(kOffsetMinutes) ? values[kOffsetMinutes] : 0);
  return Timestamp{civil.micros + (found.is_west ? minutes : -minutes) * kMicrosPerMinute};
}

RowResult<Timestamp> PatternReader::Read(Call& call, std::string_view text,
                                         const TimeZone& zone) const {
  const bool is_cast = notation_ == Notation::kCast;
  TextCursor cursor(text);
  Found found;
  if (!text.empty() && !IsDigit(text[0])) SkipSpace(cursor, is_cast);
  for (const Step& step : steps_) {
    const std::string_view rest = cursor.rest();
    if (step.is_plain_number) {
      if (step.element.pad == ' ') cursor.Take(' ');
      const std::optional<int64_t> number = cursor.TakeNumber(step.fewest_digits, step.most_digits);
      if (!number || *number < step.least || *number > step.greatest)
        return FailToMatch(call, text, rest, step.element.text);
      found.values[SlotOf(step.element.field)] = *number;
    } else if (!TakeElement(cursor, step, found)) {
      return FailToMatch(call, text, rest, step.element.text);
    }
    if (step.separator != '\0' && !cursor.Take(step.separator))
      return FailToMatch(call, text, cursor.rest(), step.separator);
  }
  if (!cursor.done()) SkipSpace(cursor, is_cast);
  if (!cursor.done()) {
    return call.Fail("Failed to parse input string \"%s\": illegal non-space trailing data '%s'",
                     text, cursor.rest());
  }

  const RowResult<Timestamp> moment = MomentFrom(call, found, zone);
  if (moment && IsValid(*moment)) return *moment;
  return call.Fail("Failed to parse input string \"%s\": out-of-range datetime field", text);
}

}  // namespace bqemu
