#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "bqemu/metadata/descriptions.h"

namespace bqemu {

struct DatabaseState;
class SessionState;

// A database's datasets, tables and routines. Each call is atomic, and is checked as DDL would be.
class Metadata {
 public:
  // Completes "orders", "shop.orders" or "my-project.shop.orders" with the database's defaults.
  absl::StatusOr<ObjectName> Qualify(std::string_view path) const;

  std::vector<DatasetInfo> ListDatasets() const;
  absl::StatusOr<std::vector<TableInfo>> ListTables(const DatasetName& dataset) const;
  std::vector<TableInfo> ListTemporaryTables() const;
  absl::StatusOr<std::vector<RoutineInfo>> ListRoutines(const DatasetName& dataset) const;

  absl::StatusOr<DatasetInfo> GetDataset(const DatasetName& name) const;
  absl::StatusOr<TableInfo> GetTable(const ObjectName& name) const;  // Or a partition.
  absl::StatusOr<RoutineInfo> GetRoutine(const ObjectName& name) const;

  absl::Status Create(const DatasetInfo& dataset);
  absl::Status Create(const TableInfo& table);
  absl::Status Create(const RoutineInfo& routine);

  // What the object holds stays. A table may gain columns and fields, and lose NOT NULL.
  absl::Status Update(const DatasetInfo& dataset);
  absl::Status Update(const TableInfo& table);
  absl::Status Update(const RoutineInfo& routine);

  absl::Status DropDataset(const DatasetName& name, bool with_contents);
  absl::Status DropTable(const ObjectName& name);  // Or with "$" and its id, one partition.
  absl::Status DropRoutine(const ObjectName& name);

 private:
  friend class Database;
  friend class Session;
  explicit Metadata(std::shared_ptr<DatabaseState> state, SessionState* session = nullptr)
      : state_(std::move(state)), session_(session) {}

  template <typename Look>
  auto Inspect(Look look) const;
  template <typename Body>
  absl::Status Change(Body body);

  std::shared_ptr<DatabaseState> state_;
  SessionState* session_;
};

}  // namespace bqemu
