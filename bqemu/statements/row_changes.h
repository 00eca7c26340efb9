#pragma once

#include "bqemu/statements/table_edit.h"

namespace bqemu {

// Carries out the actions that `rows`, the output of `dml`'s plan, asks for.
void ApplyRowChanges(const AnalyzedDml& dml, const Scheduler& scheduler, Stream rows,
                     TableEdit& edit, Statistics& statistics);

}  // namespace bqemu
