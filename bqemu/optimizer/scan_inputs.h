#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bqemu/catalog/workspace.h"
#include "bqemu/eval/evaluator.h"
#include "bqemu/plan/operator.h"

namespace bqemu {

// What one scan reads in one run.
struct ScanInput {
  // Chunks whose values of a column all lie outside such a range hold no row of use.
  struct ValueRange {
    ColumnSlot slot;
    int64_t low;
    int64_t high;
  };

  const op::Scan* scan;
  TablePtr table;
  std::vector<uint32_t> partitions;  // By index.
  std::vector<ValueRange> ranges;
};

// Binds each scan of `plan` to its table's current version and prunes its partitions, with the
// variables and the clock of this run. Fails where require_partition_filter is not met.
std::vector<ScanInput> PrepareScans(const Plan& plan, const Workspace& workspace,
                                    const RunContext& run);

}  // namespace bqemu
