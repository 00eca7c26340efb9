#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/metadata/descriptions.h"
#include "bqemu/storage/table_data.h"
#include "bqemu/syntax/ast_statement.h"
#include "bqemu/types/value.h"

// What DDL says about datasets, tables and routines. Their text points into the script that made
// them, which they keep alive.

namespace bqemu {

using ScriptPtr = std::shared_ptr<const ast::Script>;

class ThreadPool;

// A role and who has it, as GRANT recorded it.
using Grants = std::vector<std::pair<std::string, std::string>>;

struct DatasetDefinition : DatasetInfo {
  Grants grants;
};

struct ColumnSchema {
  std::string name;
  Type type;  // With its parameters.
  bool not_null = false;
  OptionValues options;
  std::vector<ColumnSchema> fields;  // Of a STRUCT, or of an ARRAY of them.
  ColumnSlot slot = 0;
  ast::WrittenExpr default_value;
  ScriptPtr default_script;

  // A column with nothing but a name and a type, at every depth.
  static ColumnSchema Of(std::string name, Type type);
};

inline constexpr std::string_view kPartitionTime = "_PARTITIONTIME";
inline constexpr std::string_view kPartitionDate = "_PARTITIONDATE";

struct IndexDefinition {
  ObjectKind kind;
  std::string name;
};

// A table, a view or a snapshot.
struct TableDefinition {
  ObjectName name;
  ObjectKind kind = ObjectKind::kTable;
  std::vector<ColumnSchema> columns;  // Ends with _PARTITIONTIME if the table has it.
  ColumnSlot next_slot = 0;
  std::optional<PartitionSpec> partitioning;
  std::vector<std::string> clustering;
  std::vector<KeyInfo> keys;
  std::vector<IndexDefinition> indexes;
  std::string default_collation;
  OptionValues options;
  Grants grants;
  Timestamp created;
  uint64_t creation_order = 0;  // In its dataset, for when the clock stands still.

  std::optional<ObjectName> cloned_from;
  Timestamp cloned_at;

  ast::QueryStatement view;
  ScriptPtr view_script;
  bool names_view_columns = false;

  // Of an external table, whose files are read again for each statement.
  std::function<TableData(const TableDefinition&, ThreadPool*)> read_files;

  bool is_view() const { return view.query != nullptr; }
  bool by_ingestion_time() const {
    return partitioning && !columns.empty() && columns.back().slot == partitioning->slot &&
           columns.back().name == kPartitionTime;
  }
  std::span<const ColumnSchema> visible_columns() const {
    return std::span(columns).first(columns.size() - (by_ingestion_time() ? 1 : 0));
  }

  // In any letter case. Null if there is none.
  const ColumnSchema* FindColumn(std::string_view column) const;
  const KeyInfo* FindKey(std::string_view key) const;

  // Requires partitioning.
  const ColumnSchema& partition_column() const;

  // Empty for an unpartitioned table.
  std::string PartitionId(PartitionKey key) const {
    return partitioning ? partitioning->IdOf(key) : "";
  }

  // Of all columns, and of those whose bytes count.
  ColumnLayout Layout() const;
  ColumnLayout BilledLayout() const;

  void AddColumn(ColumnSchema column);

  // As INFORMATION_SCHEMA.TABLES has it: "BASE TABLE", "VIEW" and so on.
  std::string_view TypeName() const;

  // For a statement that is meant for another kind of table.
  [[noreturn]] void RejectKind() const;
};

// A function of any kind, or a procedure.
struct Routine {
  ObjectName name;
  const ast::CreateRoutine* syntax = nullptr;
  ScriptPtr script;
  std::vector<std::optional<Type>> parameter_types;  // Empty for ANY TYPE.
  std::optional<Type> result_type;                   // If it is declared.
  OptionValues options;
  Timestamp created;

  ObjectKind kind() const { return syntax->creation.kind; }
};

using TableDefinitionPtr = std::shared_ptr<const TableDefinition>;
using RoutinePtr = std::shared_ptr<const Routine>;

}  // namespace bqemu
