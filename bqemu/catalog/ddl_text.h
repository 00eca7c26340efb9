#pragma once

#include <string>

#include "bqemu/catalog/definitions.h"

// Statements that would create an object again, for INFORMATION_SCHEMA's `ddl` columns.

namespace bqemu {

std::string DdlText(const DatasetDefinition& dataset);
std::string DdlText(const TableDefinition& table);
std::string DdlText(const Routine& routine);

// What follows PARTITION BY. Requires a partitioned table.
std::string PartitionExpressionText(const TableDefinition& table);

}  // namespace bqemu
