#include "bqemu/catalog/catalog.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/text.h"

namespace bqemu {
namespace {

const std::string& NameOf(const TablePtr& table) { return table->definition->name.name; }
const std::string& NameOf(const RoutinePtr& routine) { return routine->name.name; }

Timestamp ExpirationOf(const Table& table) {
  const Value* moment = FindOption(table.definition->options, "expiration_timestamp");
  return moment != nullptr ? moment->as_timestamp() : Timestamp{INT64_MAX};
}

template <typename Objects>
auto LowerBound(Objects& objects, std::string_view name) {
  return std::ranges::lower_bound(
      objects, name, {}, [](const auto& object) -> std::string_view { return NameOf(object); });
}

template <typename Ptr>
Ptr Find(const std::vector<Ptr>& objects, std::string_view name) {
  const auto found = LowerBound(objects, name);
  return found != objects.end() && NameOf(*found) == name ? *found : nullptr;
}

template <typename Ptr>
void Set(std::vector<Ptr>& objects, std::string_view name, Ptr object) {
  auto at = LowerBound(objects, name);
  if (at != objects.end() && NameOf(*at) == name) at = objects.erase(at);
  if (object != nullptr) objects.insert(at, std::move(object));
}

// Returns the name of an object that both `current` and `changed` have changed, if there is one.
template <typename Ptr>
std::optional<std::string> ReapplyObjects(std::vector<Ptr>& current, const std::vector<Ptr>& base,
                                          const std::vector<Ptr>& changed) {
  for (const std::vector<Ptr>* side : {&base, &changed}) {
    for (const Ptr& object : *side) {
      const std::string& name = NameOf(object);
      const Ptr before = Find(base, name);
      const Ptr after = Find(changed, name);
      if (before == after || (side == &changed && before != nullptr)) continue;
      if (Find(current, name) != before) return name;
      Set(current, name, after);
    }
  }
  return std::nullopt;
}

}  // namespace

const Dataset* Catalog::FindDataset(const DatasetName& name) const {
  for (const DatasetPtr& dataset : datasets_) {
    const DatasetDefinition& definition = *dataset->definition;
    if (definition.name == name ||
        (definition.name.project == name.project &&
         EqualsIgnoreCase(definition.name.dataset, name.dataset) && definition.ignores_case())) {
      return dataset.get();
    }
  }
  return nullptr;
}

TablePtr Catalog::FindTable(const ObjectName& name) const {
  const Dataset* dataset = FindDataset(name.in);
  if (dataset == nullptr) return nullptr;
  if (!dataset->definition->ignores_case()) return Find(dataset->tables, name.name);
  const auto found = std::ranges::find_if(dataset->tables, [&](const TablePtr& table) {
    return EqualsIgnoreCase(NameOf(table), name.name);
  });
  return found == dataset->tables.end() ? nullptr : *found;
}

RoutinePtr Catalog::FindRoutine(const ObjectName& name) const {
  const Dataset* dataset = FindDataset(name.in);
  return dataset == nullptr ? nullptr : Find(dataset->routines, name.name);
}

const Dataset& Catalog::GetDataset(const DatasetName& name) const {
  if (const Dataset* dataset = FindDataset(name)) return *dataset;
  FailAs(Reason::kNotFound, "Not found: Dataset %s was not found in location US", name.ToString());
}

TablePtr Catalog::GetTable(const ObjectName& name) const {
  if (TablePtr table = FindTable(name)) return table;
  const Dataset& dataset = GetDataset(name.in);
  std::vector<std::string> names;
  names.reserve(dataset.tables.size());
  for (const TablePtr& table : dataset.tables) names.push_back(NameOf(table));
  FailAs(Reason::kNotFound, "Not found: Table %s was not found in location %s%s", name.ToString(),
         dataset.definition->location(), DidYouMean(name.name, names));
}

void Catalog::SetDataset(const DatasetName& name, DatasetPtr dataset) {
  RenewSchemaIdentity();
  const auto at = std::ranges::find(datasets_, FindDataset(name), &DatasetPtr::get);
  if (at == datasets_.end()) {
    if (dataset != nullptr) datasets_.push_back(std::move(dataset));
  } else if (dataset == nullptr) {
    datasets_.erase(at);
  } else {
    *at = std::move(dataset);
  }
}

template <typename Change>
void Catalog::ChangeDataset(const DatasetName& name, Change change) {
  DatasetPtr& slot = *std::ranges::find(datasets_, &GetDataset(name), &DatasetPtr::get);
  auto copy = std::make_shared<Dataset>(*slot);
  change(*copy);
  slot = std::move(copy);
}

void Catalog::SetTable(const ObjectName& name, TablePtr table) {
  const TablePtr old = FindTable(name);
  if (old == nullptr || table == nullptr || old->definition != table->definition)
    RenewSchemaIdentity();
  if (table != nullptr) next_expiration_ = std::min(next_expiration_, ExpirationOf(*table));
  ChangeDataset(name.in, [&](Dataset& dataset) {
    if (old != nullptr) Set(dataset.tables, NameOf(old), TablePtr());
    if (table == nullptr) return;
    dataset.tables_created = std::max(dataset.tables_created, table->definition->creation_order);
    Set(dataset.tables, NameOf(table), table);
  });
}

void Catalog::SetRoutine(const ObjectName& name, RoutinePtr routine) {
  RenewSchemaIdentity();
  ChangeDataset(name.in,
                [&](Dataset& dataset) { Set(dataset.routines, name.name, std::move(routine)); });
}

void Catalog::DropExpiredTables(Timestamp now) {
  if (now < next_expiration_) return;
  next_expiration_ = {INT64_MAX};
  for (const DatasetPtr& dataset : std::vector(datasets_)) {
    for (const TablePtr& table : dataset->tables) {
      if (ExpirationOf(*table) <= now) {
        SetTable(table->definition->name, nullptr);
      } else {
        next_expiration_ = std::min(next_expiration_, ExpirationOf(*table));
      }
    }
  }
}

std::optional<std::string> Catalog::Reapply(const Catalog& base, const Catalog& changed) {
  next_expiration_ = std::min(next_expiration_, changed.next_expiration_);
  if (base.schema_identity_ != changed.schema_identity_) RenewSchemaIdentity();
  if (changed.project_grants_ != base.project_grants_) {
    if (project_grants_ != base.project_grants_) return "the grants on projects";
    project_grants_ = changed.project_grants_;
  }
  for (const DatasetPtr& before : base.datasets_) {
    const DatasetName& name = before->definition->name;
    if (changed.FindDataset(name) != nullptr) continue;
    if (FindDataset(name) != before.get()) return name.ToString();
    SetDataset(name, nullptr);
  }
  for (const DatasetPtr& after : changed.datasets_) {
    const DatasetName& name = after->definition->name;
    const Dataset* before = base.FindDataset(name);
    const Dataset* current = FindDataset(name);
    if (before == after.get()) continue;
    if (before == nullptr && current == nullptr) {
      SetDataset(name, after);
      continue;
    }
    if (before == nullptr || current == nullptr || current->definition != before->definition)
      return name.ToString();
    std::optional<std::string> conflict;
    ChangeDataset(name, [&](Dataset& dataset) {
      dataset.definition = after->definition;
      dataset.tables_created = std::max(dataset.tables_created, after->tables_created);
      conflict = ReapplyObjects(dataset.tables, before->tables, after->tables);
      if (!conflict) conflict = ReapplyObjects(dataset.routines, before->routines, after->routines);
    });
    if (conflict) return ObjectName{name, *conflict}.ToString();
  }
  return std::nullopt;
}

}  // namespace bqemu
