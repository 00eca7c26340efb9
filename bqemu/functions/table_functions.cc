#include "bqemu/functions/table_functions.h"

#include <algorithm>

#include "bqemu/base/limits.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/time/periods.h"
#include "bqemu/functions/time/shift.h"
#include "bqemu/functions/time/step.h"
#include "bqemu/functions/window_rows.h"

namespace bqemu {
namespace {

Column SessionRange(Call& call, const WindowRows& rows) {
  const Column& ranges = call.argument(0);
  const bool joins_meeting = call.argument(1).Get<bool>(0);
  ResultWriter<Range> out(call, call.NullRows());
  ForEachRun(rows.partitions, [&](RowIndex row, RowIndex end) {
    // BigQuery takes a NULL range, which sorts first, to have no end: it joins all that follow.
    const bool joins_all = ranges.IsNull(row);
    while (row < end && ranges.IsNull(row)) ++row;
    while (row < end) {
      Range session = ranges.Get<Range>(row);
      const RowIndex first = row;
      for (; row < end; ++row) {
        const Range next = ranges.Get<Range>(row);
        if (!joins_all && (joins_meeting ? next.start > session.end : next.start >= session.end))
          break;
        session.end = std::max(session.end, next.end);
      }
      for (RowIndex member = first; member < row; ++member) out.Set(member, session);
    }
  });
  return out.Finish();
}

// All three types are one INT64, which for a DATE counts days.
template <typename T>
RowResult<ArrayWriter<T>> Grid(Call& call, T time, Nullable<T> next, Interval width, T origin) {
  constexpr int64_t kUnit = std::is_same_v<T, Date> ? kMicrosPerDay : 1;
  const auto civil = [](T x) { return Datetime{std::bit_cast<int64_t>(x) * kUnit}; };
  const RowResult<Step> step =
      StepOf(call, width, call.result_type().element().kind(), "bucket width");
  if (!step) return RowFailure();
  const Datetime from = civil(time);
  const Datetime until = next ? civil(*next) : Datetime{from.micros + 1};
  const int64_t steps =
      step->part == DatePart::kMonth
          ? MonthsSinceYearZero(DateOf(from)) - MonthsSinceYearZero(DateOf(civil(origin)))
          : FloorDiv(from.micros - civil(origin).micros,
                     step->part == DatePart::kDay ? kMicrosPerDay : 1);
  ArrayWriter<T> out(call);
  for (int64_t shift = steps - FloorMod(steps, step->count);; shift += step->count) {
    const std::optional<Datetime> point = Shift(civil(origin), shift, step->part);
    if (point ? *point >= until : shift > steps) return out;
    if (out.size() == kMaxGeneratedElements)
      return call.Fail("GAP_FILL found a gap of more than %d buckets", kMaxGeneratedElements);
    if (point && *point >= from) out.Add(T{point->micros / kUnit});
  }
}

}  // namespace

void RegisterTableFunctionParts(FunctionRegistry& registry) {
  registry.AddWindow("$SESSION_RANGE",
                     {WindowOverload({{kT}, {TypeKind::kBool}}, kT, SessionRange)});
  registry.AddScalar("$GRID",
                     {Lift<Grid<Date>>(), Lift<Grid<Datetime>>(), Lift<Grid<Timestamp>>()});
}

}  // namespace bqemu
