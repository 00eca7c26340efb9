#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/statusor.h>

#include "bqemu/base/cancellation.h"
#include "bqemu/metadata/transfer.h"
#include "bqemu/result.h"

namespace bqemu {

struct DatabaseState;
struct ReadRequest;
class SessionState;

// Moves rows into and out of a database's tables. A load matches columns by name, takes all rows or
// none, and counts them in its result's Statistics::dml.
class Loader {
 public:
  // Another thread may then use `cancellation`, which must outlive the loads.
  Loader CancelledBy(const Cancellation* cancellation) const;

  // Appends a CSV, TSV, JSON, YAML or Parquet file to a table such as "shop.orders". What is
  // missing is created: the dataset, and the table from STEM.schema.json beside the file or else
  // from the rows.
  absl::StatusOr<Result> LoadFile(std::string_view table, const std::string& path,
                                  const ReadOptions& options = {});

  // The same for text. `name` is for messages, and its extension for the format.
  absl::StatusOr<Result> LoadText(std::string_view table, std::string name, std::string_view text,
                                  const ReadOptions& options = {});

  // The same for an Arrow C stream, which it releases.
  absl::StatusOr<Result> LoadArrow(std::string_view table, ArrowArrayStream& stream);

  // Writes a result's rows, whose types must be the table's.
  absl::StatusOr<Result> Write(const Destination& destination, const Result& rows);

  // The general form, for the readers in formats/. `read` may be called more than once.
  absl::StatusOr<Result> Load(const Destination& destination,
                              const std::function<RowSet(const ReadRequest&)>& read);

  // Where the first three would put rows.
  absl::StatusOr<Destination> Prepare(std::string_view table, const std::string& path = "");

  // A table's rows, or with "$" and an id one partition's, free of charge. If asked for, any
  // _PARTITIONTIME is the last column.
  absl::StatusOr<Result> ReadTable(const ObjectName& name, bool with_partition_times = false) const;

 private:
  friend class Database;
  friend class Session;
  explicit Loader(std::shared_ptr<DatabaseState> state, SessionState* session = nullptr)
      : state_(std::move(state)), session_(session) {}

  std::shared_ptr<DatabaseState> state_;
  SessionState* session_;
  const Cancellation* cancellation_ = nullptr;
};

}  // namespace bqemu
