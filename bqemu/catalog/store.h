#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "bqemu/catalog/catalog.h"

namespace bqemu {

using CatalogPtr = std::shared_ptr<const Catalog>;

// The one thing in a database that changes: which catalog is current. Any thread may use it.
class Store {
 public:
  explicit Store(CatalogPtr root) : root_(std::move(root)) {}

  CatalogPtr Snapshot() const {
    const std::lock_guard lock(mutex_);
    return root_;
  }

  // Publishes what turned the snapshot `base` into `changed`. If another writer has changed one of
  // the same objects since, it publishes nothing and returns that object's name.
  std::optional<std::string> Commit(const CatalogPtr& base, const Catalog& changed) {
    const std::lock_guard lock(mutex_);
    auto next = std::make_shared<Catalog>(root_ == base ? changed : *root_);
    std::optional<std::string> conflict =
        root_ == base ? std::nullopt : next->Reapply(*base, changed);
    if (!conflict) root_ = std::move(next);
    return conflict;
  }

 private:
  mutable std::mutex mutex_;
  CatalogPtr root_;
};

}  // namespace bqemu
