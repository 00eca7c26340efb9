#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "bqemu/exec/stream.h"

// Hash joins, nested loops and UNNEST all pair each row with a run of other rows. They differ only
// in how they find the run; the rest is here.

namespace bqemu {

struct Candidates {
  Batch left;
  Batch right;
  Vector<ArrayCell> runs;           // For each left row, its rows of `right`...
  const RowIndex* order = nullptr;  // ...or, if this is set, its entries in this list of them.
  int64_t first_offset = 0;         // Of a run that is the tail of a longer one.
};

struct PairingRules {
  std::span<const EvaluatorPtr> conjuncts;  // Over the left columns, the right ones and the offset.
  bool keeps_left = false;                  // A left row without a match comes out with NULLs.
  bool left_only = false;                   // Each left row with a match comes out once, alone.
  bool with_offset = false;                 // Adds each pair's place in its run.
  uint8_t* right_matched = nullptr;         // If set, flags the right rows that had a match.
};

using FindCandidates = std::function<Candidates(Batch left, EvalContext& context)>;

// `fan_out` is the expected number of pairs for a left row. If `left` has no more than
// `few_rows` rows, the pairs are counted at once and cut into even pieces.
Stream PairRows(const Scheduler& scheduler, Stream left, RandomKey random, FindCandidates find,
                const PairingRules& rules, size_t fan_out, size_t few_rows);

}  // namespace bqemu
