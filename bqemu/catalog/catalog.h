#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "bqemu/catalog/table.h"

namespace bqemu {

struct Dataset {
  std::shared_ptr<const DatasetDefinition> definition;
  std::vector<TablePtr> tables;  // In the order of their names, as are the routines.
  std::vector<RoutinePtr> routines;
  uint64_t tables_created = 0;
};

using DatasetPtr = std::shared_ptr<const Dataset>;

// One version of everything that is stored. Copies share all that they do not change, so a copy
// is a snapshot, a transaction's private state, or a fork.
class Catalog {
 public:
  std::span<const DatasetPtr> datasets() const { return datasets_; }

  // Null if there is none.
  const Dataset* FindDataset(const DatasetName& name) const;
  TablePtr FindTable(const ObjectName& name) const;
  RoutinePtr FindRoutine(const ObjectName& name) const;

  // These fail as notFound.
  const Dataset& GetDataset(const DatasetName& name) const;
  TablePtr GetTable(const ObjectName& name) const;

  // These add or replace, and a null object removes. Its dataset must exist.
  void SetDataset(const DatasetName& name, DatasetPtr dataset);
  void SetTable(const ObjectName& name, TablePtr table);
  void SetRoutine(const ObjectName& name, RoutinePtr routine);

  Grants& ProjectGrants(const std::string& project) { return project_grants_[project]; }

  // Removes the tables whose expiration_timestamp has come.
  void DropExpiredTables(Timestamp now);

  // The same object for two versions that differ only in rows, and so suit the same plans.
  const std::shared_ptr<const void>& schema_identity() const { return schema_identity_; }

  // Applies to this catalog what turned `base` into `changed`. If something that it changes is no
  // longer as in `base`, it returns that object's name instead and is left in part changed.
  std::optional<std::string> Reapply(const Catalog& base, const Catalog& changed);

 private:
  template <typename Change>
  void ChangeDataset(const DatasetName& name, Change change);
  void RenewSchemaIdentity() { schema_identity_ = std::make_shared<char>(); }

  std::vector<DatasetPtr> datasets_;  // In the order of their creation.
  std::map<std::string, Grants> project_grants_;
  std::shared_ptr<const void> schema_identity_;
  Timestamp next_expiration_{INT64_MAX};  // No table expires before this.
};

}  // namespace bqemu
