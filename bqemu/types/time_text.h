#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bqemu/types/scalars.h"
#include "bqemu/types/time_zone.h"
#include "bqemu/types/type.h"

// Dates, times and ranges of them, as CAST reads and writes them.

namespace bqemu {

std::optional<Date> ParseDate(std::string_view text);
std::optional<Time> ParseTime(std::string_view text);
std::optional<Datetime> ParseDatetime(std::string_view text);

// `zone` applies unless the text names its own.
std::optional<Timestamp> ParseTimestamp(std::string_view text, const TimeZone& zone);

// Reads "[2020-01-01, UNBOUNDED)". It does not check that the start comes before the end.
std::optional<Range> ParseRange(std::string_view text, TypeKind element, const TimeZone& zone);

// Writes `number`, which is not negative, with leading zeros up to `width` digits.
void AppendPadded(std::string& out, int64_t number, int width);

// Writes a point and three or six digits, or nothing for zero.
void AppendFraction(std::string& out, int64_t micros);

void AppendText(std::string& out, Date x);
void AppendText(std::string& out, Time x);
void AppendText(std::string& out, Datetime x, char separator = ' ');
void AppendText(std::string& out, Timestamp x, const TimeZone& zone = {});
void AppendText(std::string& out, Range x, TypeKind element, const TimeZone& zone = {});

}  // namespace bqemu
