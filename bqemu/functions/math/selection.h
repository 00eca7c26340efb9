#pragma once

#include <span>

#include "bqemu/column/column.h"

namespace bqemu {

// Spares most of a sort whose result is read at only a few places. Adds to `candidates` those of
// `rows` that could come at one of the rising `ranks` in the order of `values`, a flat column.
// Each rank becomes the place of its row in `candidates`, once what was added is sorted.
void AddCandidates(const Column& values, Rows rows, std::span<RowIndex> ranks,
                   Vector<RowIndex>& candidates);

}  // namespace bqemu
