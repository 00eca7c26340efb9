#pragma once

#include <cstddef>
#include <vector>

#include "bqemu/functions/function.h"

namespace bqemu {

// How the rows that a window function gets are laid out: partition after partition, each in the
// window's order. Its arguments are in that order too.
struct WindowRows {
  // Where each partition starts, and then the number of rows.
  Rows partitions;

  // For a function with the kPeers trait, likewise the runs that ORDER BY does not tell apart.
  Rows peers;

  // For a function with the kFrame trait, each row's frame [begin, end). Neither ever decreases.
  Rows frame_begins;
  Rows frame_ends;

  bool ignore_nulls = false;
};

// Calls `visit(begin, end)` for each run that `starts` marks off.
template <typename Visit>
void ForEachRun(Rows starts, Visit visit) {
  for (size_t i = 1; i < starts.size(); ++i) {
    PaceOver(starts[i - 1], starts[i]);
    visit(starts[i - 1], starts[i]);
  }
}

inline Overload WindowOverload(std::vector<Parameter> parameters, TypePattern result,
                               WindowKernel kernel) {
  return {
      .parameters = std::move(parameters), .result = std::move(result), .window_kernel = kernel};
}

}  // namespace bqemu
