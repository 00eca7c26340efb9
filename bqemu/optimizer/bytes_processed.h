#pragma once

#include <cstdint>
#include <span>

#include "bqemu/optimizer/scan_inputs.h"

namespace bqemu {

struct QueryCost {
  int64_t bytes_processed = 0;
  int64_t bytes_billed = 0;
  int64_t partitions_read = 0;
};

// What BigQuery would charge: the logical size of the set of (table, partition, leaf column) that
// the scans need. It is known before anything runs.
QueryCost MeasureCost(const Plan& plan, std::span<const ScanInput> inputs);

}  // namespace bqemu
