#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <limits>
#include <string_view>

// The C++ type of each scalar SQL type, beside bool, int64_t and double. Their arithmetic and
// their text forms are in the header of each.

namespace bqemu {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

struct Numeric {
  Int128 scaled = 0;  // The number times 10^9.
  friend constexpr auto operator<=>(Numeric, Numeric) = default;
};

struct BigNumeric {
  std::array<uint64_t, 4> words{};  // The number times 10^38: two's complement, low word first.

  friend constexpr bool operator==(const BigNumeric&, const BigNumeric&) = default;
  friend constexpr std::strong_ordering operator<=>(const BigNumeric& a, const BigNumeric& b) {
    if (a.words[3] != b.words[3]) {
      return static_cast<int64_t>(a.words[3]) <=> static_cast<int64_t>(b.words[3]);
    }
    const int last = a.words[2] != b.words[2] ? 2 : a.words[1] != b.words[1] ? 1 : 0;
    return a.words[last] <=> b.words[last];
  }
};

struct Date {
  int64_t days = 0;  // Since 1970-01-01.
  friend constexpr auto operator<=>(Date, Date) = default;
};

struct Time {
  int64_t micros = 0;  // Since midnight.
  friend constexpr auto operator<=>(Time, Time) = default;
};

struct Datetime {
  int64_t micros = 0;  // Since 1970-01-01T00:00:00, in no time zone.
  friend constexpr auto operator<=>(Datetime, Datetime) = default;
};

struct Timestamp {
  int64_t micros = 0;  // Since 1970-01-01 00:00:00 UTC.
  friend constexpr auto operator<=>(Timestamp, Timestamp) = default;
};

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;

struct Interval {
  int32_t months = 0;
  int32_t days = 0;
  int64_t micros = 0;

  // Intervals compare by this: a month counts as 30 days and a day as 24 hours.
  constexpr Int128 TotalMicros() const {
    return Int128{int64_t{months} * 30 + days} * kMicrosPerDay + micros;
  }
  friend constexpr bool operator==(Interval a, Interval b) {
    return a.TotalMicros() == b.TotalMicros();
  }
  friend constexpr auto operator<=>(Interval a, Interval b) {
    return a.TotalMicros() <=> b.TotalMicros();
  }
};

// [start, end), in the days or microseconds of its element type.
struct Range {
  static constexpr int64_t kUnboundedStart = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kUnboundedEnd = std::numeric_limits<int64_t>::max();

  int64_t start = kUnboundedStart;
  int64_t end = kUnboundedEnd;
  friend constexpr auto operator<=>(Range, Range) = default;
};

// Views of text that a column or a Value owns.
struct String : std::string_view {  // Always well-formed UTF-8.
  String() = default;
  explicit String(std::string_view text) : std::string_view(text) {}
};

struct Bytes : std::string_view {
  Bytes() = default;
  explicit Bytes(std::string_view bytes) : std::string_view(bytes) {}
};

struct Json : std::string_view {  // Always canonical: no spaces, and keys sorted and unique.
  Json() = default;
  explicit Json(std::string_view text) : std::string_view(text) {}
};

}  // namespace bqemu
