#include "bqemu/types/time_zone.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "bqemu/base/text.h"
#include "bqemu/types/calendar.h"
#include "bqemu/types/text_cursor.h"

namespace bqemu {
namespace {

std::optional<TimeZone> ParseOffset(std::string_view text) {
  TextCursor cursor(text);
  const bool west = cursor.Take('-');
  if (!west && !cursor.Take('+')) return std::nullopt;
  const std::optional<int64_t> hours = cursor.TakeNumber(1, 2);
  std::optional<int64_t> minutes = 0;
  if (cursor.Take(':')) {
    minutes = cursor.TakeNumber(1, 2);
  } else if (!cursor.done()) {
    minutes = cursor.TakeNumber(2, 2);
  }
  if (!hours || !minutes || !cursor.done() || *hours > 14 || *minutes > 59) return std::nullopt;
  return TimeZone((west ? -60 : 60) * (*hours * 60 + *minutes));
}

// Abseil would also open a file path, or the machine's own zone.
bool IsZoneName(std::string_view text) {
  return !text.empty() && absl::ascii_isupper(text[0]) && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || c == '/' || c == '_' || c == '-' || c == '+';
  });
}

}  // namespace

std::optional<TimeZone> TimeZone::Parse(std::string_view text) {
  if (EqualsIgnoreCase(text.substr(0, 3), "UTC")) {
    return text.size() == 3 ? TimeZone() : ParseOffset(text.substr(3));
  }
  if (!IsZoneName(text)) return ParseOffset(text);
  TimeZone zone;
  if (!absl::LoadTimeZone(ToAbsl(text), &zone.named_.emplace())) return std::nullopt;
  return zone;
}

int64_t TimeZone::NamedOffsetAt(Timestamp moment) const {
  return named_->At(absl::FromUnixSeconds(FloorDiv(moment.micros, kMicrosPerSecond))).offset;
}

Timestamp TimeZone::FromCivil(Datetime civil) const {
  if (!named_) return {civil.micros - fixed_offset_ * kMicrosPerSecond};
  const absl::CivilSecond second = absl::CivilSecond() + FloorDiv(civil.micros, kMicrosPerSecond);
  return {absl::ToUnixMicros(named_->At(second).pre) + FloorMod(civil.micros, kMicrosPerSecond)};
}

}  // namespace bqemu
