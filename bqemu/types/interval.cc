#include "bqemu/types/interval.h"

#include <array>
#include <cstdlib>
#include <utility>

#include <absl/strings/str_format.h>

#include "bqemu/types/text_cursor.h"
#include "bqemu/types/time_text.h"

namespace bqemu {
namespace {

using enum DatePart;

// The parts of an interval's text, each with the separator before it.
constexpr auto kWrittenParts = std::to_array<std::pair<DatePart, char>>(
    {{kYear, ' '}, {kMonth, '-'}, {kDay, ' '}, {kHour, ' '}, {kMinute, ':'}, {kSecond, ':'}});

struct IntervalSum {
  Int128 months = 0;
  Int128 days = 0;
  Int128 micros = 0;

  void Add(Int128 count, DatePart part) {
    switch (part) {
      case kYear:
        months += count * 12;
        break;
      case kQuarter:
        months += count * 3;
        break;
      case kMonth:
        months += count;
        break;
      case kWeek:
        days += count * 7;
        break;
      case kDay:
        days += count;
        break;
      case kHour:
        micros += count * kMicrosPerHour;
        break;
      case kMinute:
        micros += count * kMicrosPerMinute;
        break;
      case kSecond:
        micros += count * kMicrosPerSecond;
        break;
      case kMillisecond:
        micros += count * 1000;
        break;
      default:
        micros += count;
        break;
    }
  }

  // Reads a number of `part`, which may have a fraction if it counts seconds.
  bool Read(TextCursor& cursor, DatePart part, int sign) {
    const std::optional<int64_t> count = cursor.TakeNumber(1, 18);
    const std::optional<int64_t> fraction = part == kSecond ? cursor.TakeFraction() : 0;
    if (!count || !fraction) return false;
    Add(Int128{*count} * sign, part);
    micros += Int128{*fraction} * sign;
    return true;
  }

  std::optional<Interval> Finish() const { return MakeInterval(months, days, micros); }
};

int TakeSign(TextCursor& cursor) {
  if (cursor.Take('-')) return -1;
  cursor.Take('+');
  return 1;
}

std::optional<Interval> ParseIso8601(TextCursor cursor) {
  IntervalSum sum;
  bool in_time = false;
  if (cursor.done()) return std::nullopt;
  while (!cursor.done()) {
    if (!in_time && cursor.Take('T')) {
      in_time = true;
      continue;
    }
    const int sign = TakeSign(cursor);
    const size_t unit_at = cursor.rest().find_first_not_of("0123456789.");
    if (unit_at == std::string_view::npos) return std::nullopt;
    const char unit = cursor.rest()[unit_at];
    const size_t index = std::string_view(in_time ? "HMS" : "YMWD").find(unit);
    if (index == std::string_view::npos) return std::nullopt;
    const DatePart part = in_time ? std::array{kHour, kMinute, kSecond}[index]
                                  : std::array{kYear, kMonth, kWeek, kDay}[index];
    if (!sum.Read(cursor, part, sign) || !cursor.Take(unit)) return std::nullopt;
  }
  return sum.Finish();
}

}  // namespace

std::optional<Interval> MakeInterval(Int128 months, Int128 days, Int128 micros) {
  constexpr Int128 kMaxMonths = 120'000;
  constexpr Int128 kMaxDays = 3'660'000;
  const auto within = [](Int128 x, Int128 limit) { return x >= -limit && x <= limit; };
  if (!within(months, kMaxMonths) || !within(days, kMaxDays) ||
      !within(micros, kMaxDays * kMicrosPerDay)) {
    return std::nullopt;
  }
  return Interval{static_cast<int32_t>(months), static_cast<int32_t>(days),
                  static_cast<int64_t>(micros)};
}

std::optional<Interval> MakeInterval(int64_t count, DatePart part) {
  IntervalSum sum;
  sum.Add(count, part);
  return sum.Finish();
}

std::optional<Interval> ParseInterval(std::string_view text, DatePart from, DatePart to) {
  TextCursor cursor(text);
  IntervalSum sum;
  int sign = TakeSign(cursor);
  if (from < to || !sum.Read(cursor, from, sign)) return std::nullopt;
  for (const auto& [part, separator] : kWrittenParts) {
    if (part >= from || part < to) continue;
    if (!cursor.Take(separator)) return std::nullopt;
    if (separator == ' ') sign = TakeSign(cursor);
    if (!sum.Read(cursor, part, sign)) return std::nullopt;
  }
  return cursor.done() ? sum.Finish() : std::nullopt;
}

std::optional<Interval> ParseInterval(std::string_view text) {
  if (text.starts_with('P')) return ParseIso8601(TextCursor(text.substr(1)));
  // A lone number, "H:M" and "M:S" are left out as ambiguous, and so is "D H" with "M D".
  static constexpr auto kShapes = std::to_array<std::pair<DatePart, DatePart>>({{kYear, kSecond},
                                                                                {kYear, kMinute},
                                                                                {kYear, kHour},
                                                                                {kYear, kDay},
                                                                                {kYear, kMonth},
                                                                                {kMonth, kSecond},
                                                                                {kMonth, kMinute},
                                                                                {kMonth, kHour},
                                                                                {kDay, kSecond},
                                                                                {kDay, kMinute},
                                                                                {kHour, kSecond}});
  for (const auto& [from, to] : kShapes) {
    if (const std::optional<Interval> interval = ParseInterval(text, from, to)) return interval;
  }
  return std::nullopt;
}

void AppendIso8601(std::string& out, Interval x) {
  const auto append = [&](int64_t count, char unit) {
    if (count != 0) absl::StrAppendFormat(&out, "%d%c", count, unit);
  };
  out += x.months == 0 && x.days == 0 && x.micros == 0 ? "P0Y" : "P";
  append(x.months / 12, 'Y');
  append(x.months % 12, 'M');
  append(x.days, 'D');
  if (x.micros == 0) return;
  out += 'T';
  append(x.micros / kMicrosPerHour, 'H');
  append(x.micros / kMicrosPerMinute % 60, 'M');
  if (const int64_t micros = std::abs(x.micros % kMicrosPerMinute); micros != 0) {
    absl::StrAppendFormat(&out, "%s%d.%06d", x.micros < 0 ? "-" : "", micros / kMicrosPerSecond,
                          micros % kMicrosPerSecond);
    out.erase(out.find_last_not_of('0') + 1);
    if (out.back() == '.') out.pop_back();
    out += 'S';
  }
}

void AppendText(std::string& out, Interval x) {
  const int months = std::abs(x.months);
  const int64_t micros = std::abs(x.micros);
  absl::StrAppendFormat(&out, "%s%d-%d %d %s%d:%d:%d", x.months < 0 ? "-" : "", months / 12,
                        months % 12, x.days, x.micros < 0 ? "-" : "", micros / kMicrosPerHour,
                        micros / kMicrosPerMinute % 60, micros / kMicrosPerSecond % 60);
  AppendFraction(out, micros % kMicrosPerSecond);
}

}  // namespace bqemu
