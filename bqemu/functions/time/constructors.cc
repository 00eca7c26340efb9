#include <cstdint>
#include <optional>
#include <string>

#include "bqemu/functions/time/dense_times.h"
#include "bqemu/functions/time/families.h"
#include "bqemu/functions/time/periods.h"
#include "bqemu/functions/time/signatures.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/time_text.h"

// Dates and times from their parts, from one another, from the clock and from Unix time.

namespace bqemu {
namespace {

RowResult<Date> DateFromParts(Call& call, int64_t year, int64_t month, int64_t day) {
  if (const std::optional<Date> date = MakeDate(year, month, day)) return *date;
  return call.Fail("Input calculates to invalid date: %04d-%02d-%02d", year, month, day);
}

RowResult<Time> TimeFromParts(Call& call, int64_t hour, int64_t minute, int64_t second) {
  if (const std::optional<Time> time = MakeTime(hour, minute, second); time && second < 60)
    return *time;
  return call.Fail("Input calculates to invalid time: %02d:%02d:%02d", hour, minute, second);
}

RowResult<Datetime> DatetimeFromParts(Call& call, int64_t year, int64_t month, int64_t day,
                                      int64_t hour, int64_t minute, int64_t second) {
  const std::optional<Date> date = MakeDate(year, month, day);
  const std::optional<Time> time = MakeTime(hour, minute, second);
  if (date && time && second < 60) return Combine(*date, *time);
  return call.Fail("Input calculates to invalid datetime: %04d-%02d-%02d %02d:%02d:%02d", year,
                   month, day, hour, minute, second);
}

Datetime DatetimeFromDate(Date date, Optional<Time> time) {
  return Combine(date, time.value_or(Time()));
}

Date CivilDay(Datetime x, DatePart /*part*/) { return DayHolding(x); }

RowResult<Time> TimeIn(Call& /*call*/, Timestamp x, const TimeZone& zone) {
  return TimeOf(zone.ToCivil(x));
}

RowResult<Datetime> DatetimeIn(Call& call, Timestamp x, const TimeZone& zone) {
  if (const Datetime civil = zone.ToCivil(x); IsValid(civil)) return civil;
  return call.Fail("Timestamp %s is out of range in this time zone", ToText(x));
}

RowResult<Date> DateIn(Call& call, Timestamp x, const TimeZone& zone) {
  if (const RowResult<Datetime> civil = DatetimeIn(call, x, zone)) return DateOf(*civil);
  return RowFailure();
}

RowResult<Timestamp> TimestampFromDatetime(Call& call, Datetime civil, const TimeZone& zone) {
  if (const Timestamp moment = zone.FromCivil(civil); IsValid(moment)) return moment;
  return call.Fail("Cannot convert DATETIME %s to TIMESTAMP: out of range", ToText(civil));
}

RowResult<Timestamp> TimestampFromString(Call& call, String text, const TimeZone& zone) {
  const std::optional<Timestamp> moment = ParseTimestamp(text, zone);
  if (!moment) return call.Fail("Invalid timestamp: '%s'", std::string_view(text));
  if (call.arguments().size() > 1 && !ParseDatetime(text))
    return call.Fail("Timezone is not allowed in \"%s\"", std::string_view(text));
  return *moment;
}

// Text that is no T may still be a timestamp.
template <typename T, std::optional<T> (*kParse)(std::string_view),
          RowResult<T> (*kConvert)(Call&, Timestamp, const TimeZone&)>
RowResult<T> FromString(Call& call, String text) {
  if (const std::optional<T> parsed = kParse(text)) return *parsed;
  if (const std::optional<Timestamp> moment = ParseTimestamp(text, call.zone()))
    return kConvert(call, *moment, call.zone());
  return call.Fail("Invalid %s: '%s'", AsciiLower(TypeName<T>()), std::string_view(text));
}

template <typename T>
String CivilToString(Call& call, T x) {
  std::string& out = call.scratch();
  AppendText(out, x);
  return String(out);
}

String TimestampToString(Call& call, Timestamp x, const TimeZone& zone) {
  std::string& out = call.scratch();
  AppendText(out, x, zone);
  return String(out);
}

Timestamp CurrentTimestamp(Call& call) { return call.environment().now; }
Datetime CurrentDatetime(Call& call, const TimeZone& zone) {
  return zone.ToCivil(call.environment().now);
}
Date CurrentDate(Call& call, const TimeZone& zone) { return DateOf(CurrentDatetime(call, zone)); }
Time CurrentTime(Call& call, const TimeZone& zone) { return TimeOf(CurrentDatetime(call, zone)); }

RowResult<Date> DateFromUnixDate(Call& call, int64_t days) {
  if (IsValid(Date{days})) return Date{days};
  return call.Fail("DATE value is out of allowed range: from %d to %d, but got %d", kMinDate.days,
                   kMaxDate.days, days);
}

template <int64_t kUnit>
int64_t ToUnixTime(Timestamp x) {
  return FloorDiv(x.micros, kUnit);
}

template <int64_t kUnit>
RowResult<Timestamp> FromUnixTime(Call& call, int64_t count) {
  if (count >= kMinMicros / kUnit && count <= kMaxMicros / kUnit) return Timestamp{count * kUnit};
  return call.Fail("TIMESTAMP value is out of allowed range: from %s to %s, but got %d",
                   ToText(Timestamp{kMinMicros}), ToText(Timestamp{kMaxMicros}), count);
}

// For a result with the very cells of the argument.
Overload SameCells(TypeKind from, TypeKind to) {
  return Columnwise(
             {{from}}, to,
             [](Call& call) {
               const Column& x = call.argument(0);
               const Column cells = Column::Flat(call.result_type(), x.is_constant() ? 1 : x.size(),
                                                 x.cell_buffer(), x.null_buffer());
               return x.is_constant() ? Column::Constant(cells.GetValue(0), call.size()) : cells;
             })
      .NeverFails();
}

void RegisterConversions(FunctionRegistry& registry) {
  using enum TypeKind;
  constexpr TimeLoop kDays = LoopByPart<Datetime, CivilDay>;
  registry.AddScalar("$EXTRACT_DATE", {LiftTimeLoop<DateIn, kDays>().Monotonic(),
                                       LiftTimeLoop<DateOf, kDays>().Monotonic()});
  registry.AddScalar("$EXTRACT_TIME", {Lift<TimeIn>().NeverFails(), Lift<TimeOf>()});
  registry.AddScalar("$EXTRACT_DATETIME", {Lift<DatetimeIn>()});

  registry.AddScalar("DATE", {SameCells(kDate, kDate).Monotonic(), Lift<DateFromParts>(),
                              Lift<FromString<Date, ParseDate, DateIn>>()});
  registry.AddScalar("TIME", {SameCells(kTime, kTime), Lift<TimeFromParts>(),
                              Lift<FromString<Time, ParseTime, TimeIn>>()});
  registry.AddScalar("DATETIME", {SameCells(kDatetime, kDatetime), Lift<DatetimeFromParts>(),
                                  Lift<FromString<Datetime, ParseDatetime, DatetimeIn>>()});
  registry.AddAlias("DATE", "$EXTRACT_DATE");
  registry.AddAlias("TIME", "$EXTRACT_TIME");
  registry.AddAlias("DATETIME", "$EXTRACT_DATETIME");
  registry.AddScalar("DATETIME", {Lift<DatetimeFromDate>()});
  registry.AddScalar("TIMESTAMP", {Lift<TimestampFromString>(), Lift<TimestampFromDatetime>(),
                                   SameCells(kTimestamp, kTimestamp)});
  registry.AddScalar("STRING", {Lift<TimestampToString>(), Lift<CivilToString<Date>>(),
                                Lift<CivilToString<Time>>(), Lift<CivilToString<Datetime>>()});
}

void RegisterUnixTime(FunctionRegistry& registry) {
  using enum TypeKind;
  registry.AddScalar("UNIX_DATE", {SameCells(kDate, kInt64)});
  registry.AddScalar("UNIX_MICROS", {SameCells(kTimestamp, kInt64)});
  registry.AddScalar("UNIX_MILLIS", {Lift<ToUnixTime<1000>>()});
  registry.AddScalar("UNIX_SECONDS", {Lift<ToUnixTime<kMicrosPerSecond>>()});
  registry.AddScalar("DATE_FROM_UNIX_DATE", {Lift<DateFromUnixDate>()});
  registry.AddScalar("TIMESTAMP_MICROS", {Lift<FromUnixTime<1>>()});
  registry.AddScalar("TIMESTAMP_MILLIS", {Lift<FromUnixTime<1000>>()});
  registry.AddScalar("TIMESTAMP_SECONDS", {Lift<FromUnixTime<kMicrosPerSecond>>()});
}

}  // namespace

void RegisterTimeConstructors(FunctionRegistry& registry) {
  RegisterConversions(registry);
  RegisterUnixTime(registry);
  registry.AddScalar("CURRENT_TIMESTAMP", {Lift<CurrentTimestamp>()}, Function::kReadsClock);
  registry.AddScalar("CURRENT_DATETIME", {Lift<CurrentDatetime>()}, Function::kReadsClock);
  registry.AddScalar("CURRENT_DATE", {Lift<CurrentDate>()}, Function::kReadsClock);
  registry.AddScalar("CURRENT_TIME", {Lift<CurrentTime>()}, Function::kReadsClock);
}

}  // namespace bqemu
