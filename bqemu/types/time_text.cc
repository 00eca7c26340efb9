#include "bqemu/types/time_text.h"

#include <array>
#include <bit>
#include <cstdlib>

#include "bqemu/types/calendar.h"
#include "bqemu/types/text_cursor.h"

namespace bqemu {
namespace {

std::optional<Date> TakeDate(TextCursor& cursor) {
  const std::optional<int64_t> year = cursor.TakeNumber(4, 4);
  if (!year || !cursor.Take('-')) return std::nullopt;
  const std::optional<int64_t> month = cursor.TakeNumber(1, 2);
  if (!month || !cursor.Take('-')) return std::nullopt;
  const std::optional<int64_t> day = cursor.TakeNumber(1, 2);
  return day ? MakeDate(*year, *month, *day) : std::nullopt;
}

// Only a TIMESTAMP keeps the fraction of a leap second.
std::optional<Time> TakeTime(TextCursor& cursor, bool keeps_leap_fraction = false) {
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

// Three numbers of two digits, made in one word.
void AppendPairs(std::string& out, uint64_t a, uint64_t b, uint64_t c, char separator) {
  static_assert(std::endian::native == std::endian::little);
  const uint64_t pairs = a | b << 24 | c << 48;
  const uint64_t tens = (pairs * 103 >> 10) & 0x000F'0000'0F00'000F;
  const uint64_t word = (tens | (pairs - 10 * tens) << 8) + 0x3030'0030'3000'3030 +
                        static_cast<uint64_t>(separator) * 0x0100'0001'0000;
  out.append(std::bit_cast<std::array<char, 8>>(word).data(), 8);
}

}  // namespace

std::optional<Date> ParseDate(std::string_view text) {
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

std::optional<Datetime> ParseDatetime(std::string_view text) {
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

void AppendText(std::string& out, Date x) {
  const YearMonthDay civil = Split(x);
  AppendPadded(out, civil.year / 100, 2);
  AppendPairs(out, civil.year % 100, civil.month, civil.day, '-');
}

void AppendText(std::string& out, Time x) {
  const auto seconds = static_cast<uint32_t>(x.micros / kMicrosPerSecond);
  AppendPairs(out, seconds / 3600, seconds / 60 % 60, seconds % 60, ':');
  AppendFraction(out, x.micros % kMicrosPerSecond);
}

void AppendText(std::string& out, Datetime x, char separator) {
  AppendText(out, DateOf(x));
  out += separator;
  AppendText(out, TimeOf(x));
}

void AppendText(std::string& out, Timestamp x, const TimeZone& zone) {
  // Local mean times have seconds in their offsets, which this notation cannot show.
  const int64_t minutes = zone.OffsetAt(x) / 60;
  AppendText(out, Datetime{x.micros + minutes * kMicrosPerMinute});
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
