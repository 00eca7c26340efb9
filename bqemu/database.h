#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/statusor.h>

#include "bqemu/base/status.h"
#include "bqemu/loader.h"
#include "bqemu/metadata.h"
#include "bqemu/options.h"
#include "bqemu/result.h"

namespace bqemu {

struct DatabaseState;

// Datasets, tables and routines, in memory. Any number of threads may use one at once.
class Database {
 public:
  explicit Database(const Options& options = {});
  Database(Database&&) noexcept = default;
  Database& operator=(Database&&) noexcept = default;

  // Runs `script` as one BigQuery job and returns the result of its last statement. A statement
  // that fails changes nothing; those committed before it stay committed. Variables, temporary
  // tables and an open transaction end with the script.
  absl::StatusOr<Result> Run(std::string_view script, const QueryOptions& options = {});

  // What can be done without SQL.
  Metadata metadata() const { return Metadata(state_); }
  Loader loader() { return Loader(state_); }

  // An independent database with the same content and options. It shares the rows until either
  // changes them, so it takes the same few microseconds for any amount of data.
  Database Fork() const;

  // The same with other options, but for `threads` and `memory_limit`, which forks share.
  Database Fork(const Options& options) const;

  // Takes on the content of another, such as an earlier fork.
  void Restore(const Database& other);

  // What rows and running statements hold, with those of any forks, and the most that they have
  // held at once since the last reset.
  size_t memory_bytes() const;
  size_t peak_memory_bytes() const;
  void ResetPeakMemory();

 private:
  friend class Session;
  explicit Database(std::shared_ptr<DatabaseState> state) : state_(std::move(state)) {}

  std::shared_ptr<DatabaseState> state_;
};

// Runs scripts against a Database. Variables, temporary tables and an open transaction last as long
// as the session. Use a session from one thread at a time; any number may share a database.
class Session {
 public:
  explicit Session(Database& database);
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();  // Rolls back an open transaction.

  absl::StatusOr<Result> Run(std::string_view script, const QueryOptions& options = {});

  // These see the session's temporary tables, and take part in its transaction.
  Metadata metadata() const;
  Loader loader();

  const std::string& id() const;  // As @@session_id has it.

 private:
  std::unique_ptr<SessionState> state_;
};

// Reads a value from text, given its type as SQL spells it. Scalars are as CAST reads them, BYTES
// are base64, arrays and structs are JSON, and NULL is that word.
absl::StatusOr<Value> ParseValue(std::string_view type, std::string_view text);

// Whether `script` stops in the middle of a statement, a block, a string or a comment.
bool IsUnfinished(std::string_view script);

// In capitals, and in order.
std::vector<std::string> BuiltinFunctionNames();

}  // namespace bqemu
