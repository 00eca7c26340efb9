#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "bqemu/analyzer/analyzer.h"

// The values that INSERT and UPDATE give a table's columns. Each list has one entry for each of
// them.

namespace bqemu::analysis {

// The columns that an INSERT lists, by index; all of them if it lists none.
std::vector<size_t> ResolveInsertColumns(const TableDefinition& table, const ast::Path& listed,
                                         Position position);

// Columns that are not `listed` get their defaults.
Exprs ResolveInsertRow(const Context& context, const TableDefinition& table,
                       std::span<const size_t> listed, const ast::ValuesRow& row);
Exprs ResolveInsertFrom(Analyzer& analyzer, const TableDefinition& table,
                        std::span<const size_t> listed, const NamedColumns& source,
                        Position position);

// `target` names the table's own columns. Columns that are not set get null.
Exprs ResolveUpdates(const Context& context, const TableDefinition& table, const Names& target,
                     std::span<const ast::Assignment> assignments);

}  // namespace bqemu::analysis
