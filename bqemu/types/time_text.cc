#include "bqemu/types/time_text.h"

#include <array>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "bqemu/types/calendar.h"
#include "bqemu/types/text_cursor.h"
#include "bqemu/types/usual_text.h"

namespace bqemu {
namespace {

// Three numbers of two digits with a separator between them, as in "23:59:07", fill one word.
static_assert(std::endian::native == std::endian::little);
using Pairs = std::array<unsigned, 3>;

constexpr uint64_t ZeroPairs(char separator) {
  return 0x3030'0030'3000'3030 + static_cast<uint64_t>(separator) * 0x0100'0001'0000;
}

bool ReadPairs(std::string_view text, char separator, Pairs& pairs) {
  uint64_t word = 0;
  if (text.size() < sizeof word) return false;
  std::memcpy(&word, text.data(), sizeof word);
  word ^= ZeroPairs(separator);
  if (((word | (word + 0x7676'7F76'767F'7676)) & 0x8080'8080'8080'8080) != 0) return false;
  word = word * 10 + (word >> 8);
  pairs = {static_cast<uint8_t>(word), static_cast<uint8_t>(word >> 24),
           static_cast<uint8_t>(word >> 48)};
  return true;
}

void WritePairs(char* out, char separator, Pairs pairs) {
  const uint64_t spread = pairs[0] | uint64_t{pairs[1]} << 24 | uint64_t{pairs[2]} << 48;
  const uint64_t tens = (spread * 103 >> 10) & 0x000F'0000'0F00'000F;
  const uint64_t word = (tens | (spread - 10 * tens) << 8) + ZeroPairs(separator);
  std::memcpy(out, &word, sizeof word);
}

// Appends `layout`, and returns where it is, to be filled in.
char* AppendLayout(std::string& out, std::string_view layout) {
  const size_t start = out.size();
  return &out.append(layout)[start];
}

void WriteDate(char* text, Date x) {
  const std::chrono::year_month_day civil = std::chrono::sys_days(std::chrono::days(x.days));
  const unsigned year = static_cast<int>(civil.year());
  text[0] = static_cast<char>('0' + year / 1000 % 10);
  text[1] = static_cast<char>('0' + year / 100 % 10);
  WritePairs(
      text + 2, '-',
      {year % 100, static_cast<unsigned>(civil.month()), static_cast<unsigned>(civil.day())});
}

void AppendDate(std::string& out, Date x) {
  if (x > kMaxDate) out += '1';  // A time zone can take a TIMESTAMP into the year 10000.
  WriteDate(AppendLayout(out, "YYYY-MM-DD"), x);
}

void WriteClock(char* out, Time x) {
  const auto seconds = static_cast<uint32_t>(x.micros / kMicrosPerSecond);
  WritePairs(out, ':', {seconds / 3600, seconds / 60 % 60, seconds % 60});
}

// These read the usual layouts, "2024-06-05" and "07:08:09", at the start of `text` and in a few
// steps. What they refuse may still be valid.

bool ReadUsualDate(std::string_view text, Date& date) {
  Pairs pairs;
  if (text.size() < 2 || !IsDigit(text[0]) || !IsDigit(text[1]) ||
      !ReadPairs(text.substr(2), '-', pairs))
    return false;
  const int year = (text[0] - '0') * 1000 + (text[1] - '0') * 100 + static_cast<int>(pairs[0]);
  const std::chrono::year_month_day civil{std::chrono::year(year), std::chrono::month(pairs[1]),
                                          std::chrono::day(pairs[2])};
  if (year == 0 || !civil.ok()) return false;
  date = {std::chrono::sys_days(civil).time_since_epoch().count()};
  return true;
}

bool ReadUsualTime(std::string_view text, Time& time) {
  Pairs pairs;
  if (!ReadPairs(text, ':', pairs) || pairs[0] > 23 || pairs[1] > 59 || pairs[2] > 59) return false;
  time = {((pairs[0] * 60 + pairs[1]) * 60 + pairs[2]) * kMicrosPerSecond};
  return true;
}

std::optional<Date> TakeDate(TextCursor& cursor) {
  if (Date date; ReadUsualDate(cursor.rest(), date)) {
    cursor.Skip(sizeof "YYYY-MM-DD" - 1);
    return date;
  }
  const std::optional<int64_t> year = cursor.TakeNumber(4, 4);
  if (!year || !cursor.Take('-')) return std::nullopt;
  const std::optional<int64_t> month = cursor.TakeNumber(1, 2);
  if (!month || !cursor.Take('-')) return std::nullopt;
  const std::optional<int64_t> day = cursor.TakeNumber(1, 2);
  return day ? MakeDate(*year, *month, *day) : std::nullopt;
}

// Only a TIMESTAMP keeps the fraction of a leap second.
std::optional<Time> TakeTime(TextCursor& cursor, bool keeps_leap_fraction = false) {
  if (Time time; ReadUsualTime(cursor.rest(), time)) {
    cursor.Skip(sizeof "HH:MM:SS" - 1);
    const std::optional<int64_t> micros = cursor.TakeFraction();
    return micros ? std::optional(Time{time.micros + *micros}) : std::nullopt;
  }
  const std::optional<int64_t> hour = cursor.TakeNumber(1, 2);
  if (!hour || !cursor.Take(':')) return std::nullopt;
  const std::optional<int64_t> minute = cursor.TakeNumber(1, 2);
  if (!minute || !cursor.Take(':')) return std::nullopt;
  const std::optional<int64_t> second = cursor.TakeNumber(1, 2);
  const std::optional<int64_t> micros = cursor.TakeFraction();
  std::optional<Time> time =
      second && micros ? MakeTime(*hour, *minute, *second, *micros) : std::nullopt;
  if (time && *second == 60 && keeps_leap_fraction) time->micros += *micros;
  return time;
}

std::optional<Datetime> TakeDatetime(TextCursor& cursor, bool keeps_leap_fraction = false) {
  const std::optional<Date> date = TakeDate(cursor);
  if (!date) return std::nullopt;
  const std::string_view rest = cursor.rest();
  if (rest.size() < 2 || (rest[0] != ' ' && AsciiUpper(rest[0]) != 'T') || !IsDigit(rest[1])) {
    return Combine(*date);
  }
  cursor.Skip(1);
  const std::optional<Time> time = TakeTime(cursor, keeps_leap_fraction);
  if (!time) return std::nullopt;
  return Combine(*date, *time);
}

std::optional<int64_t> ParseBound(std::string_view text, TypeKind element, const TimeZone& zone,
                                  int64_t unbounded) {
  if (EqualsIgnoreCase(text, "UNBOUNDED") || EqualsIgnoreCase(text, "NULL")) return unbounded;
  if (element == TypeKind::kDate) {
    if (const std::optional<Date> date = ParseDate(text)) return date->days;
  } else if (element == TypeKind::kDatetime) {
    if (const std::optional<Datetime> civil = ParseDatetime(text)) return civil->micros;
  } else if (const std::optional<Timestamp> moment = ParseTimestamp(text, zone)) {
    return moment->micros;
  }
  return std::nullopt;
}

void AppendBound(std::string& out, int64_t bound, TypeKind element, const TimeZone& zone) {
  if (bound == Range::kUnboundedStart || bound == Range::kUnboundedEnd) {
    out += "UNBOUNDED";
  } else if (element == TypeKind::kDate) {
    AppendText(out, Date{bound});
  } else if (element == TypeKind::kDatetime) {
    AppendText(out, Datetime{bound});
  } else {
    AppendText(out, Timestamp{bound}, zone);
  }
}

}  // namespace

[[gnu::flatten]] std::optional<Date> ParseDate(std::string_view text) {
  TextCursor cursor(text);
  const std::optional<Date> date = TakeDate(cursor);
  return cursor.done() ? date : std::nullopt;
}

std::optional<Time> ParseTime(std::string_view text) {
  TextCursor cursor(text);
  const std::optional<Time> time = TakeTime(cursor);
  if (!time || !cursor.done()) return std::nullopt;
  return Time{time->micros % kMicrosPerDay};
}

[[gnu::flatten]] std::optional<Datetime> ParseDatetime(std::string_view text) {
  TextCursor cursor(text);
  const std::optional<Datetime> civil = TakeDatetime(cursor);
  return civil && cursor.done() && IsValid(*civil) ? civil : std::nullopt;
}

std::optional<Timestamp> ParseTimestamp(std::string_view text, const TimeZone& zone) {
  TextCursor cursor(text);
  const std::optional<Datetime> civil = TakeDatetime(cursor, true);
  if (!civil) return std::nullopt;
  std::optional<TimeZone> written = zone;
  if (EqualsIgnoreCase(cursor.rest(), "Z")) {
    written = TimeZone();
  } else if (cursor.Take(' ') || cursor.rest().starts_with('+') || cursor.rest().starts_with('-')) {
    written = TimeZone::Parse(cursor.rest());
  } else if (!cursor.done()) {
    return std::nullopt;
  }
  if (!written) return std::nullopt;
  const Timestamp moment = written->FromCivil(*civil);
  if (!IsValid(moment)) return std::nullopt;
  return moment;
}

std::optional<Range> ParseRange(std::string_view text, TypeKind element, const TimeZone& zone) {
  const size_t comma = text.find(", ");
  if (!text.starts_with('[') || !text.ends_with(')') || comma == text.npos) return std::nullopt;
  const std::optional<int64_t> start =
      ParseBound(text.substr(1, comma - 1), element, zone, Range::kUnboundedStart);
  const std::optional<int64_t> end = ParseBound(text.substr(comma + 2, text.size() - comma - 3),
                                                element, zone, Range::kUnboundedEnd);
  if (!start || !end) return std::nullopt;
  return Range{*start, *end};
}

void AppendPadded(std::string& out, int64_t number, int width) {
  if (width == 2 && number < 100) {
    out += static_cast<char>('0' + number / 10);
    out += static_cast<char>('0' + number % 10);
    return;
  }
  std::array<char, 20> digits;
  char* first = digits.end();
  do {
    *--first = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (--width > 0 || number > 0);
  out.append(first, digits.end() - first);
}

void AppendFraction(std::string& out, int64_t micros) {
  if (micros == 0) return;
  out += '.';
  if (micros % 1000 == 0) {
    AppendPadded(out, micros / 1000, 3);
  } else {
    AppendPadded(out, micros, 6);
  }
}

[[gnu::flatten]] char* WriteUsual(char* out, Date x) {
  WriteDate(out, x);
  return out + sizeof "YYYY-MM-DD" - 1;
}

[[gnu::flatten]] char* WriteUsual(char* out, Timestamp x) {
  if (x.micros % kMicrosPerSecond != 0) return nullptr;
  out = WriteUsual(out, DateOf(Datetime{x.micros}));
  constexpr std::string_view kLayout = " HH:MM:SS+00";
  kLayout.copy(out, kLayout.size());
  WriteClock(out + 1, TimeOf(Datetime{x.micros}));
  return out + kLayout.size();
}

[[gnu::flatten]] void AppendText(std::string& out, Date x) { AppendDate(out, x); }

void AppendText(std::string& out, Time x) {
  WriteClock(AppendLayout(out, "HH:MM:SS"), x);
  AppendFraction(out, x.micros % kMicrosPerSecond);
}

[[gnu::flatten]] void AppendText(std::string& out, Datetime x, char separator) {
  AppendDate(out, DateOf(x));
  char* const clock = AppendLayout(out, "THH:MM:SS");
  clock[0] = separator;
  WriteClock(clock + 1, TimeOf(x));
  AppendFraction(out, TimeOf(x).micros % kMicrosPerSecond);
}

void AppendText(std::string& out, Timestamp x, const TimeZone& zone) {
  // Local mean times have seconds in their offsets, which this notation cannot show.
  const int64_t minutes = zone.OffsetAt(x) / 60;
  AppendText(out, Datetime{x.micros + minutes * kMicrosPerMinute});
  if (minutes == 0) return void(out += "+00");
  out += minutes < 0 ? '-' : '+';
  AppendPadded(out, std::abs(minutes) / 60, 2);
  if (minutes % 60 != 0) {
    out += ':';
    AppendPadded(out, std::abs(minutes) % 60, 2);
  }
}

void AppendText(std::string& out, Range x, TypeKind element, const TimeZone& zone) {
  out += '[';
  AppendBound(out, x.start, element, zone);
  out += ", ";
  AppendBound(out, x.end, element, zone);
  out += ')';
}

}  // namespace bqemu
