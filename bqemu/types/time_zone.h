#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <absl/time/time.h>

#include "bqemu/types/scalars.h"

namespace bqemu {

// A named zone or a fixed offset. Cheap to copy; the default is UTC.
class TimeZone {
 public:
  TimeZone() = default;
  explicit TimeZone(int64_t offset_seconds) : fixed_offset_(offset_seconds) {}

  // Reads a tz database name, or an offset such as "+5:30", "-0800" or "UTC+3".
  static std::optional<TimeZone> Parse(std::string_view text);

  bool is_fixed() const { return !named_; }

  // Seconds east of UTC.
  int64_t OffsetAt(Timestamp moment) const {
    return named_ ? NamedOffsetAt(moment) : fixed_offset_;
  }

  Datetime ToCivil(Timestamp moment) const {
    return {moment.micros + OffsetAt(moment) * kMicrosPerSecond};
  }

  // A time that the clocks skip or repeat is read with the offset from before the change.
  Timestamp FromCivil(Datetime civil) const;

 private:
  int64_t NamedOffsetAt(Timestamp moment) const;

  std::optional<absl::TimeZone> named_;
  int64_t fixed_offset_ = 0;
};

}  // namespace bqemu
