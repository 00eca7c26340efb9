#include "bqemu/formats/respelling.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include "bqemu/functions/time/pattern.h"
#include "bqemu/types/text_cursor.h"

namespace bqemu {
namespace {

template <typename Test>
std::string_view TakeWhile(TextCursor& cursor, Test test) {
  const std::string_view rest = cursor.rest();
  const std::string_view taken(rest.begin(), std::ranges::find_if_not(rest, test));
  cursor.Skip(taken.size());
  return taken;
}

bool TakeAny(TextCursor& cursor, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    const bool found = EqualsIgnoreCase(cursor.rest().substr(0, word.size()), word);
    if (found) cursor.Skip(word.size());
    return found;
  });
}

bool TakeNoBreakSpace(TextCursor& cursor) { return TakeAny(cursor, {"\u00A0", "\u202F"}); }

void SkipPunctuation(TextCursor& cursor) {
  TakeWhile(cursor, [](char c) { return std::string_view(" ,./-").contains(c); });
}

// Three letters or more of one of `names`, which count from 1.
std::optional<int64_t> TakeName(TextCursor& cursor, std::span<const std::string_view> names) {
  TextCursor after = cursor;
  const std::string_view word = TakeWhile(after, absl::ascii_isalpha);
  const auto found = std::ranges::find_if(
      names, [&](auto name) { return EqualsIgnoreCase(name.substr(0, word.size()), word); });
  if (word.size() < 3 || found == names.end()) return std::nullopt;
  cursor = after;
  return found - names.begin() + 1;
}

struct DatePiece {
  int64_t number = 0;
  size_t digits = 0;  // None for a month's name.
};

std::optional<DatePiece> TakePiece(TextCursor& cursor) {
  if (const std::optional<int64_t> month = TakeName(cursor, kMonthNames)) return DatePiece{*month};
  const size_t before = cursor.rest().size();
  const std::optional<int64_t> number = cursor.TakeNumber(1, 9);
  if (!number) return std::nullopt;
  const DatePiece piece{*number, before - cursor.rest().size()};
  TakeAny(cursor, {"st", "nd", "rd", "th"});
  return piece;
}

bool CopyDate(TextCursor& cursor, DateHabits habits, std::string& out) {
  if (!habits.only_year_first && TakeName(cursor, kWeekdayNames)) SkipPunctuation(cursor);
  std::array<DatePiece, 3> pieces;
  for (DatePiece& piece : pieces) {
    if (&piece != pieces.data()) SkipPunctuation(cursor);
    const std::optional<DatePiece> taken = TakePiece(cursor);
    if (!taken) return false;
    piece = *taken;
  }
  auto& [year, month, day] = pieces;
  if (year.digits != 4) {
    if (habits.only_year_first) return false;
    std::ranges::rotate(pieces, &day);
    if (day.digits == 0 || (month.digits > 0 && habits.day_first)) std::swap(month, day);
  }
  absl::StrAppendFormat(&out, "%04d-%02d-%02d", year.number, month.number, day.number);
  return year.digits == 4 && month.digits <= 2 && day.digits > 0 && day.digits <= 2;
}

bool CopyTime(TextCursor& cursor, std::string& out) {
  std::optional<int64_t> hour = cursor.TakeNumber(1, 2);
  const std::optional<int64_t> minute = cursor.Take(':') ? cursor.TakeNumber(2, 2) : std::nullopt;
  const std::optional<int64_t> second = cursor.Take(':') ? cursor.TakeNumber(2, 2) : 0;
  if (!hour || !minute || !second) return false;
  std::string_view fraction = TakeAny(cursor, {".", ","}) ? TakeWhile(cursor, IsDigit) : "";
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  TextCursor after = cursor;
  if (!after.Take(' ')) TakeNoBreakSpace(after);
  const bool is_pm = TakeAny(after, {"pm", "p.m."});
  if (is_pm || TakeAny(after, {"am", "a.m."})) {
    if (*hour < 1 || *hour > 12) return false;
    hour = *hour % 12 + (is_pm ? 12 : 0);
    cursor = after;
  }
  absl::StrAppendFormat(&out, "%02d:%02d:%02d%s%s", *hour, *minute, *second,
                        fraction.empty() ? "" : ".", fraction);
  return true;
}

}  // namespace

std::optional<std::string_view> RespellNumber(std::string_view text, NumberHabits habits,
                                              std::string& out) {
  if (std::ranges::all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '-'; }))
    return text;
  TextCursor cursor(text);
  out = TakeAny(cursor, {"-", "\u2212"}) ? "-" : cursor.Take('+') ? "+" : "";
  const std::string_view first = TakeWhile(cursor, IsDigit);
  out += first;
  bool has_dots = false;
  for (bool dot = false;
       (habits.decimal_mark == '.' ? cursor.Take(',') : (dot = cursor.Take('.'))) ||
       TakeNoBreakSpace(cursor) ||
       (habits.groups_by_space && TakeAny(cursor, {" ", "'", "\u2019"}));) {
    const std::string_view group = TakeWhile(cursor, IsDigit);
    if (first.empty() || first.size() > 3 || first[0] == '0' || group.size() != 3)
      return std::nullopt;
    has_dots |= dot;
    out += group;
  }
  if (cursor.Take(habits.decimal_mark)) {
    (out += '.') += TakeWhile(cursor, IsDigit);
  } else if (has_dots && !habits.groups_by_dot) {
    return std::nullopt;
  }
  if (!cursor.done() && AsciiLower(cursor.rest()[0]) != 'e') return std::nullopt;
  return out += cursor.rest();
}

std::optional<std::string_view> RespellDatetime(std::string_view text, DateHabits habits,
                                                std::string& out) {
  out.clear();
  TextCursor cursor(text);
  if (!CopyDate(cursor, habits, out)) return std::nullopt;
  if (cursor.done()) return out;
  out += ' ';
  if (!TakeAny(cursor, {"T", ", ", " at ", " "}) || !CopyTime(cursor, out)) return std::nullopt;
  return out += cursor.rest();
}

std::optional<std::string_view> RespellTime(std::string_view text, std::string& out) {
  out.clear();
  TextCursor cursor(text);
  if (!CopyTime(cursor, out) || !cursor.done()) return std::nullopt;
  return out;
}

}  // namespace bqemu
