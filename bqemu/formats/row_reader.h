#pragma once

#include <vector>

#include "bqemu/base/thread_pool.h"
#include "bqemu/column/batch.h"
#include "bqemu/formats/source.h"

namespace bqemu {

struct ReadRequest {
  const Schema* schema = nullptr;  // Null to have it detected, from all the rows.
  bool extends_schema = false;     // With what it lacks, rather than fail.
  const FileSupport* files = nullptr;
  ThreadPool* threads = nullptr;
};

// The rows of one or more files, in just the columns that they name. A bad cell fails with its
// file, line and column.
RowSet ReadRows(std::vector<Source> sources, const ReadOptions& options,
                const ReadRequest& request);

}  // namespace bqemu
