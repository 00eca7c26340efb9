#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace bqemu {

struct DmlStatistics {
  int64_t inserted = 0;
  int64_t updated = 0;
  int64_t deleted = 0;

  int64_t affected() const { return inserted + updated + deleted; }
};

// What a statement did and cost, or the sum for a script.
struct Statistics {
  std::string
      statement_type;  // As BigQuery names it: "SELECT", "CREATE_TABLE_AS_SELECT", "SCRIPT".
  int64_t bytes_processed = 0;
  int64_t bytes_billed = 0;
  int64_t partitions_read = 0;  // An unpartitioned table has one.
  int64_t partitions_rewritten = 0;
  std::optional<DmlStatistics> dml;
  std::chrono::nanoseconds elapsed{0};
  std::string plan;  // If it was asked for.
};

}  // namespace bqemu
