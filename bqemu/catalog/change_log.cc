#include "bqemu/catalog/change_log.h"

#include <array>
#include <ranges>
#include <utility>

namespace bqemu {
namespace {

constexpr size_t kLongestLog = 1'000;
constexpr int64_t kMostReplacedBytes = int64_t{64} << 20;

void CheckWindow(const TableDefinition& table, bool only_inserts, std::optional<Timestamp> start,
                 Timestamp end, Timestamp now) {
  const Timestamp first = std::max(start.value_or(table.created), table.created);
  if (end > now)
    Fail("The end of the change history of %s cannot be in the future", table.name.ToString());
  if (start && *start > end)
    Fail("The start of the change history of %s cannot be after its end", table.name.ToString());
  if (first.micros < now.micros - kTimeTravelWindow)
    Fail("The change history of %s starts before the time travel window of seven days",
         table.name.ToString());
  if (!only_inserts && end.micros - first.micros > kMicrosPerDay)
    Fail("The time range of CHANGES cannot be more than one day");
}

ChunkPtr Labelled(const RowChange& change, Timestamp time, ColumnSlot first_free) {
  static constexpr std::array kNames = {"INSERT", "UPDATE", "DELETE"};
  auto chunk = std::make_shared<Chunk>(*change.rows);
  for (const Value& label : {Value(kNames[static_cast<size_t>(change.kind)]), Value(time)}) {
    const Column column = Column::Constant(label, chunk->size);
    chunk->Set(first_free++, StoredColumn::Make(label.type(), {&column, 1}));
  }
  return chunk;
}

}  // namespace

bool HasChangeHistory(const TableDefinition& table) {
  const Value* enabled = FindOption(table.options, "enable_change_history");
  return enabled != nullptr && enabled->is_true();
}

ChangeLogPtr LogOf(const Table& table) {
  if (table.log != nullptr) return table.log;
  return std::make_shared<const ChangeLog>(
      ChangeLog{.time = table.modified, .created_with = table.data});
}

ChangeLogPtr ForgetLog(Timestamp now) {
  return std::make_shared<const ChangeLog>(ChangeLog{.time = now, .forgets = true});
}

ChangeLogPtr ExtendLog(const Table& table, std::vector<RowChange> changes, int64_t replaced_bytes,
                       Timestamp now) {
  ChangeLogPtr earlier = LogOf(table);
  const size_t length = earlier->length + 1;
  replaced_bytes += earlier->replaced_bytes;
  if (length > kLongestLog || replaced_bytes > kMostReplacedBytes) return ForgetLog(now);
  return std::make_shared<const ChangeLog>(
      ChangeLog{now, std::move(changes), {}, false, std::move(earlier), length, replaced_bytes});
}

TableDefinitionPtr DefineChanges(const TableDefinition& table) {
  auto definition = std::make_shared<TableDefinition>();
  definition->name = {table.name.in, table.name.name + "@changes"};
  definition->columns.assign(table.visible_columns().begin(), table.visible_columns().end());
  definition->next_slot = table.next_slot;
  definition->AddColumn(ColumnSchema::Of("_CHANGE_TYPE", TypeKind::kString));
  definition->AddColumn(ColumnSchema::Of("_CHANGE_TIMESTAMP", TypeKind::kTimestamp));
  return definition;
}

TablePtr ReadChanges(const Table& table, bool only_inserts, std::optional<Timestamp> start,
                     std::optional<Timestamp> end, Timestamp now) {
  const TableDefinition& definition = *table.definition;
  CheckWindow(definition, only_inserts, start, end.value_or(now), now);
  const ChangeLogPtr newest = LogOf(table);
  std::vector<const ChangeLog*> entries;
  for (const ChangeLog* entry = newest.get(); entry != nullptr && (!start || entry->time >= *start);
       entry = entry->earlier.get()) {
    if (entry->forgets)
      NotImplemented(
          "change history from before a change of a column's type, or past 1,000 statements or 64 "
          "MiB of changes");
    if (!end || entry->time < *end) entries.push_back(entry);
  }
  Partition rows{kWholeTable, now};
  for (const ChangeLog* entry : std::views::reverse(entries)) {
    const auto add = [&](const RowChange& change) {
      if (!only_inserts || change.kind == RowChange::Kind::kInsert)
        rows.chunks.push_back(Labelled(change, entry->time, definition.next_slot));
    };
    for (size_t i = 0; i < entry->created_with.partition_count(); ++i) {
      for (const ChunkPtr& chunk : entry->created_with.partition(i)->chunks)
        add({RowChange::Kind::kInsert, chunk});
    }
    for (const RowChange& change : entry->changes) add(change);
  }
  auto changes = std::make_shared<Table>(Table{DefineChanges(definition)});
  changes->data.Put(std::move(rows));
  return changes;
}

}  // namespace bqemu
