#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/statusor.h>

#include "bqemu/options.h"
#include "bqemu/result.h"

namespace bqemu {

struct DatabaseState;
class SessionState;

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

  // An independent database with the same content and options. It shares the rows until either
  // changes them, so it takes the same few microseconds for any amount of data.
  Database Fork() const;

  // The most memory that rows and running statements have held at once, with those of any forks.
  size_t peak_memory_bytes() const;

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

 private:
  std::unique_ptr<SessionState> state_;
};

// Reads a value from text, given its type as SQL spells it. Scalars are as CAST reads them, BYTES
// are base64, arrays and structs are JSON, and NULL is that word.
absl::StatusOr<Value> ParseValue(std::string_view type, std::string_view text);

}  // namespace bqemu
