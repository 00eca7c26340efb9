#include "bqemu/functions/time/pattern_writer.h"

#include <algorithm>
#include <cstdlib>

#include "bqemu/base/text.h"
#include "bqemu/functions/time/periods.h"
#include "bqemu/types/usual_text.h"

// Each Write function returns the end of what it wrote.

namespace bqemu {
namespace {

using enum TimeField;
using Letters = PatternElement::Letters;

// No field is longer, beyond its width.
constexpr size_t kMostFieldBytes = 13;

constexpr auto kDigitPairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (int i = 0; i < 100; ++i)
    pairs[i] = {static_cast<char>('0' + i / 10), static_cast<char>('0' + i % 10)};
  return pairs;
}();

struct Moment {
  Date date;
  uint32_t year, month, day, second_of_day, micros;
  int64_t offset_minutes;
};

char* WritePair(char* out, uint64_t number) {
  return std::copy_n(kDigitPairs[number].data(), 2, out);
}

char* WritePadded(char* out, int64_t number, int width, char pad) {
  std::array<char, kUsualTextBytes> digits;
  char* end = WriteUsual(digits.data(), number);
  if (pad != '\0') out = std::fill_n(out, width - (end - digits.begin()), pad);
  return std::copy(digits.begin(), end, out);
}

[[gnu::always_inline]] inline char* WriteNumber(char* out, uint32_t number,
                                                const PatternElement& element) {
  if (element.width == 2 && element.pad == '0' && number < 100) return WritePair(out, number);
  if (number < 1000 || number > 9999 || element.width > 4)
    return WritePadded(out, number, element.width, element.pad);
  return WritePair(WritePair(out, number / 100), number % 100);
}

char* WriteName(char* out, std::string_view name, const PatternElement& element) {
  if (element.width == 3) name = name.substr(0, 3);
  for (const char c : name) {
    *out++ = element.letters == Letters::kUpper   ? AsciiUpper(c)
             : element.letters == Letters::kLower ? AsciiLower(c)
                                                  : c;
  }
  return std::fill_n(out, element.width - std::ssize(name), ' ');
}

char* WriteFraction(char* out, uint32_t micros, int width) {
  char* end =
      WritePair(WritePair(WritePair(out, micros / 10'000), micros / 100 % 100), micros % 100);
  std::fill_n(end, width - 6, '0');
  if (width != 0) return out + width;
  while (end != out && end[-1] == '0') --end;
  return end;
}

char* WriteOffset(char* out, int64_t offset_minutes, const PatternElement& element) {
  const int64_t hours = std::abs(offset_minutes) / 60;
  const int64_t minutes = std::abs(offset_minutes) % 60;
  if (element.field == kOffsetMinutes) return WritePair(out, minutes);
  if (element.field == kZoneName) {
    out = std::copy_n("UTC", 3, out);
    if (offset_minutes == 0) return out;
  }
  *out++ = offset_minutes < 0 ? '-' : '+';
  if (element.field == kZoneName && minutes == 0) return WritePadded(out, hours, 1, '0');
  out = WritePair(out, hours);
  if (element.field == kOffsetHours) return out;
  if (element.punctuated) *out++ = ':';
  return WritePair(out, minutes);
}

int64_t RarerNumber(const Moment& x, const PatternElement& element) {
  switch (element.field) {
    case kCentury:
      return x.year / 100;
    case kYearEnding:
    case kNearYear:
      return x.year % kPowersOfTen[element.width];
    case kThousandsOfYears:
      return x.year / 1000;
    case kQuarter:
      return PartOf(x.date, DatePart::kQuarter);
    case kDayOfYear:
      return PartOf(x.date, DatePart::kDayOfYear);
    case kSundayWeek:
      return PartOf(x.date, DatePart::kWeek);
    case kMondayWeek:
      return PartOf(x.date, DatePart::kWeekMonday);
    case kIsoYear:
      return IsoYearOf(x.date);
    case kIsoYearEnding:
      return IsoYearOf(x.date) % 100;
    case kIsoWeek:
      return PartOf(x.date, DatePart::kIsoWeek);
    case kIsoDayOfYear:
      return x.date.days - StartOf(x.date, DatePart::kIsoYear).days + 1;
    case kWeekday:
      return DaysSince(kSunday, x.date);
    case kWeekdayFromOne:
      return DaysSince(kSunday, x.date) + 1;
    case kIsoWeekday:
      return DaysSince(kMonday, x.date) + 1;
    case kHourOfHalfDay:
      return (x.second_of_day / 3600 + 11) % 12 + 1;
    default:
      return x.second_of_day;
  }
}

[[gnu::noinline]] char* WriteRarerField(char* out, const Moment& x, const PatternElement& element) {
  if (GroupOf(element.field) == kZoneFields) return WriteOffset(out, x.offset_minutes, element);
  switch (element.field) {
    case kMonthName:
      return WriteName(out, kMonthNames[x.month - 1], element);
    case kWeekdayName:
      return WriteName(out, kWeekdayNames[DaysSince(kSunday, x.date)], element);
    case kMeridiem:
      if (x.second_of_day < 12 * 3600)
        return WriteName(out, element.punctuated ? "A.M." : "AM", element);
      return WriteName(out, element.punctuated ? "P.M." : "PM", element);
    case kPointFraction:
      if (element.width == 0 && x.micros == 0) return out;
      *out++ = '.';
      [[fallthrough]];
    case kFraction:
      return WriteFraction(out, x.micros, element.width);
    case kUnixSeconds:
      return WritePadded(out, x.date.days * 86'400 + x.second_of_day - x.offset_minutes * 60, 1,
                         '0');
    default:
      return WriteNumber(out, static_cast<uint32_t>(RarerNumber(x, element)), element);
  }
}

char* WriteField(char* out, const Moment& x, const PatternElement& element) {
  switch (element.field) {
    case kYear:
      return WriteNumber(out, x.year, element);
    case kMonth:
      return WriteNumber(out, x.month, element);
    case kDay:
      return WriteNumber(out, x.day, element);
    case kHour:
      return WriteNumber(out, x.second_of_day / 3600, element);
    case kMinute:
      return WriteNumber(out, x.second_of_day / 60 % 60, element);
    case kSecond:
      return WriteNumber(out, x.second_of_day % 60, element);
    default:
      return WriteRarerField(out, x, element);
  }
}

// Most are one character or none, for which a call to copy them would cost the most.
char* WriteLiteral(char* out, const std::string& text) {
  if (text.size() > 1) return std::ranges::copy(text, out).out;
  *out = *text.c_str();
  return out + text.size();
}

}  // namespace

PatternWriter::PatternWriter(const Pattern& pattern) : most_bytes_(1) {
  for (const PatternElement& element : pattern) {
    if (GroupOf(element.field) == 0) {
      (fields_.empty() ? prefix_ : fields_.back().text) += element.text;
      most_bytes_ += element.text.size();
    } else {
      fields_.emplace_back(element).text.clear();
      most_bytes_ += element.width + kMostFieldBytes;
    }
  }
}

std::string_view PatternWriter::Write(std::string& buffer, Datetime civil,
                                      int64_t offset_minutes) const {
  const Date date = DayHolding(civil);
  const auto time = static_cast<uint64_t>(civil.micros - Combine(date).micros);
  const CalendarDay day = CalendarDayOf(date);
  const Moment moment{date,
                      static_cast<uint32_t>(day.year),
                      day.month,
                      day.day,
                      static_cast<uint32_t>(time / kMicrosPerSecond),
                      static_cast<uint32_t>(time % kMicrosPerSecond),
                      offset_minutes};
  buffer.resize(most_bytes_);
  char* out = WriteLiteral(buffer.data(), prefix_);
  for (const PatternElement& element : fields_)
    out = WriteLiteral(WriteField(out, moment, element), element.text);
  return {buffer.data(), out};
}

}  // namespace bqemu
