#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "bqemu/formats/rest_json.h"
#include "bqemu/server/routes.h"

// Pages of rows, from tables and from the results of queries.

namespace bqemu::server {

// Where a query's result can be read as a table, whose name is the job's id.
inline constexpr std::string_view kResultsDataset = "_bqemu_results";

// Rather than a query's result, or the list of partitions "table$__PARTITIONS_SUMMARY__".
bool IsStored(const ObjectName& table);

Result RowsOf(World& world, const ObjectName& table);

struct PageRequest {
  size_t first = 0;
  size_t count = SIZE_MAX;
  RestTimestamps timestamps = RestTimestamps::kSeconds;

  static PageRequest OfQuery(const Call& call);
  static PageRequest OfBody(const Document& body);
};

// Adds "totalRows", "rows" and "pageToken" to the JSON object in `body`, which has other members.
void AddPage(std::string& body, const RowSet& rows, PageRequest page);

}  // namespace bqemu::server
