#pragma once

#include <span>

#include "bqemu/statements/context.h"

// Builds and checks the parts of a table's definition, for CREATE and ALTER.

namespace bqemu {

// With the table's default collation and rounding mode.
ColumnSchema DefineColumn(const ast::ColumnDefinition& written, const TableDefinition& table,
                          const StatementContext& context);

// Brings the types of a column and its fields into line with their options and the table's.
void ApplyColumnDefaults(ColumnSchema& column, const TableDefinition& table, bool collates);

// The names, depth and number of all columns. `verb` is such as "CREATE TABLE".
void CheckColumns(const TableDefinition& table, std::string_view verb, Position position);

void DefinePartitioning(const ast::Expr& written, TableDefinition& table);
void DefineClustering(const ast::Path& columns, TableDefinition& table);
void DefineKey(const ast::KeyConstraint& written, TableDefinition& table,
               const StatementContext& context);

// Options that need a certain kind of partitioning.
void CheckPartitionOptions(const TableDefinition& table);

// "interval(type:day,field:d) clustering(a,b)", as BigQuery's refusal to replace a table has it.
std::string DescribePartitioning(const TableDefinition& table);

// Fails unless there is one.
const ColumnSchema& GetColumn(const TableDefinition& table, const ast::Identifier& name);

}  // namespace bqemu
