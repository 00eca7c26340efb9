#pragma once

#include <absl/functional/function_ref.h>

#include "bqemu/formats/row_reader.h"
#include "bqemu/statements/context.h"

// Moves rows into and out of tables without SQL, as BigQuery's load and copy jobs do. A table's
// name may end in "$" and a partition's id.

namespace bqemu {

// `read` is told the schema that its rows must have, if there is one. Columns that they lack get
// their defaults.
void LoadRows(const Destination& destination, absl::FunctionRef<RowSet(const ReadRequest&)> read,
              const StatementContext& context);

// For rows whose types must be the table's.
void WriteRows(const Destination& destination, const RowSet& rows, const StatementContext& context);

// Free of charge, and with no filter required.
RowSet ReadStoredRows(const ObjectName& name, bool with_partition_times,
                      const StatementContext& context);

// With the size of just the partition that is named, if one is.
TableInfo DescribeStored(const ObjectName& name, const Workspace& workspace, Timestamp now);

// A table of any kind, or a partition.
void RemoveTable(const ObjectName& name, const StatementContext& context);

}  // namespace bqemu
