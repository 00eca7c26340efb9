#pragma once

#include <optional>
#include <string>
#include <string_view>

// Turns numbers, dates and times as people and spreadsheets write them into what CAST reads. The
// result is `text` itself or is in `out`, and is empty if the text is not of that kind.

namespace bqemu {

struct NumberHabits {
  char decimal_mark = '.';      // The other of . and , separates thousands.
  bool groups_by_dot = true;    // Even with no decimal comma to show that: 1.234.567.
  bool groups_by_space = true;  // As a telephone number does too.
};

std::optional<std::string_view> RespellNumber(std::string_view text, NumberHabits habits,
                                              std::string& out);

struct DateHabits {
  bool day_first = false;        // In 03/04/2024.
  bool only_year_first = false;  // Neither that, nor a month's name.
};

// A date with a year of four digits, and perhaps a time and a zone.
std::optional<std::string_view> RespellDatetime(std::string_view text, DateHabits habits,
                                                std::string& out);

// With or without seconds, and perhaps with AM or PM.
std::optional<std::string_view> RespellTime(std::string_view text, std::string& out);

}  // namespace bqemu
