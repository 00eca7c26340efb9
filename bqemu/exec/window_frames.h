#pragma once

#include "bqemu/column/compare.h"
#include "bqemu/functions/window_rows.h"
#include "bqemu/plan/operator.h"

namespace bqemu {

// Each row's frame, as the rows [begin, end). Neither ever decreases from row to row.
struct FrameBounds {
  Vector<RowIndex> begins;
  Vector<RowIndex> ends;
};

// `key` and `order` are the window's first ordering key, which RANGE measures offsets on.
FrameBounds FindFrames(const WindowFrame& frame, const WindowRows& rows, const Column* key,
                       SortOrder order);

}  // namespace bqemu
