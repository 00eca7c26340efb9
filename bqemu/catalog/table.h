#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "bqemu/catalog/definitions.h"
#include "bqemu/storage/table_data.h"

namespace bqemu {

inline constexpr int64_t kTimeTravelWindow = 7 * kMicrosPerDay;

struct ChangeLog;
struct Table;
using TablePtr = std::shared_ptr<const Table>;

// One version of a table: immutable, and linked to the versions before it for time travel.
struct Table {
  TableDefinitionPtr definition;
  TableData data;
  Timestamp modified;
  std::shared_ptr<const ChangeLog> log;  // Null until it is first changed.

  TablePtr previous;
  bool history_cut = false;  // Whether the table is older than the oldest version linked.
  size_t history_length = 0;
  int64_t history_bytes = 0;  // Of the rows that only earlier versions hold.

  // Makes this the version after `old`, from which it replaces `replaced_bytes`. History is
  // bounded in versions and in bytes, and keeps one version for each moment.
  void Succeed(const TablePtr& old, int64_t replaced_bytes);

  // The partitions, by index, that partition_expiration_days has left by `now`, and those that it
  // has removed.
  std::vector<uint32_t> LivePartitions(Timestamp now) const;
  std::pair<size_t, size_t> ExpiredPartitions(Timestamp now) const;
  void DropExpiredPartitions(Timestamp now);
};

// The version that was current at `moment`. Fails if there is none.
TablePtr VersionAt(const TablePtr& table, Timestamp moment, Timestamp now);

}  // namespace bqemu
