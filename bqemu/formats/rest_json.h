#pragma once

#include <cstddef>
#include <ostream>
#include <span>
#include <string>

#include "bqemu/base/statistics.h"
#include "bqemu/column/batch.h"

// Results in the field names and value spellings of BigQuery's REST API.

namespace bqemu {

// Writes one line: the members of a jobs.query response, after {"script":`script`. `rows` may be
// null.
void WriteRestResult(std::ostream& out, size_t script, const Statistics& statistics,
                     const RowSet* rows);

void WriteRestError(std::ostream& out, size_t script, std::string_view reason,
                    std::string_view message);

}  // namespace bqemu
