#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/base/object_name.h"

namespace bqemu {

struct DmlStatistics {
  int64_t inserted = 0;
  int64_t updated = 0;
  int64_t deleted = 0;

  int64_t affected() const { return inserted + updated + deleted; }
};

// By their ids, such as "20240615". That of an unpartitioned table is empty.
struct PartitionUse {
  std::set<std::string> read;
  std::set<std::string> rewritten;
};

// What a statement did and cost, or the sum for a script.
struct Statistics {
  // As BigQuery names it: "SELECT", "CREATE_TABLE_AS_SELECT", "SCRIPT".
  std::string statement_type;
  int64_t bytes_processed = 0;
  int64_t bytes_billed = 0;
  int64_t partitions_read = 0;  // An unpartitioned table has one.
  int64_t partitions_rewritten = 0;
  int64_t bytes_inserted = 0;
  std::optional<DmlStatistics> dml;
  std::vector<int64_t> rows_by_clause;  // That each WHEN of a MERGE applied to.
  std::chrono::nanoseconds elapsed{0};

  // What it wrote to or defined. A dataset has an empty `name`.
  std::optional<ObjectName> target;
  std::string_view ddl_operation;  // "CREATE", "REPLACE", "ALTER", "DROP" or "SKIP".

  // These only if they were asked for.
  std::string plan;
  std::map<ObjectName, PartitionUse> tables;

  // Adds the bytes, partitions and tables.
  void Add(const Statistics& other);
};

}  // namespace bqemu
