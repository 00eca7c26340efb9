#include "bqemu/functions/time/dense_times.h"

#include <optional>
#include <utility>

namespace bqemu {
namespace {

// The zone of all the call's rows, if it is a valid one.
std::optional<TimeZone> CommonZone(const Call& call) {
  if (!call.argument(0).type().is(TypeKind::kTimestamp)) return TimeZone();
  const Column& last = call.arguments().back();
  if (!last.type().is(TypeKind::kString)) return call.zone();
  if (!last.is_constant() || last.IsNull(0)) return std::nullopt;
  return TimeZone::Parse(last.GetText(0));
}

}  // namespace

Column RunTimeLoop(Call& call, TimeLoop loop, Kernel careful) {
  if (call.size() <= 1 || !call.argument(0).is_flat()) return careful(call);
  const std::optional<TimeZone> zone = CommonZone(call);
  if (!zone || !zone->is_fixed()) return careful(call);
  const bool has_part = call.arguments().size() > 1 && call.argument(1).type().is(TypeKind::kInt64);
  const DatePart part = has_part ? DatePart{call.argument(1).Get<int64_t>(0)} : DatePart::kDay;
  Buffer cells = Buffer::Of<int64_t>(call.size());
  if (!loop({cells.data<int64_t>(), call.size()}, call.argument(0).cells<int64_t>(), part,
            zone->OffsetAt({}) * kMicrosPerSecond)) {
    return careful(call);
  }
  return Column::Flat(call.result_type(), call.size(), std::move(cells), call.NullRows());
}

}  // namespace bqemu
