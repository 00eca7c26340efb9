#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/server/message.h"
#include "bqemu/server/world.h"

namespace bqemu::server {

// A request that has found its route.
struct Call {
  std::shared_ptr<World> world;
  Request& request;
  std::vector<std::string> ids;  // From the path: the project's, then those below it.
  std::multimap<std::string, std::string, std::less<>> query;

  DatasetName dataset() const { return {ids[0], ids[1]}; }
  ObjectName object() const { return {dataset(), ids[2]}; }
  Metadata metadata() const { return world->database->metadata(); }

  // These are empty if there is none.
  std::string Parameter(std::string_view name) const;
  std::optional<size_t> Count(std::string_view name) const;
  bool Flag(std::string_view name) const;
  std::string Header(std::string_view name) const;

  Document Body() const;
};

Response Dispatch(std::shared_ptr<World> world, Request& request);

struct Route {
  std::string_view name;  // As in "tables.get".
  std::string_view method;
  std::string_view path;        // After "projects/", with {} around what varies.
  std::string_view parameters;  // Of the query, with spaces between.
  Response (*handle)(const Call& call);
};

std::span<const Route> Routes();

// discovery.cc
Response Discover(const Call& call);

// datasets.cc
Response ListProjects(const Call& call);
Response ListDatasets(const Call& call);
Response GetDataset(const Call& call);
Response InsertDataset(const Call& call);
Response UpdateDataset(const Call& call);
Response DeleteDataset(const Call& call);

// tables.cc
Response ListTables(const Call& call);
Response GetTable(const Call& call);
Response InsertTable(const Call& call);
Response UpdateTable(const Call& call);
Response DeleteTable(const Call& call);

// routines.cc
Response ListRoutines(const Call& call);
Response GetRoutine(const Call& call);
Response InsertRoutine(const Call& call);
Response UpdateRoutine(const Call& call);
Response DeleteRoutine(const Call& call);

// table_data.cc
Response ListRows(const Call& call);
Response InsertAll(const Call& call);

// job_calls.cc
Response Query(const Call& call);
Response InsertJob(const Call& call);
Response GetJob(const Call& call);
Response ListJobs(const Call& call);
Response CancelJob(const Call& call);
Response DeleteJob(const Call& call);
Response GetQueryResults(const Call& call);

// uploads.cc
Response UploadJob(const Call& call);

}  // namespace bqemu::server
