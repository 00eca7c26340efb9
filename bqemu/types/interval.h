#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bqemu/types/date_part.h"
#include "bqemu/types/scalars.h"

namespace bqemu {

// Empty if a part is longer than 10,000 years.
std::optional<Interval> MakeInterval(Int128 months, Int128 days, Int128 micros);

// INTERVAL `count` `part`, for a part up to kYear.
std::optional<Interval> MakeInterval(int64_t count, DatePart part);

// Reads the text of INTERVAL '1-2 3' YEAR TO DAY. `from` and `to` may be the same part.
std::optional<Interval> ParseInterval(std::string_view text, DatePart from, DatePart to);

// Reads any such text whose parts can be told from its shape, or an ISO 8601 duration.
std::optional<Interval> ParseInterval(std::string_view text);

// Writes "1-2 3 4:5:6.789".
void AppendText(std::string& out, Interval x);

// Writes "P1Y2M3DT4H5M6.789S".
void AppendIso8601(std::string& out, Interval x);

}  // namespace bqemu
