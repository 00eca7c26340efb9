#pragma once

#include "bqemu/catalog/table.h"
#include "bqemu/metadata/descriptions.h"

namespace bqemu {

Schema Describe(std::span<const ColumnSchema> columns);
TableInfo Describe(const TableDefinition& table);  // Without what depends on its rows.
TableInfo Describe(const Table& table, Timestamp now);
RoutineInfo Describe(const Routine& routine);

}  // namespace bqemu
