#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "bqemu/catalog/table.h"

// What statements have done to a table's rows, for APPENDS and CHANGES.

namespace bqemu {

struct RowChange {
  enum class Kind : uint8_t { kInsert, kUpdate, kDelete };

  Kind kind;
  ChunkPtr rows;
};

// One statement's changes, linked to those before. The oldest entry stands for the table's creation
// or, once the log has outgrown its bounds, for all that is forgotten.
struct ChangeLog {
  Timestamp time;
  std::vector<RowChange> changes;
  TableData created_with;
  bool forgets = false;

  std::shared_ptr<const ChangeLog> earlier;
  size_t length = 0;
  int64_t replaced_bytes = 0;  // Of the rows that only the log may still hold.
};

using ChangeLogPtr = std::shared_ptr<const ChangeLog>;

// Whether updates and deletions are logged too.
bool HasChangeHistory(const TableDefinition& table);

ChangeLogPtr LogOf(const Table& table);
ChangeLogPtr ExtendLog(const Table& table, std::vector<RowChange> changes, int64_t replaced_bytes,
                       Timestamp now);

// A log with nothing from before `now`.
ChangeLogPtr ForgetLog(Timestamp now);

// The table's columns, then _CHANGE_TYPE and _CHANGE_TIMESTAMP.
TableDefinitionPtr DefineChanges(const TableDefinition& table);

// The rows logged from `start` until `end`, in the columns of DefineChanges.
TablePtr ReadChanges(const Table& table, bool only_inserts, std::optional<Timestamp> start,
                     std::optional<Timestamp> end, Timestamp now);

}  // namespace bqemu
