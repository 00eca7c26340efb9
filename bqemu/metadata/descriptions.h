#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/base/object_name.h"
#include "bqemu/types/date_part.h"
#include "bqemu/types/value.h"

// Datasets, tables and routines as plain values, to be looked at or to have one made from.

namespace bqemu {

// What OPTIONS(...) sets, by name in lower case. None is NULL.
using OptionValues = std::map<std::string, Value, std::less<>>;

// Null if it is not set.
const Value* FindOption(const OptionValues& options, std::string_view name);

struct DatasetInfo {
  DatasetName name;
  std::string default_collation;
  OptionValues options;
  Timestamp created;
  Timestamp modified;

  bool ignores_case() const;
  std::string location() const;
};

struct ColumnInfo {
  std::string name;
  Type type;  // With its parameters and collation.
  bool not_null = false;
  OptionValues options;
  std::string default_sql;
  std::vector<ColumnInfo> fields;  // Of a STRUCT, or of an ARRAY of them.

  // A column with nothing but a name and a type, at every depth.
  static ColumnInfo Of(std::string name, Type type);
};

using Schema = std::vector<ColumnInfo>;

Schema SchemaOf(std::span<const Field> fields);
Type StructOf(const Schema& schema);

// In any letter case. Null if there is none.
const ColumnInfo* FindColumn(const Schema& schema, std::string_view name);

struct Partitioning {
  struct Ranges {
    int64_t start;
    int64_t end;
    int64_t step;

    friend bool operator==(const Ranges&, const Ranges&) = default;
  };

  std::string column;  // Empty for ingestion time.
  DatePart unit = DatePart::kDay;
  std::optional<Ranges> ranges;

  friend bool operator==(const Partitioning&, const Partitioning&) = default;
};

struct KeyInfo {
  std::string name;
  std::vector<std::string> columns;
  std::optional<ObjectName> referenced_table;  // Empty for the primary key.
  std::vector<std::string> referenced_columns;
};

// Of a table of any kind, or a view.
struct TableInfo {
  ObjectName name;
  ObjectKind kind = ObjectKind::kTable;
  Schema schema;
  std::optional<Partitioning> partitioning;
  std::vector<std::string> clustering;
  std::vector<KeyInfo> keys;
  std::string default_collation;
  OptionValues options;
  std::string view_sql;
  bool names_view_columns = false;        // Rather than leave that to its query.
  std::optional<ObjectName> cloned_from;  // Of a clone or a snapshot.
  Timestamp cloned_at;

  // The database keeps these.
  Timestamp created;
  Timestamp modified;
  int64_t row_count = 0;
  int64_t logical_bytes = 0;
  int64_t partition_count = 0;
};

// Of a function of any kind, or a procedure.
struct RoutineInfo {
  struct Parameter {
    enum class Mode : uint8_t { kIn, kOut, kInOut };

    std::string name;
    std::optional<Type> type;  // Empty for ANY TYPE; a STRUCT of the columns for a table.
    Mode mode = Mode::kIn;
    bool is_table = false;
    bool not_aggregate = false;
  };

  ObjectName name;
  ObjectKind kind = ObjectKind::kFunction;
  std::vector<Parameter> parameters;
  std::optional<Type> result_type;  // If it is declared.
  std::string body;
  OptionValues options;
  Timestamp created;
};

}  // namespace bqemu
