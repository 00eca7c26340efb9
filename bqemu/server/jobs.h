#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bqemu/database.h"

namespace bqemu::server {

// By the real clock, even where that of SQL is stopped.
int64_t NowMillis();

struct JobOutcome {
  absl::Status status;
  std::optional<Result> result;
  std::string transaction_id;
  struct {
    Position position;
    bool is_expression = false;
  } place;  // Of a child, in its script.
  int64_t input_files = 0;
  int64_t input_bytes = 0;
  int64_t output_rows = 0;
  int64_t output_bytes = 0;
  int64_t child_count = 0;
  int64_t child_bytes = 0;
  int64_t ended = 0;
};

class Job {
 public:
  enum class Kind : uint8_t { kQuery, kLoad, kCopy };

  // These are set before anyone else sees the job.
  Kind kind = Kind::kQuery;
  std::string project;
  std::string id;
  std::string location;
  std::string configuration;  // JSON.
  std::string parent_id;
  std::string session_id;
  bool has_destination = false;
  int64_t created = NowMillis();
  const uint64_t order = NextOrder();

  Cancellation cancellation;

  void Finish(JobOutcome outcome);

  // Null if it is still running by then.
  const JobOutcome* Wait(std::chrono::milliseconds longest = {}) const;

  // A script's statements, of which it keeps the latest.
  void AddChild(std::shared_ptr<Job> child);
  std::vector<std::shared_ptr<Job>> children() const;

 private:
  static uint64_t NextOrder();

  mutable std::mutex mutex_;
  mutable std::condition_variable finished_;
  std::optional<JobOutcome> outcome_;
  std::deque<std::shared_ptr<Job>> children_;
};

using JobPtr = std::shared_ptr<Job>;

// The jobs that are running, and as many of those that are done as the limits allow.
class JobList {
 public:
  // False if there is one with its id.
  bool Add(const JobPtr& job);

  // Finishes the job, and drops the oldest if there are then too many.
  void Finish(const JobPtr& job, JobOutcome outcome);

  JobPtr Find(const std::string& project, const std::string& id) const;  // Null if there is none.

  // These fail as notFound.
  JobPtr Get(const std::string& project, const std::string& id) const;
  void Remove(const std::string& project, const std::string& id);

  // Without the children of scripts.
  std::vector<JobPtr> Of(const std::string& project) const;

  // Also those that are added later. Returns those that are running still.
  std::vector<JobPtr> CancelAll();

 private:
  using Key = std::pair<std::string, std::string>;

  struct Done {
    Key key;
    uint64_t order;
    size_t jobs;
    size_t bytes;
  };

  mutable std::mutex mutex_;
  std::map<Key, JobPtr> jobs_;
  std::deque<Done> done_;
  size_t kept_jobs_ = 0;
  size_t kept_bytes_ = 0;
  bool is_cancelled_ = false;
};

}  // namespace bqemu::server
