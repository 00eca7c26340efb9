#include <algorithm>
#include <string_view>
#include <type_traits>
#include <utility>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/time/families.h"
#include "bqemu/functions/time/pattern_reader.h"
#include "bqemu/functions/time/pattern_writer.h"
#include "bqemu/functions/time/signatures.h"
#include "bqemu/types/calendar.h"

// FORMAT_*, PARSE_* and CAST ... FORMAT.

namespace bqemu {
namespace {

using Notation = PatternReader::Notation;

template <typename T>
constexpr unsigned kFieldsOf = std::is_same_v<T, Date>       ? kDateFields
                               : std::is_same_v<T, Time>     ? kTimeFields
                               : std::is_same_v<T, Datetime> ? kDateFields | kTimeFields
                                                             : kAllFields;

// Which groups of fields a format uses, so that one prepared form serves every type.
class UsedFields {
 public:
  explicit UsedFields(const Pattern& pattern) {
    for (const PatternElement& element : pattern) {
      if ((GroupOf(element.field) & ~groups_) != 0) first_of_each_.push_back(element);
      groups_ |= GroupOf(element.field);
    }
  }

  // Fails the row if T lacks one of them.
  template <typename T>
  bool Suit(Call& call) const {
    if ((groups_ & ~kFieldsOf<T>) == 0) return true;
    Reject(call, kFieldsOf<T>, TypeName<T>());
    return false;
  }

 private:
  [[gnu::noinline]] void Reject(Call& call, unsigned allowed, std::string_view type) const {
    for (const PatternElement& element : first_of_each_) {
      if ((GroupOf(element.field) & allowed) != 0) continue;
      call.Fail("Invalid format element: %s is not allowed for the %s type", element.text, type);
    }
  }

  unsigned groups_ = 0;
  Pattern first_of_each_;
};

template <unsigned kGroups>
struct PercentOutput {
  static absl::StatusOr<PercentOutput> Prepare(String format) {
    return PercentOutput{PatternWriter(ParsePercentFormat(format, kGroups))};
  }

  PatternWriter writer;
};

struct CastOutput {
  static absl::StatusOr<CastOutput> Prepare(String format) {
    const absl::StatusOr<Pattern> pattern = ParseCastFormat(format);
    if (!pattern.ok()) return pattern.status();
    return CastOutput{UsedFields(*pattern), PatternWriter(*pattern)};
  }

  UsedFields fields;
  PatternWriter writer;
};

struct PercentInput {
  static absl::StatusOr<PercentInput> Prepare(String format) {
    const Pattern pattern = ParsePercentFormat(format, kAllFields);
    if (std::ranges::contains(pattern, PatternElement::Letters::kLower, &PatternElement::letters))
      return absl::InvalidArgumentError("Invalid format element: %P cannot be parsed; use %p");
    return PercentInput{UsedFields(pattern), PatternReader(pattern, Notation::kPercent)};
  }

  UsedFields fields;
  PatternReader reader;
};

struct CastInput {
  static absl::StatusOr<CastInput> Prepare(String format) {
    const absl::StatusOr<Pattern> pattern = ParseCastFormat(format);
    if (!pattern.ok()) return pattern.status();
    if (absl::Status status = CheckFormatModel(*pattern); !status.ok()) return status;
    return CastInput{UsedFields(*pattern), PatternReader(*pattern, Notation::kCast)};
  }

  UsedFields fields;
  PatternReader reader;
};

String Write(Call& call, const PatternWriter& writer, Datetime x) {
  return String(writer.Write(call.scratch(), x, 0));
}
String Write(Call& call, const PatternWriter& writer, Date x) {
  return Write(call, writer, Combine(x));
}
String Write(Call& call, const PatternWriter& writer, Time x) {
  return Write(call, writer, Combine({}, x));
}
String Write(Call& call, const PatternWriter& writer, Timestamp x, const TimeZone& zone) {
  const int64_t minutes = zone.OffsetAt(x) / 60;  // No element shows an offset's seconds.
  return String(writer.Write(call.scratch(), {x.micros + minutes * kMicrosPerMinute}, minutes));
}

// A DATE is formatted as its midnight in UTC.
template <typename T>
using OutputFor = Prepared<PercentOutput<std::is_same_v<T, Date> ? kAllFields : kFieldsOf<T>>>;

template <typename T>
String Format(Call& call, OutputFor<T> format, T x) {
  return Write(call, format->writer, x);
}

String FormatTimestamp(Call& call, OutputFor<Timestamp> format, Timestamp x, const TimeZone& zone) {
  return Write(call, format->writer, x, zone);
}

template <typename T>
RowResult<String> CastToString(Call& call, T x, Prepared<CastOutput> format) {
  if (!format->fields.Suit<T>(call)) return RowFailure();
  return Write(call, format->writer, x);
}

String CastTimestampToString(Call& call, Timestamp x, Prepared<CastOutput> format,
                             const TimeZone& zone) {
  return Write(call, format->writer, x, zone);
}

template <typename T, typename Input>
[[gnu::always_inline]] inline RowResult<T> Read(Call& call, const Input& format, String text,
                                                const TimeZone& zone = {}) {
  if (!format.fields.template Suit<T>(call)) return RowFailure();
  const Timestamp moment = format.reader.Read(call, text, zone);
  if (!IsValid(moment)) return RowFailure();
  const Datetime utc{moment.micros};
  if constexpr (std::is_same_v<T, Date>) {
    return DateOf(utc);
  } else if constexpr (std::is_same_v<T, Time>) {
    return TimeOf(utc);
  } else {
    return T{utc.micros};
  }
}

template <typename T>
RowResult<T> Parse(Call& call, Prepared<PercentInput> format, String text) {
  return Read<T>(call, format.value, text);
}

RowResult<Timestamp> ParseInZone(Call& call, Prepared<PercentInput> format, String text,
                                 const TimeZone& zone) {
  return Read<Timestamp>(call, format.value, text, zone);
}

template <typename T>
RowResult<T> CastFromString(Call& call, String text, Prepared<CastInput> format) {
  return Read<T>(call, format.value, text);
}

RowResult<Timestamp> CastToTimestamp(Call& call, String text, Prepared<CastInput> format,
                                     const TimeZone& zone) {
  return Read<Timestamp>(call, format.value, text, zone);
}

}  // namespace

void RegisterTimeFormatting(FunctionRegistry& registry) {
  AddForEachType(registry, "FORMAT_*",
                 {Lift<Format<Date>>(), Lift<Format<Datetime>>(), Lift<FormatTimestamp>()},
                 GivenDate::kWiden);
  registry.AddScalar("FORMAT_TIME", {Lift<Format<Time>>()});
  registry.AddScalar("PARSE_DATE", {Lift<Parse<Date>>()});
  registry.AddScalar("PARSE_TIME", {Lift<Parse<Time>>()});
  registry.AddScalar("PARSE_DATETIME", {Lift<Parse<Datetime>>()});
  registry.AddScalar("PARSE_TIMESTAMP", {Lift<ParseInZone>()});

  registry.AddScalar("$CAST_TO_STRING",
                     {Lift<CastToString<Date>>(), Lift<CastToString<Time>>(),
                      Lift<CastToString<Datetime>>(), Lift<CastTimestampToString>()});
  // What the text leaves out of a date is taken from today's.
  registry.AddScalar("$CAST_TO_DATE", {Lift<CastFromString<Date>>()}, Function::kReadsClock);
  registry.AddScalar("$CAST_TO_DATETIME", {Lift<CastFromString<Datetime>>()},
                     Function::kReadsClock);
  registry.AddScalar("$CAST_TO_TIMESTAMP", {Lift<CastToTimestamp>()}, Function::kReadsClock);
  registry.AddScalar("$CAST_TO_TIME", {Lift<CastFromString<Time>>()});
}

}  // namespace bqemu
