#include "bqemu/metadata.h"

#include "bqemu/base/status.h"
#include "bqemu/catalog/describe.h"
#include "bqemu/script/operation.h"
#include "bqemu/statements/described_objects.h"
#include "bqemu/statements/table_writes.h"

namespace bqemu {
namespace {

std::vector<TableInfo> DescribeTables(const Dataset& dataset, Timestamp now) {
  std::vector<TableInfo> tables;
  for (const TablePtr& table : dataset.tables) tables.push_back(Describe(*table, now));
  return tables;
}

const Routine& RequireRoutine(const Catalog& catalog, const ObjectName& name) {
  if (const RoutinePtr routine = catalog.FindRoutine(name)) return *routine;
  FailAs(Reason::kNotFound, "Not found: Routine %s", name.ToString());
}

}  // namespace

template <typename Look>
auto Metadata::Inspect(Look look) const {
  return Guarded([&] {
    return InSession(state_, session_, [&](SessionState& session) {
      return look(session.workspace(), session.ReadClock());
    });
  });
}

template <typename Body>
absl::Status Metadata::Change(Body body) {
  return Guarded([&] {
    InSession(state_, session_, [&](SessionState& session) {
      RunOperation(session, nullptr,
                   [&](const StatementContext& context, Outcome&) { body(context); });
    });
  });
}

absl::StatusOr<ObjectName> Metadata::Qualify(std::string_view path) const {
  return Guarded([&] {
    return InSession(state_, session_,
                     [&](SessionState& session) { return QualifyTable(path, session); });
  });
}

std::vector<DatasetInfo> Metadata::ListDatasets() const {
  const CatalogPtr catalog = state_->store.Snapshot();
  std::vector<DatasetInfo> datasets;
  for (const DatasetPtr& dataset : catalog->datasets()) datasets.push_back(*dataset->definition);
  return datasets;
}

absl::StatusOr<std::vector<TableInfo>> Metadata::ListTables(const DatasetName& dataset) const {
  return Inspect([&](const Workspace& workspace, Timestamp now) {
    return DescribeTables(workspace.permanent.GetDataset(dataset), now);
  });
}

std::vector<TableInfo> Metadata::ListTemporaryTables() const {
  if (session_ == nullptr || session_->workspace().temporary.datasets().empty()) return {};
  return DescribeTables(*session_->workspace().temporary.datasets().front(), session_->ReadClock());
}

absl::StatusOr<std::vector<RoutineInfo>> Metadata::ListRoutines(const DatasetName& dataset) const {
  return Inspect([&](const Workspace& workspace, Timestamp) {
    std::vector<RoutineInfo> routines;
    for (const RoutinePtr& routine : workspace.permanent.GetDataset(dataset).routines)
      routines.push_back(Describe(*routine));
    return routines;
  });
}

absl::StatusOr<DatasetInfo> Metadata::GetDataset(const DatasetName& name) const {
  return Inspect([&](const Workspace& workspace, Timestamp) -> DatasetInfo {
    return *workspace.permanent.GetDataset(name).definition;
  });
}

absl::StatusOr<TableInfo> Metadata::GetTable(const ObjectName& name) const {
  return Inspect([&](const Workspace& workspace, Timestamp now) {
    return DescribeStored(name, workspace, now);
  });
}

absl::StatusOr<RoutineInfo> Metadata::GetRoutine(const ObjectName& name) const {
  return Inspect([&](const Workspace& workspace, Timestamp) {
    return Describe(RequireRoutine(workspace.permanent, name));
  });
}

absl::Status Metadata::Create(const DatasetInfo& dataset) {
  return Change([&](const StatementContext& context) { bqemu::Create(dataset, context); });
}

absl::Status Metadata::Create(const TableInfo& table) {
  return Change([&](const StatementContext& context) { bqemu::Create(table, context); });
}

absl::Status Metadata::Create(const RoutineInfo& routine) {
  return Change([&](const StatementContext& context) { bqemu::Create(routine, context); });
}

absl::Status Metadata::Update(const DatasetInfo& dataset) {
  return Change([&](const StatementContext& context) { bqemu::Update(dataset, context); });
}

absl::Status Metadata::Update(const TableInfo& table) {
  return Change([&](const StatementContext& context) { bqemu::Update(table, context); });
}

absl::Status Metadata::Update(const RoutineInfo& routine) {
  return Change([&](const StatementContext& context) {
    RequireRoutine(context.workspace.permanent, routine.name);
    bqemu::Create(routine, context, true);
  });
}

absl::Status Metadata::DropDataset(const DatasetName& name, bool with_contents) {
  return Change([&](const StatementContext& context) {
    Run(ast::Drop{.kind = ObjectKind::kSchema,
                  .name = {{name.project}, {name.dataset}},
                  .cascade = with_contents},
        context);
  });
}

absl::Status Metadata::DropTable(const ObjectName& name) {
  return Change([&](const StatementContext& context) { RemoveTable(name, context); });
}

absl::Status Metadata::DropRoutine(const ObjectName& name) {
  return Change([&](const StatementContext& context) {
    RequireRoutine(context.workspace.permanent, name);
    context.workspace.permanent.SetRoutine(name, nullptr);
  });
}

}  // namespace bqemu
