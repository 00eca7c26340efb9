#include "bqemu/functions/time/periods.h"

namespace bqemu {

constexpr std::array<CalendarDay, 4 * 365 + 1> kFirstRegularYears = [] {
  std::array<CalendarDay, 4 * 365 + 1> days{};
  Date date = kRegularYearsStart;
  for (CalendarDay& day : days) day = ComputeCalendarDay({date.days++});
  return days;
}();

}  // namespace bqemu
