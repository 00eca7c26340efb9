#pragma once

#include "bqemu/statements/context.h"

namespace bqemu {

// Makes an external table read the files that its options name, and gives it their columns if it
// has none.
void AttachFiles(TableDefinition& table, const StatementContext& context);

}  // namespace bqemu
