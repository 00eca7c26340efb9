#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "bqemu/database.h"
#include "bqemu/server/message.h"

namespace bqemu::server {

struct World;
class JobThreads;

// BigQuery's REST API on a database. Any number of threads may use it at once.
class Service {
 public:
  // It lists `project` even while that has no dataset. A reset goes back to the database as it is
  // now.
  Service(std::shared_ptr<Database> database, std::string project);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  Response Handle(Request request);

  // Cancels the jobs that are running, which also ends the requests that wait for them.
  void CancelJobs();

 private:
  std::shared_ptr<World> CurrentWorld();
  Response Reset();

  const std::shared_ptr<Database> database_;
  const std::string project_;
  const Database start_;
  std::unique_ptr<JobThreads> threads_;
  std::mutex mutex_;
  std::shared_ptr<World> world_;
};

}  // namespace bqemu::server
