#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <span>
#include <string>

#include "bqemu/base/statistics.h"
#include "bqemu/column/batch.h"

// Results in the field names and value spellings of BigQuery's REST API.

namespace bqemu {

enum class RestTimestamps : uint8_t { kSeconds, kMicros, kIso };

// Writes [{"f":[{"v":...}]},...] for up to `count` rows from `first`, but stops after `most_bytes`.
// Returns how many it wrote.
size_t AppendRestRows(std::string& out, const RowSet& rows, size_t first, size_t count,
                      size_t most_bytes, RestTimestamps timestamps);

// The members that tell what DML has changed, without braces around them.
std::string DmlMembersJson(const DmlStatistics& dml);

// Writes one line: the members of a jobs.query response, after {"script":`script`. `rows` may be
// null.
void WriteRestResult(std::ostream& out, size_t script, const Statistics& statistics,
                     const RowSet* rows);

void WriteRestError(std::ostream& out, size_t script, std::string_view reason,
                    std::string_view message);

}  // namespace bqemu
