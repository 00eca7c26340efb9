#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/database.h"
#include "bqemu/formats/document.h"
#include "bqemu/server/job_threads.h"
#include "bqemu/server/jobs.h"
#include "bqemu/server/limits.h"

namespace bqemu::server {

// Things that clients open and may never close. When there are too many, the least recently used
// goes.
template <typename Item, size_t kMost>
class Handles {
 public:
  void Add(std::string id, std::shared_ptr<Item> item) {
    const std::lock_guard lock(mutex_);
    items_.emplace_front(std::move(id), std::move(item));
    if (items_.size() > kMost) items_.pop_back();
  }

  // Null if there is none.
  std::shared_ptr<Item> Find(const std::string& id) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(items_, id, &Entry::first);
    if (found == items_.end()) return nullptr;
    items_.splice(items_.begin(), items_, found);
    return found->second;
  }

  void Remove(const std::string& id) {
    const std::lock_guard lock(mutex_);
    items_.remove_if([&](const Entry& entry) { return entry.first == id; });
  }

 private:
  using Entry = std::pair<std::string, std::shared_ptr<Item>>;

  std::mutex mutex_;
  std::list<Entry> items_;
};

struct SharedSession {
  explicit SharedSession(Database& database) : session(database) {}

  std::mutex mutex;
  Session session;
};

// A session runs one job at a time. `shared` may be null.
inline std::unique_lock<std::mutex> TakeTurn(const std::shared_ptr<SharedSession>& shared) {
  return shared != nullptr ? std::unique_lock(shared->mutex) : std::unique_lock<std::mutex>();
}

struct Upload {
  std::mutex mutex;
  Document job;
  std::string bytes;
};

// All that a reset replaces, but for the database, which it restores.
struct World {
  World(std::shared_ptr<Database> shared, std::string default_project, JobThreads& job_threads)
      : database(std::move(shared)), project(std::move(default_project)), threads(job_threads) {}

  const std::shared_ptr<Database> database;
  const std::string project;
  JobThreads& threads;
  JobList jobs;
  Handles<SharedSession, kMaxSessions> sessions;
  Handles<Upload, kMaxOpenUploads> uploads;

  // Held from reading a resource to writing it back, so that two patches both count.
  std::mutex patching;
  std::map<DatasetName, std::string> access;  // As JSON. It changes nothing, and SQL cannot see it.
};

}  // namespace bqemu::server
