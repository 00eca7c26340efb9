#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/registry.h"
#include "bqemu/functions/time/families.h"
#include "bqemu/functions/time/shift.h"
#include "bqemu/functions/time/step.h"
#include "bqemu/types/time_text.h"

// RANGE<T>. Every T has INT64 cells, so a bound is an int64_t here and T in the SQL signature.

namespace bqemu {
namespace {

std::string Shown(Call& call, Range x) {
  std::string text;
  AppendText(text, x, call.result_type().element().kind(), call.zone());
  return text;
}

RowResult<Range> MakeRange(Call& call, Nullable<int64_t> start, Nullable<int64_t> end) {
  const Range range{start.value_or(Range::kUnboundedStart), end.value_or(Range::kUnboundedEnd)};
  if (range.start < range.end) return range;
  return call.Fail("Range start element must be smaller than range end element");
}

std::optional<int64_t> Start(Range x) {
  return x.start == Range::kUnboundedStart ? std::nullopt : std::optional(x.start);
}

std::optional<int64_t> End(Range x) {
  return x.end == Range::kUnboundedEnd ? std::nullopt : std::optional(x.end);
}

bool ContainsRange(Range outer, Range inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}
bool ContainsValue(Range range, int64_t x) { return range.start <= x && x < range.end; }
bool Overlaps(Range a, Range b) { return a.start < b.end && b.start < a.end; }

RowResult<Range> Intersect(Call& call, Range a, Range b) {
  if (Overlaps(a, b)) return Range{std::max(a.start, b.start), std::min(a.end, b.end)};
  if (call.safe()) return RowFailure();
  return call.Fail(
      "Provided RANGE inputs: %s and %s do not overlap. Please check RANGE_OVERLAPS before calling "
      "RANGE_INTERSECT",
      Shown(call, a), Shown(call, b));
}

// Past every bound, if that is out of range.
template <typename T>
int64_t BoundAfter(int64_t start, int64_t count, DatePart part) {
  const T bound = Shift(T{start}, count, part);
  return IsValid(bound) ? std::bit_cast<int64_t>(bound) : Range::kUnboundedEnd;
}

RowResult<ArrayWriter<Range>> Subranges(Call& call, Range whole, Interval interval,
                                        Optional<bool> keeps_partial) {
  const TypeKind type = call.argument(0).type().element().kind();
  const RowResult<Step> step = StepOf(call, interval, type, "step");
  if (!step) return RowFailure();
  if (!Start(whole) || !End(whole))
    return call.Fail("GENERATE_RANGE_ARRAY does not support a RANGE with an UNBOUNDED endpoint");
  CheckInterruption();
  const auto bound_after = type == TypeKind::kDate ? BoundAfter<Date> : BoundAfter<Datetime>;
  ArrayWriter<Range> out(call);
  for (int64_t start = whole.start, count = step->count; start < whole.end; count += step->count) {
    const int64_t end = bound_after(whole.start, count, step->part);
    if (end > whole.end && !keeps_partial.value_or(true)) break;
    if (out.size() == kMaxGeneratedElements)
      return call.Fail("GENERATE_RANGE_ARRAY produced too many elements");
    out.Add({start, std::min(end, whole.end)});
    start = end;
  }
  return out;
}

// Turns each INT64 of the signature into `bound`.
Overload WithBounds(const TypePattern& bound, Overload overload) {
  const auto retype = [&](TypePattern& pattern) {
    if (pattern.kind == TypePattern::Kind::kExact && pattern.type.is(TypeKind::kInt64))
      pattern = bound;
  };
  for (Parameter& parameter : overload.parameters) retype(parameter.type);
  retype(overload.result);
  return overload;
}

}  // namespace

void RegisterRangeFunctions(FunctionRegistry& registry) {
  for (const TypeKind bound : {TypeKind::kDate, TypeKind::kDatetime, TypeKind::kTimestamp}) {
    Overload overload = WithBounds(bound, Lift<MakeRange>());
    overload.result = Type::Range(bound);
    registry.AddScalar("RANGE", {std::move(overload)});
  }
  registry.AddScalar("RANGE_START", {WithBounds(kT, Lift<Start>())});
  registry.AddScalar("RANGE_END", {WithBounds(kT, Lift<End>())});
  registry.AddScalar("RANGE_CONTAINS",
                     {Lift<ContainsRange>(), WithBounds(kT, Lift<ContainsValue>())});
  registry.AddScalar("RANGE_OVERLAPS", {Lift<Overlaps>()});
  registry.AddScalar("RANGE_INTERSECT", {Lift<Intersect>()});
  registry.AddScalar("GENERATE_RANGE_ARRAY",
                     {Lift<Subranges>().Returns(
                         [](std::span<const Type> types) { return Type::Array(types[0]); })});
}

}  // namespace bqemu
