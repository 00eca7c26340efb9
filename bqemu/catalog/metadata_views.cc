#include "bqemu/catalog/metadata_views.h"

#include <algorithm>
#include <array>

#include "bqemu/catalog/describe.h"
#include "bqemu/metadata/ddl_text.h"

namespace bqemu {
namespace {

using enum ObjectKind;

std::vector<std::string> PartsOf(const ObjectName& name) {
  return {name.in.project, name.in.dataset, name.name};
}

std::vector<std::string> PartsOf(const ObjectName& first, const ObjectName& second) {
  return {first.in.project,  first.in.dataset,  first.name,
          second.in.project, second.in.dataset, second.name};
}

std::string_view YesNo(bool flag) { return flag ? "YES" : "NO"; }
std::string_view OrNullText(std::string_view text) { return text.empty() ? "NULL" : text; }

Value OptionOrNull(const OptionValues& options, std::string_view name) {
  const Value* value = FindOption(options, name);
  return value != nullptr ? *value : Value();
}

// Counted from 1.
Value PositionIn(const std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? Value() : Value(int64_t{found - names.begin() + 1});
}

template <void (*kDescribe)(const Table&, const TableDefinition&, MetadataRows&)>
void EachTable(const Dataset& dataset, MetadataRows& rows) {
  for (const TablePtr& table : dataset.tables) kDescribe(*table, *table->definition, rows);
}

void AddOptions(const std::vector<std::string>& owner, const OptionValues& options,
                MetadataRows& rows) {
  for (const auto& [name, value] : options) {
    rows.Add(owner, {{"option_name", name},
                     {"option_type", value.type().ToString()},
                     {"option_value", value.ToSql()}});
  }
}

void Columns(const Table& /*version*/, const TableDefinition& table, MetadataRows& rows) {
  int64_t position = 0;
  for (const ColumnSchema& column : table.columns) {
    const bool hidden = column.name == kPartitionTime;
    rows.Add(PartsOf(table.name),
             {{"column_name", column.name},
              {"ordinal_position", hidden ? Value() : Value(++position)},
              {"is_nullable", YesNo(!column.not_null && !column.type.is_array())},
              {"data_type", column.type.ToString()},
              {"is_generated", "NEVER"},
              {"is_hidden", YesNo(hidden)},
              {"is_system_defined", YesNo(hidden)},
              {"is_partitioning_column",
               YesNo(table.partitioning && table.partitioning->slot == column.slot)},
              {"clustering_ordinal_position", PositionIn(table.clustering, column.name)},
              {"collation_name", OrNullText(column.type.collation())},
              {"column_default", OrNullText(column.default_value.text)},
              {"rounding_mode", OptionOrNull(column.options, "rounding_mode")}});
  }
}

void AddFieldPaths(const ObjectName& table, const std::string& column, const std::string& path,
                   const ColumnSchema& field, MetadataRows& rows) {
  rows.Add(PartsOf(table), {{"column_name", column},
                            {"field_path", path},
                            {"data_type", field.type.ToString()},
                            {"description", OptionOrNull(field.options, "description")},
                            {"collation_name", OrNullText(field.type.collation())},
                            {"rounding_mode", OptionOrNull(field.options, "rounding_mode")}});
  for (const ColumnSchema& nested : field.fields)
    AddFieldPaths(table, column, path + "." + nested.name, nested, rows);
}

void ColumnFieldPaths(const Table& /*version*/, const TableDefinition& table, MetadataRows& rows) {
  for (const ColumnSchema& column : table.visible_columns())
    AddFieldPaths(table.name, column.name, column.name, column, rows);
}

void Tables(const Table& /*version*/, const TableDefinition& table, MetadataRows& rows) {
  const std::optional<ObjectName>& base = table.cloned_from;
  rows.Add(PartsOf(table.name),
           {{"table_type", table.TypeName()},
            {"managed_table_type", table.is_view() ? Value() : Value("NATIVE")},
            {"is_insertable_into", YesNo(table.kind == kTable)},
            {"is_fine_grained_mutations_enabled",
             YesNo(OptionOrNull(table.options, "enable_fine_grained_mutations").is_true())},
            {"is_typed", "NO"},
            {"is_change_history_enabled",
             YesNo(OptionOrNull(table.options, "enable_change_history").is_true())},
            {"creation_time", table.created},
            {"base_table_catalog", base ? Value(base->in.project) : Value()},
            {"base_table_schema", base ? Value(base->in.dataset) : Value()},
            {"base_table_name", base ? Value(base->name) : Value()},
            {"snapshot_time_ms", base ? Value(table.cloned_at) : Value()},
            {"ddl", DdlText(Describe(table))},
            {"default_collation_name", OrNullText(table.default_collation)}});
}

void TableOptions(const Table& /*version*/, const TableDefinition& table, MetadataRows& rows) {
  AddOptions(PartsOf(table.name), table.options, rows);
}

void Partitions(const Table& version, const TableDefinition& table, MetadataRows& rows) {
  const ColumnLayout layout = table.BilledLayout();
  const auto add = [&](const Partition& partition) {
    const int64_t bytes = partition.LogicalBytes(layout);
    rows.Add(PartsOf(table.name),
             {{"partition_id",
               table.partitioning ? Value(table.partitioning->IdOf(partition.key)) : Value()},
              {"total_rows", static_cast<int64_t>(partition.CountRows())},
              {"total_logical_bytes", bytes},
              {"total_billable_bytes", bytes},
              {"last_modified_time", partition.modified},
              {"storage_tier", "ACTIVE"}});
  };
  Table live = version;
  live.DropExpiredPartitions(rows.now());
  for (size_t i = 0; i < live.data.partition_count(); ++i) add(*live.data.partition(i));
  if (!table.is_view() && !table.partitioning && live.data.partition_count() == 0)
    add({.modified = live.modified});
}

void Views(const Table& /*version*/, const TableDefinition& table, MetadataRows& rows) {
  if (table.kind != kView) return;
  rows.Add(PartsOf(table.name),
           {{"view_definition", table.view.text}, {"use_standard_sql", "YES"}});
}

ObjectName ConstraintName(const TableDefinition& table, const KeyInfo& key) {
  return {table.name.in, table.name.name + "." + key.name};
}

void TableConstraints(const Table& /*version*/, const TableDefinition& table, MetadataRows& rows) {
  for (const KeyInfo& key : table.keys) {
    rows.Add(PartsOf(ConstraintName(table, key), table.name),
             {{"constraint_type", key.referenced_table ? "FOREIGN KEY" : "PRIMARY KEY"},
              {"is_deferrable", "NO"},
              {"initially_deferred", "NO"},
              {"enforced", "NO"}});
  }
}

void KeyColumnUsage(const Table& /*version*/, const TableDefinition& table, MetadataRows& rows) {
  for (const KeyInfo& key : table.keys) {
    for (const std::string& column : key.columns) {
      const Value position = PositionIn(key.columns, column);
      rows.Add(PartsOf(ConstraintName(table, key), table.name),
               {{"column_name", column},
                {"ordinal_position", position},
                {"position_in_unique_constraint", key.referenced_table ? position : Value()}});
    }
  }
}

void LegacyTables(const Table& version, const TableDefinition& table, MetadataRows& rows) {
  Table live = version;
  live.DropExpiredPartitions(rows.now());
  rows.Add(PartsOf(table.name), {{"creation_time", table.created.micros / 1000},
                                 {"last_modified_time", live.modified.micros / 1000},
                                 {"row_count", static_cast<int64_t>(live.data.row_count())},
                                 {"size_bytes", live.data.LogicalBytes(table.BilledLayout())},
                                 {"type", int64_t{table.is_view() ? 2 : 1}}});
}

Value TypeOrNull(const std::optional<Type>& type) {
  return type ? Value(type->ToString()) : Value();
}

void Routines(const Dataset& dataset, MetadataRows& rows) {
  for (const RoutinePtr& routine : dataset.routines) {
    rows.Add(PartsOf(routine->name, routine->name),
             {{"routine_type", ObjectKindName(routine->kind())},
              {"data_type",
               routine->kind() == kTableFunction ? Value() : TypeOrNull(routine->result_type)},
              {"routine_body", "SQL"},
              {"routine_definition", routine->syntax->body_text},
              {"created", routine->created},
              {"last_altered", routine->created},
              {"ddl", DdlText(Describe(*routine))}});
  }
}

void RoutineOptions(const Dataset& dataset, MetadataRows& rows) {
  for (const RoutinePtr& routine : dataset.routines)
    AddOptions(PartsOf(routine->name), routine->options, rows);
}

void Parameters(const Dataset& dataset, MetadataRows& rows) {
  constexpr std::array kModes = {"IN", "OUT", "INOUT"};
  for (const RoutinePtr& routine : dataset.routines) {
    if (routine->result_type) {
      rows.Add(PartsOf(routine->name), {{"ordinal_position", Value(0)},
                                        {"is_result", "YES"},
                                        {"data_type", TypeOrNull(routine->result_type)}});
    }
    int64_t position = 0;
    for (const ast::RoutineParameter& parameter : routine->syntax->parameters) {
      const std::optional<Type>& type = routine->parameter_types[position++];
      rows.Add(PartsOf(routine->name),
               {{"ordinal_position", position},
                {"parameter_mode", routine->kind() == kProcedure
                                       ? Value(kModes[static_cast<size_t>(parameter.mode)])
                                       : Value()},
                {"is_result", "NO"},
                {"parameter_name", parameter.name.name},
                {"data_type", type ? type->ToString() : "ANY TYPE"},
                {"is_aggregate", routine->kind() == kAggregateFunction
                                     ? Value(std::string(YesNo(!parameter.not_aggregate)))
                                     : Value()}});
    }
  }
}

void Schemata(const Dataset& dataset, MetadataRows& rows) {
  DatasetInfo definition = *dataset.definition;
  definition.options.emplace("location", Value("us"));
  rows.Add({definition.name.project, definition.name.dataset},
           {{"creation_time", definition.created},
            {"last_modified_time", definition.modified},
            {"location", definition.location()},
            {"ddl", DdlText(definition)},
            {"default_collation_name", OrNullText(definition.default_collation)}});
}

void SchemataOptions(const Dataset& dataset, MetadataRows& rows) {
  const DatasetDefinition& definition = *dataset.definition;
  AddOptions({definition.name.project, definition.name.dataset}, definition.options, rows);
}

#define BQEMU_TABLE "table_catalog table_schema table_name "
#define BQEMU_SPECIFIC "specific_catalog specific_schema specific_name "
#define BQEMU_CONSTRAINT "constraint_catalog constraint_schema constraint_name " BQEMU_TABLE
#define BQEMU_OPTION "option_name option_type option_value"

constexpr auto kSpecs = std::to_array<MetadataViewSpec>({
    {"COLUMNS",
     BQEMU_TABLE
     "column_name ordinal_position:INT64 is_nullable data_type is_generated "
     "generation_expression is_stored is_hidden is_updatable is_system_defined "
     "is_partitioning_column clustering_ordinal_position:INT64 collation_name column_default "
     "rounding_mode data_policies:NAMES policy_tags:STRINGS",
     EachTable<Columns>},
    {"COLUMN_FIELD_PATHS",
     BQEMU_TABLE "column_name field_path data_type description collation_name rounding_mode "
                 "data_policies:NAMES policy_tags:STRINGS",
     EachTable<ColumnFieldPaths>},
    {"TABLES",
     BQEMU_TABLE
     "table_type managed_table_type is_insertable_into "
     "is_fine_grained_mutations_enabled is_typed is_change_history_enabled creation_time:TIMESTAMP "
     "base_table_catalog base_table_schema base_table_name snapshot_time_ms:TIMESTAMP "
     "replica_source_catalog replica_source_schema replica_source_name replication_status "
     "replication_error ddl default_collation_name sync_status:JSON "
     "upsert_stream_apply_watermark:TIMESTAMP",
     EachTable<Tables>},
    {"TABLE_OPTIONS", BQEMU_TABLE BQEMU_OPTION, EachTable<TableOptions>},
    {"PARTITIONS",
     BQEMU_TABLE "partition_id total_rows:INT64 total_logical_bytes:INT64 "
                 "total_billable_bytes:INT64 last_modified_time:TIMESTAMP storage_tier",
     EachTable<Partitions>},
    {"VIEWS", BQEMU_TABLE "view_definition check_option use_standard_sql", EachTable<Views>},
    {"TABLE_CONSTRAINTS",
     BQEMU_CONSTRAINT "constraint_type is_deferrable initially_deferred enforced",
     EachTable<TableConstraints>},
    {"KEY_COLUMN_USAGE",
     BQEMU_CONSTRAINT "column_name ordinal_position:INT64 position_in_unique_constraint:INT64",
     EachTable<KeyColumnUsage>},
    {"ROUTINES",
     BQEMU_SPECIFIC
     "routine_catalog routine_schema routine_name routine_type data_type "
     "routine_body routine_definition external_language is_deterministic security_type "
     "created:TIMESTAMP last_altered:TIMESTAMP ddl connection",
     Routines},
    {"ROUTINE_OPTIONS", BQEMU_SPECIFIC BQEMU_OPTION, RoutineOptions},
    {"PARAMETERS",
     BQEMU_SPECIFIC "ordinal_position:INT64 parameter_mode is_result parameter_name data_type "
                    "parameter_default is_aggregate",
     Parameters},
    {"SCHEMATA",
     "catalog_name schema_name schema_owner creation_time:TIMESTAMP last_modified_time:TIMESTAMP "
     "location ddl default_collation_name sync_status:JSON",
     Schemata},
    {"SCHEMATA_OPTIONS", "catalog_name schema_name " BQEMU_OPTION, SchemataOptions},
    {"__TABLES__",
     "project_id dataset_id table_id creation_time:INT64 last_modified_time:INT64 row_count:INT64 "
     "size_bytes:INT64 type:INT64",
     EachTable<LegacyTables>},
});

}  // namespace

MetadataRows::MetadataRows(const TableDefinition& view, Timestamp now) : view_(view), now_(now) {
  for (const ColumnSchema& column : view.columns) columns_.emplace_back(column.type);
}

void MetadataRows::Add(const std::vector<std::string>& leading, std::initializer_list<Cell> cells) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Cell* cell = std::ranges::find(cells, view_.columns[i].name, &Cell::column);
    if (i < leading.size()) {
      columns_[i].AddText(leading[i]);
    } else if (cell != cells.end()) {
      columns_[i].AddValue(cell->value);
    } else {
      columns_[i].type().is_array() ? columns_[i].CloseArray() : columns_[i].AddNull();
    }
  }
}

Batch MetadataRows::Finish() {
  Batch batch{columns_[0].size()};
  for (ColumnBuilder& column : columns_) batch.columns.push_back(column.Finish());
  return batch;
}

std::span<const MetadataViewSpec> MetadataViewSpecs() { return kSpecs; }

}  // namespace bqemu
