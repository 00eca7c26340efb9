#include "bqemu/script/session_state.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace bqemu {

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

bool SessionState::Adopt(Workspace changed) {
  const bool publishes =
      !transaction_ && !is_detached_ &&
      !std::ranges::equal(changed.permanent.datasets(), workspace_.permanent.datasets());
  if (publishes && database_->store.Commit(base_, changed.permanent)) return false;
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
  const std::optional<std::string> conflict =
      is_detached_ ? std::nullopt : database_->store.Commit(base_, workspace_.permanent);
  if (conflict) {
    Rollback();
    Fail("Transaction is aborted due to concurrent update against table %s.", *conflict);
  }
  workspace_.in_transaction = false;
  transaction_.reset();
}

void SessionState::Rollback() {
  if (!transaction_) Fail("ROLLBACK TRANSACTION cannot be run without an active transaction");
  workspace_ = std::move(transaction_->before);
  transaction_.reset();
}

}  // namespace bqemu
