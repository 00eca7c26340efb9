#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "bqemu/base/memory_pool.h"
#include "bqemu/base/thread_pool.h"
#include "bqemu/catalog/store.h"
#include "bqemu/script/variables.h"
#include "bqemu/script/writer_turn.h"
#include "bqemu/statements/context.h"

namespace bqemu {

struct DatabaseSettings {
  NameDefaults defaults;
  std::optional<Timestamp> fixed_now;
  uint64_t seed = 0;
  std::optional<uint64_t> shuffle;
  std::optional<std::chrono::nanoseconds> timeout;
  RunSettings run;  // What a job starts from.
};

// What all sessions of one database share.
struct DatabaseState : DatabaseSettings {
  std::shared_ptr<ThreadPool> threads;  // Shared with forks, as the memory is.
  std::shared_ptr<MemoryPool> memory;
  Store store;
  std::atomic<uint64_t> jobs = 0;
  std::timed_mutex writers;
};

// What lasts from one statement to the next: for a session, also from one script to the next.
class SessionState {
 public:
  SessionState(std::shared_ptr<DatabaseState> database, std::optional<std::string> id);

  DatabaseState& database() const { return *database_; }
  const std::shared_ptr<DatabaseState>& shared_database() const { return database_; }
  const std::optional<std::string>& id() const { return id_; }  // Empty for a script on its own.

  // The time for a new statement. It stands still in a transaction, and otherwise never repeats.
  Timestamp ReadClock();

  // As of the last Refresh, which catches up with other sessions unless a transaction is open.
  Workspace& workspace() { return workspace_; }
  void Refresh(Timestamp now);

  // Makes `changed` the workspace, and outside a transaction commits it. Returns false, having
  // done nothing, if another session got there first.
  bool Adopt(Workspace changed, const WriterTurn& turn);

  bool in_transaction() const { return transaction_.has_value(); }
  void Begin(Timestamp now);
  void Commit();
  void Rollback();

  // From now on nothing is committed, for a dry run.
  void Detach() { is_detached_ = true; }

  VariableStack variables;
  NameDefaults defaults;
  TimeZone zone;
  std::string zone_name = "UTC";
  Value query_label = Value::Null(TypeKind::kString);
  Value reservation = Value::Null(TypeKind::kString);
  Value location{"US"};
  std::string transaction_id;  // Of the last one that began.

 private:
  struct Transaction {
    Timestamp began;
    Workspace before;
  };

  // Returns the name of an object that another session has changed meanwhile, if that prevents it.
  std::optional<std::string> Publish(const Catalog& changed, bool has_turn);

  std::shared_ptr<DatabaseState> database_;
  std::optional<std::string> id_;
  CatalogPtr base_;  // The snapshot that the workspace started from.
  Workspace workspace_;
  std::optional<Transaction> transaction_;
  bool is_detached_ = false;
  Timestamp last_clock_{0};
};

}  // namespace bqemu
