#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bqemu/base/cancellation.h"
#include "bqemu/base/coverage.h"
#include "bqemu/metadata/child_job.h"
#include "bqemu/metadata/transfer.h"
#include "bqemu/result.h"
#include "bqemu/types/value.h"

namespace bqemu {

// How a Database behaves.
struct Options {
  // The project of names that have none.
  std::string project = "bqemu";

  // If set, this dataset exists from the start and is that of names that have none.
  std::string dataset;

  // If set, the clock stands still at this time.
  std::optional<Timestamp> now;

  // If set, RAND() and GENERATE_UUID() repeat from run to run, with any number of threads.
  std::optional<uint64_t> seed;

  // How many threads a large statement may use. Zero means one for each core.
  size_t threads = 0;

  // In bytes, for rows and running statements. Zero means four fifths of what the machine or its
  // container has.
  size_t memory_limit = 0;

  // Of each script or load.
  std::optional<std::chrono::nanoseconds> timeout;

  // If set, rows are permuted with this seed wherever BigQuery promises no order.
  std::optional<uint64_t> shuffle;

  FileSupport files;

  // For testing bqemu itself. Results must not depend on these.
  struct Internals {
    bool optimizes = true;
    size_t batch_rows = 0;  // Zero for the usual.
    size_t piece_rows = 0;
  } internals;
};

// How one script runs.
struct QueryOptions {
  // The values of @name, or with empty names, of each ? in turn.
  std::vector<std::pair<std::string, Value>> parameters;

  // Reports each statement's cost and result columns, and changes nothing.
  bool dry_run = false;

  // A statement that would be billed for more fails before it runs.
  std::optional<int64_t> maximum_bytes_billed;

  // Fills in Statistics::plan.
  bool explain = false;

  // Fills in Statistics::tables.
  bool lists_tables = false;

  // For this script, in place of the database's own. An empty dataset means none.
  std::optional<std::string> project;
  std::optional<DatasetName> dataset;
  std::optional<std::chrono::nanoseconds> timeout;

  // The script must then be one query, whose rows also go there.
  std::optional<Destination> destination;

  // Counts what runs of scripts that have a `name`, and of the procedures that those created.
  Coverage* coverage = nullptr;
  std::string name;

  // Another thread may use this to stop the script. It must outlive the call.
  const Cancellation* cancellation = nullptr;

  // Called after each query, DML, DDL or ASSERT statement that succeeds.
  std::function<void(const Result&)> on_statement;

  // Called for all that BigQuery would run as a job or a child job, even if it fails.
  std::function<void(const Result&, const ChildJob&)> on_child_job;

  // For @@script.job_id, and for the ids of child jobs. Empty to have one made.
  std::string job_id;
};

}  // namespace bqemu
