#include "bqemu/metadata.h"

#include "bqemu/base/status.h"
#include "bqemu/catalog/describe.h"
#include "bqemu/script/operation.h"
#include "bqemu/statements/described_objects.h"
#include "bqemu/statements/table_writes.h"


namespace bqemu {
namespace {

using State = std::shared_ptr<DatabaseState>;

template <typename Look>
auto Inspect(const State& state, Look look) {
  return Guarded([&] {
    SessionState session(state, std::nullopt);
    const Timestamp now = session.ReadClock();
    session.Refresh(now);
    return look(session.workspace().permanent, now);
  });
}

absl::Status Change(const State& state, absl::FunctionRef<void(const StatementContext&)> change) {
  return Guarded([&] { RunOperation(state, nullptr, [&](const StatementContext& context, Outcome&) { change(context); }); });
}

const Routine& RequireRoutine(const Catalog& catalog, const ObjectName& name) {
  if (const RoutinePtr routine = catalog.FindRoutine(name)) return *routine;
  FailAs(Reason::kNotFound, "Not found: Routine %s", name.ToString());
}

}  // namespace

absl::StatusOr<ObjectName> Metadata::Qualify(std::string_view path) const {
  return Guarded([&] { return QualifyTable(path, state_->defaults); });
}

std::vector<DatasetInfo> Metadata::ListDatasets() const {
  const CatalogPtr catalog = state_->store.Snapshot();
  std::vector<DatasetInfo> datasets;
  for (const DatasetPtr& dataset : catalog->datasets()) datasets.push_back(*dataset->definition);
  return datasets;
}

absl::StatusOr<std::vector<TableInfo>> Metadata::ListTables(const DatasetName& dataset) const {
  return Inspect(state_, [&](const Catalog& catalog, Timestamp now) {
    std::vector<TableInfo> tables;
    for (const TablePtr& table : catalog.GetDataset(dataset).tables) tables.push_back(Describe(*table, now));
    return tables;
  });
}

absl::StatusOr<std::vector<RoutineInfo>> Metadata::ListRoutines(const DatasetName& dataset) const {
  return Inspect(state_, [&](const Catalog& catalog, Timestamp) {
    std::vector<RoutineInfo> routines;
    for (const RoutinePtr& routine : catalog.GetDataset(dataset).routines) routines.push_back(Describe(*routine));
    return routines;
  });
}

absl::StatusOr<DatasetInfo> Metadata::GetDataset(const DatasetName& name) const {
  return Inspect(state_, [&](const Catalog& catalog, Timestamp) -> DatasetInfo { return *catalog.GetDataset(name).definition; });
}

absl::StatusOr<TableInfo> Metadata::GetTable(const ObjectName& name) const {
  return Inspect(state_, [&](const Catalog& catalog, Timestamp now) { return Describe(*catalog.GetTable(name), now); });
}

absl::StatusOr<RoutineInfo> Metadata::GetRoutine(const ObjectName& name) const {
  return Inspect(state_, [&](const Catalog& catalog, Timestamp) { return Describe(RequireRoutine(catalog, name)); });
}

absl::Status Metadata::Create(const DatasetInfo& dataset) {
  return Change(state_, [&](const StatementContext& context) { bqemu::Create(dataset, context); });
}

absl::Status Metadata::Create(const TableInfo& table) {
  return Change(state_, [&](const StatementContext& context) { bqemu::Create(table, context); });
}

absl::Status Metadata::Create(const RoutineInfo& routine) {
  return Change(state_, [&](const StatementContext& context) { bqemu::Create(routine, context); });
}

absl::Status Metadata::Update(const DatasetInfo& dataset) {
  return Change(state_, [&](const StatementContext& context) { bqemu::Update(dataset, context); });
}

absl::Status Metadata::Update(const TableInfo& table) {
  return Change(state_, [&](const StatementContext& context) { bqemu::Update(table, context); });
}

absl::Status Metadata::Update(const RoutineInfo& routine) {
  return Change(state_, [&](const StatementContext& context) {
    RequireRoutine(context.workspace.permanent, routine.name);
    bqemu::Create(routine, context, true);
  });
}

absl::Status Metadata::DropDataset(const DatasetName& name, bool with_contents) {
  return Change(state_, [&](const StatementContext& context) {
    Run(ast::Drop{.kind = ObjectKind::kSchema, .name = {{name.project}, {name.dataset}}, .cascade = with_contents}, context);
  });
}

absl::Status Metadata::DropTable(const ObjectName& name) {
  return Change(state_, [&](const StatementContext& context) { RemoveTable(name, context); });
}

absl::Status Metadata::DropRoutine(const ObjectName& name) {
  return Change(state_, [&](const StatementContext& context) {
    RequireRoutine(context.workspace.permanent, name);
    context.workspace.permanent.SetRoutine(name, nullptr);
  });
}

}  // namespace bqemu
