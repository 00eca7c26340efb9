#include "bqemu/column/copy_cells.h"

#include <cstring>

namespace bqemu {
namespace {

// Makes the width a constant, so that each memcpy is a plain move.
template <typename Loop>
void WithConstantWidth(size_t width, Loop loop) {
  switch (width) {
    case 1:
      return loop(std::integral_constant<size_t, 1>());
    case 4:
      return loop(std::integral_constant<size_t, 4>());
    case 8:
      return loop(std::integral_constant<size_t, 8>());
    case 16:
      return loop(std::integral_constant<size_t, 16>());
    default:
      return loop(width);
  }
}

}  // namespace

void GatherCells(const std::byte* from, size_t width, Rows rows, std::byte* to) {
  WithConstantWidth(width, [=](auto bytes) {
    for (size_t i = 0; i < rows.size(); ++i) {
      std::memcpy(to + i * bytes, from + rows[i] * bytes, bytes);
    }
  });
}

void ScatterCells(const std::byte* from, bool repeated, size_t width, Rows rows, std::byte* to) {
  WithConstantWidth(width, [=](auto bytes) {
    const size_t step = repeated ? 0 : bytes;
    for (size_t i = 0; i < rows.size(); ++i)
      std::memcpy(to + rows[i] * bytes, from + i * step, bytes);
  });
}

void FillCells(const std::byte* cell, size_t width, size_t count, std::byte* to) {
  WithConstantWidth(width, [=](auto bytes) {
    const std::byte* __restrict source = cell;
    for (size_t i = 0; i < count; ++i) std::memcpy(to + i * bytes, source, bytes);
  });
}

}  // namespace bqemu
