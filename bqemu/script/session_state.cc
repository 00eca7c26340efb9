#include "bqemu/script/session_state.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace bqemu {
namespace {

// For time travel, what a transaction has changed begins to exist at its commit.
Catalog Redated(const Catalog& before, const Catalog& after, Timestamp committed) {
  Catalog redated = after;
  for (const DatasetPtr& dataset : after.datasets()) {
    if (before.FindDataset(dataset->definition->name) == dataset.get()) continue;
    for (const TablePtr& table : dataset->tables) {
      if (before.FindTable(table->definition->name) == table) continue;
      auto version = std::make_shared<Table>(*table);
      version->modified = committed;
      redated.SetTable(table->definition->name, std::move(version));
    }
  }
  return redated;
}

}  // namespace

SessionState::SessionState(std::shared_ptr<DatabaseState> database, std::optional<std::string> id)
    : defaults(database->defaults), database_(std::move(database)), id_(std::move(id)) {}

Timestamp SessionState::ReadClock() {
  if (transaction_) return transaction_->began;
  if (database_->fixed_now) return *database_->fixed_now;
  const auto now = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch());
  return last_clock_ = {std::max<int64_t>(now.count(), last_clock_.micros + 1)};
}

void SessionState::Refresh(Timestamp now) {
  if (base_ == nullptr || (!transaction_ && !is_detached_)) {
    if (CatalogPtr current = database_->store.Snapshot(); current != base_) {
      base_ = std::move(current);
      workspace_.permanent = *base_;
    }
  }
  workspace_.permanent.DropExpiredTables(now);
}

std::optional<std::string> SessionState::Publish(const Catalog& changed, bool has_turn) {
  WriterTurn turn(database_->writers);
  if (!has_turn) turn.Take();
  return database_->store.Commit(base_, changed);
}

bool SessionState::Adopt(Workspace changed, const WriterTurn& turn) {
  const bool publishes =
      !transaction_ && !is_detached_ &&
      !std::ranges::equal(changed.permanent.datasets(), workspace_.permanent.datasets());
  if (publishes && Publish(changed.permanent, turn.is_taken())) return false;
  workspace_ = std::move(changed);
  return true;
}

void SessionState::Begin(Timestamp now) {
  if (transaction_)
    Fail(
        "Transaction cannot be started while another transaction is active; nested transactions "
        "are not supported");
  Refresh(now);
  transaction_ = {now, workspace_};
  workspace_.in_transaction = true;
}

void SessionState::Commit() {
  if (!transaction_) Fail("COMMIT TRANSACTION cannot be run without an active transaction");
  Workspace before = std::exchange(transaction_, std::nullopt)->before;
  Workspace changed = std::exchange(workspace_, std::move(before));
  changed.permanent = Redated(workspace_.permanent, changed.permanent, ReadClock());
  if (const auto conflict = is_detached_ ? std::nullopt : Publish(changed.permanent, false))
    Fail("Transaction is aborted due to concurrent update against table %s.", *conflict);
  changed.in_transaction = false;
  workspace_ = std::move(changed);
}

void SessionState::Rollback() {
  if (!transaction_) Fail("ROLLBACK TRANSACTION cannot be run without an active transaction");
  workspace_ = std::move(transaction_->before);
  transaction_.reset();
}

}  // namespace bqemu
