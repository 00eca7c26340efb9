#include "bqemu/types/time_zone.h"

#include <algorithm>
#include <vector>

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
  // Each thread remembers the offsets of spans of 38 hours, too short for clocks to change and
  // change back in.
  constexpr int kSpanBits = 37;
  constexpr size_t kRemembered = 4096;
  struct Span {
    absl::TimeZone zone;
    int32_t number = INT32_MIN;
    int32_t offset = 0;
  };
  thread_local std::vector<Span> spans(kRemembered);
  const int64_t number = moment.micros >> kSpanBits;
  Span& span = spans[static_cast<size_t>(number) % kRemembered];
  if (span.number == number && span.zone == *named_) return span.offset;
  const auto offset_at = [&](int64_t micros) {
    return named_->At(absl::FromUnixSeconds(FloorDiv(micros, kMicrosPerSecond))).offset;
  };
  const int offset = offset_at(number << kSpanBits);
  if (offset != offset_at((number + 1) << kSpanBits)) return offset_at(moment.micros);
  span = {*named_, static_cast<int32_t>(number), offset};
  return offset;
}

Timestamp TimeZone::FromCivil(Datetime civil) const {
  if (!named_) return {civil.micros - fixed_offset_ * kMicrosPerSecond};
  const absl::CivilSecond second = absl::CivilSecond() + FloorDiv(civil.micros, kMicrosPerSecond);
  return {absl::ToUnixMicros(named_->At(second).pre) + FloorMod(civil.micros, kMicrosPerSecond)};
}

}  // namespace bqemu
