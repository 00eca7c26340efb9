#pragma once

#include "bqemu/optimizer/optimize.h"

namespace bqemu {

// The share of rows for which all of `conjuncts` hold, by a rule of thumb.
double GuessSelectivity(const Exprs& conjuncts);

// The same for the rows of a scan, on a sample of them. Conditions that need more than the row, or
// that fail, are still guessed at.
double SampleSelectivity(const Exprs& conjuncts, const op::Scan& scan, const TableData& data,
                         const RunContext& run);

}  // namespace bqemu
