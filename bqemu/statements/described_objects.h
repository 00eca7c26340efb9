#pragma once

#include "bqemu/metadata/descriptions.h"
#include "bqemu/statements/context.h"

// Makes and changes objects from their descriptions. Each is turned into DDL, so that it meets the
// same checks.

namespace bqemu {

void Create(const DatasetInfo& dataset, const StatementContext& context);
void Create(const TableInfo& table, const StatementContext& context, bool or_replace = false);
void Create(const RoutineInfo& routine, const StatementContext& context, bool or_replace = false);

// What it holds stays. A table may gain columns and fields, and lose NOT NULL.
void Update(const DatasetInfo& dataset, const StatementContext& context);
void Update(const TableInfo& table, const StatementContext& context);

}  // namespace bqemu
