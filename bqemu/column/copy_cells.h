#pragma once

#include <cstddef>

#include "bqemu/column/cells.h"

// Copies cells of any type, knowing only their width in bytes.

namespace bqemu {

// to[i] = from[rows[i]].
void GatherCells(const std::byte* from, size_t width, Rows rows, std::byte* to);

// to[rows[i]] = from[i], or from[0] if `repeated`.
void ScatterCells(const std::byte* from, bool repeated, size_t width, Rows rows, std::byte* to);

// to[i] = *cell.
void FillCells(const std::byte* cell, size_t width, size_t count, std::byte* to);

}  // namespace bqemu
