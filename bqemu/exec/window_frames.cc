#include "bqemu/exec/window_frames.h"

#include <algorithm>

#include "bqemu/types/numeric.h"

namespace bqemu {
namespace {

using Kind = WindowFrame::Kind;

// Empty if the result is out of range. With `leaves_x`, the frame lies beyond the result, so an
// offset that rounding would lose must still move it.
template <typename Cell>
std::optional<Cell> Shifted(const Cell& x, const Cell& offset, bool up, bool leaves_x) {
  if constexpr (std::is_same_v<Cell, int64_t>) {
    int64_t result = 0;
    return __builtin_add_overflow(x, up ? offset : -offset, &result) ? std::nullopt
                                                                     : std::optional(result);
  } else if constexpr (std::is_same_v<Cell, double>) {
    if (std::isnan(x) || std::isinf(x))
      return std::isinf(offset) && !std::isnan(x) ? (up ? offset : -offset) : x;
    const double result = up ? x + offset : x - offset;
    if (leaves_x && result == x && offset > 0) return std::nextafter(x, up ? HUGE_VAL : -HUGE_VAL);
    return std::isinf(result) && !std::isinf(offset)
               ? std::copysign(std::numeric_limits<double>::max(), result)
               : result;
  } else {
    return up ? Add(x, offset) : Subtract(x, offset);
  }
}

// For each row, the first that sorts after its shifted key, or with `is_end` false, not before it.
template <typename Cell>
void FindByValue(const WindowFrame::Bound& bound, bool is_end, const WindowRows& rows,
                 const Column& key, SortOrder order, RowIndex* out) {
  const CellReader<Cell> cells = key.Read<Cell>();
  const Cell offset = std::get<Cell>(bound.offset.data());
  const bool forward = bound.kind == Kind::kFollowing;
  const int null_side = order.nulls_first ? -1 : 1;
  ForEachRun(rows.partitions, [&](RowIndex begin, RowIndex end) {
    RowIndex at = begin;
    for (RowIndex row = begin; row < end; ++row) {
      Pace(row);
      const std::optional<Cell> target =
          Shifted(cells[row], offset, forward != order.descending, forward != is_end);
      const auto side = [&](RowIndex other) {
        if (cells.IsNull(row)) return cells.IsNull(other) ? 0 : -null_side;
        if (cells.IsNull(other)) return null_side;
        if (!target) return forward ? -1 : 1;
        return CompareCells(cells[other], *target) * (order.descending ? -1 : 1);
      };
      while (at < end && side(at) < (is_end ? 1 : 0)) ++at;
      out[row] = at;
    }
  });
}

Vector<RowIndex> FindBound(const WindowFrame& frame, bool is_end, const WindowRows& rows,
                           const Column* key, SortOrder order) {
  const WindowFrame::Bound& bound = is_end ? frame.end : frame.start;
  Vector<RowIndex> out(rows.partitions.back());
  const auto fill_runs = [&](Rows starts) {
    ForEachRun(starts, [&](RowIndex begin, RowIndex end) {
      std::fill(&out[begin], out.begin() + end, is_end ? end : begin);
    });
  };
  if (bound.kind == Kind::kUnboundedPreceding || bound.kind == Kind::kUnboundedFollowing) {
    fill_runs(rows.partitions);
  } else if (!frame.by_range) {
    const int64_t distance =
        bound.kind == Kind::kCurrentRow ? 0 : std::min<int64_t>(bound.offset.as_int64(), kNoRow);
    const int64_t shift =
        (bound.kind == Kind::kPreceding ? -distance : distance) + (is_end ? 1 : 0);
    ForEachRun(rows.partitions, [&](RowIndex begin, RowIndex end) {
      for (RowIndex row = begin; row < end; ++row)
        out[row] = static_cast<RowIndex>(std::clamp<int64_t>(row + shift, begin, end));
    });
  } else if (bound.kind == Kind::kCurrentRow) {
    fill_runs(rows.peers);
  } else {
    const TypeKind kind = key->type().kind();
    const auto find = kind == TypeKind::kInt64     ? FindByValue<int64_t>
                      : kind == TypeKind::kFloat64 ? FindByValue<double>
                      : kind == TypeKind::kNumeric ? FindByValue<Numeric>
                                                   : FindByValue<BigNumeric>;
    find(bound, is_end, rows, *key, order, out.data());
  }
  return out;
}

}  // namespace

FrameBounds FindFrames(const WindowFrame& frame, const WindowRows& rows, const Column* key,
                       SortOrder order) {
  FrameBounds bounds{FindBound(frame, false, rows, key, order),
                     FindBound(frame, true, rows, key, order)};
  for (size_t row = 0; row < bounds.ends.size(); ++row)
    bounds.ends[row] = std::max(bounds.ends[row], bounds.begins[row]);
  return bounds;
}

}  // namespace bqemu
