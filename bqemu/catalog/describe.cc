#include "bqemu/catalog/describe.h"

namespace bqemu {

Schema Describe(std::span<const ColumnSchema> columns) {
  Schema schema;
  schema.reserve(columns.size());
  for (const ColumnSchema& column : columns) {
    schema.push_back({column.name, column.type, column.not_null, column.options,
                      std::string(column.default_value.text), Describe(column.fields)});
  }
  return schema;
}

TableInfo Describe(const TableDefinition& table) {
  TableInfo info{.name = table.name,
                 .kind = table.kind,
                 .schema = Describe(table.visible_columns()),
                 .clustering = table.clustering,
                 .keys = table.keys,
                 .default_collation = table.default_collation,
                 .options = table.options,
                 .view_sql = std::string(table.view.text),
                 .names_view_columns = table.names_view_columns,
                 .cloned_from = table.cloned_from,
                 .cloned_at = table.cloned_at,
                 .created = table.created};
  if (const std::optional<PartitionSpec>& spec = table.partitioning) {
    info.partitioning = {table.by_ingestion_time() ? "" : table.partition_column().name,
                         spec->unit};
    if (spec->is_range()) info.partitioning->ranges = {spec->start, spec->end, spec->step};
  }
  return info;
}

TableInfo Describe(const Table& table, Timestamp now) {
  Table live{table.definition, table.data};
  live.DropExpiredPartitions(now);
  TableInfo info = Describe(*table.definition);
  info.modified = table.modified;
  info.row_count = static_cast<int64_t>(live.data.row_count());
  info.logical_bytes = live.data.LogicalBytes(table.definition->BilledLayout());
  info.partition_count = static_cast<int64_t>(live.data.partition_count());
  return info;
}

RoutineInfo Describe(const Routine& routine) {
  RoutineInfo info{.name = routine.name,
                   .kind = routine.kind(),
                   .result_type = routine.result_type,
                   .body = std::string(routine.syntax->body_text),
                   .options = routine.options,
                   .created = routine.created};
  for (const ast::RoutineParameter& parameter : routine.syntax->parameters) {
    info.parameters.push_back({parameter.name.name, routine.parameter_types[info.parameters.size()],
                               static_cast<RoutineInfo::Parameter::Mode>(parameter.mode),
                               parameter.is_table, parameter.not_aggregate});
  }
  return info;
}

}  // namespace bqemu
