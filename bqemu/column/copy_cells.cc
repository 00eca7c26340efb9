#include "bqemu/column/copy_cells.h"

#include <array>
#include <cstring>

#include "bqemu/base/interruption.h"

namespace bqemu {
namespace {

// Calls `copy(i, width)` for each cell, with the width a constant so that a memcpy is a plain move.
template <typename Copy>
void ForEachCell(size_t count, size_t width, Copy copy) {
  const auto loop = [=](auto bytes) {
    InStretches(count, [=](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) copy(i, bytes);
    });
  };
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
  ForEachCell(rows.size(), width, [=](size_t i, auto bytes) {
    std::memcpy(to + i * bytes, from + rows[i] * bytes, bytes);
  });
}

void ScatterCells(const std::byte* from, bool repeated, size_t width, Rows rows, std::byte* to) {
  const size_t step = repeated ? 0 : width;
  ForEachCell(rows.size(), width, [=](size_t i, auto bytes) {
    std::memcpy(to + rows[i] * bytes, from + i * step, bytes);
  });
}

void FillCells(const std::byte* cell, size_t width, size_t count, std::byte* to) {
  // A copy that nothing can alias stays in registers.
  std::array<std::byte, sizeof(BigNumeric)> own{};
  std::memcpy(own.data(), cell, width);
  ForEachCell(count, width,
              [=](size_t i, auto bytes) { std::memcpy(to + i * bytes, own.data(), bytes); });
}

}  // namespace bqemu
