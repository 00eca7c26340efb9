#include "bqemu/types/calendar.h"

#include <algorithm>
#include <chrono>

namespace bqemu {

namespace chrono = std::chrono;

YearMonthDay Split(Date date) {
  const chrono::year_month_day civil{chrono::sys_days(chrono::days(date.days))};
  return {static_cast<int>(civil.year()), static_cast<int>(static_cast<unsigned>(civil.month())),
          static_cast<int>(static_cast<unsigned>(civil.day()))};
}

Date ToDate(YearMonthDay civil) {
  const chrono::sys_days first = chrono::year(civil.year) / civil.month / 1;
  return {first.time_since_epoch().count() + civil.day - 1};
}

int DaysInMonth(int year, int month) {
  return static_cast<int>(static_cast<unsigned>((chrono::year(year) / month / chrono::last).day()));
}

std::optional<Date> MakeDate(int64_t year, int64_t month, int64_t day) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1) return std::nullopt;
  const YearMonthDay civil{static_cast<int>(year), static_cast<int>(month), static_cast<int>(day)};
  if (day > DaysInMonth(civil.year, civil.month)) return std::nullopt;
  return ToDate(civil);
}

std::optional<Time> MakeTime(int64_t hour, int64_t minute, int64_t second, int64_t micros) {
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60) {
    return std::nullopt;
  }
  return Time{hour * kMicrosPerHour + minute * kMicrosPerMinute + second * kMicrosPerSecond +
              (second == 60 ? 0 : micros)};
}

std::optional<Date> AddMonths(Date date, int64_t months) {
  constexpr int64_t kAllMonths = int64_t{10'000} * 12;
  if (months < -kAllMonths || months > kAllMonths) return std::nullopt;
  const YearMonthDay from = Split(date);
  const int64_t index = int64_t{from.year} * 12 + from.month - 1 + months;
  const auto year = static_cast<int>(FloorDiv(index, 12));
  const auto month = static_cast<int>(FloorMod(index, 12)) + 1;
  return MakeDate(year, month, std::min(from.day, DaysInMonth(year, month)));
}

}  // namespace bqemu
