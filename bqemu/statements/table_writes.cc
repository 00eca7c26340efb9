#include "bqemu/statements/table_writes.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/catalog/describe.h"
#include "bqemu/eval/compiler.h"
#include "bqemu/formats/conform.h"
#include "bqemu/statements/described_objects.h"
#include "bqemu/statements/table_edit.h"
#include "bqemu/statements/written_values.h"
#include "bqemu/storage/partition_id.h"

namespace bqemu {
namespace {

using Mode = Destination::Mode;

struct Addressed : DecoratedName {
  using DecoratedName::DecoratedName;

  std::optional<PartitionKey> KeyIn(const TableDefinition& definition) const {
    if (!partition_id) return std::nullopt;
    if (!definition.partitioning)
      FailAs(Reason::kInvalid, "Cannot address partition %s of %s, which is not partitioned",
             *partition_id, table.ToString());
    if (const auto key = ParsePartitionId(*definition.partitioning, *partition_id)) return key;
    FailAs(Reason::kInvalid, "Invalid partition ID \"%s\" for table %s", *partition_id,
           table.ToString());
  }

  // By index: all that have not expired, or the one that is named.
  std::vector<uint32_t> PartitionsOf(const Table& stored, Timestamp now) const {
    const std::optional<PartitionKey> key = KeyIn(*stored.definition);
    std::vector<uint32_t> indices = stored.LivePartitions(now);
    if (key)
      std::erase_if(indices, [&](uint32_t i) { return stored.data.partition(i)->key != key; });
    return indices;
  }
};

void Relax(Schema& schema, const Schema& like) {
  for (ColumnInfo& column : schema) {
    const ColumnInfo* other = FindColumn(like, column.name);
    column.not_null &= other != nullptr && other->not_null;
    if (other != nullptr) Relax(column.fields, other->fields);
  }
}

// What a table keeps when its schema is replaced, unless the destination says otherwise.
void Inherit(TableInfo& table, const TableInfo& old) {
  if (!table.partitioning) table.partitioning = old.partitioning;
  if (table.clustering.empty()) table.clustering = old.clustering;
  table.options.insert(old.options.begin(), old.options.end());
}

void Evolve(const Destination& destination, const Schema& incoming, TableInfo table,
            const StatementContext& context) {
  const std::optional<Partitioning>& wanted = destination.table.partitioning;
  if (wanted && wanted != table.partitioning)
    FailAs(Reason::kInvalid, "Incompatible table partitioning specification for table %s",
           table.name.ToString());
  if (!destination.may_add_columns && !destination.may_relax_columns) return;
  if (destination.may_relax_columns) Relax(table.schema, incoming);
  if (destination.may_add_columns) table.schema = Extended(std::move(table.schema), incoming);
  Update(table, context);
}

void FillDefaults(RowSet& rows, const TableDefinition& table, std::span<const Field> given,
                  const StatementContext& context) {
  for (size_t c = 0; c < rows.schema.size(); ++c) {
    const ColumnSchema& column = table.columns[c];
    const auto is_it = [&](const Field& field) {
      return EqualsIgnoreCase(field.name, column.name);
    };
    if (column.default_value.expr == nullptr || std::ranges::any_of(given, is_it)) continue;
    const ExprPtr value =
        AnalyzeExpression(*column.default_value.expr, context.analysis(), &column.type).expr;
    const EvaluatorPtr evaluator = ExprCompiler().Compile(*value, Layout());
    EvalContext evaluation(context.run, context.run.random.Derive(c));
    for (Batch& batch : rows.batches)
      batch.columns[c] =
          evaluator->Evaluate(batch, batch, evaluation).WithType(rows.schema[c].type);
  }
}

// For each batch; NULL stands for now.
std::vector<Column> TakePartitionTimes(RowSet& rows, bool has_them) {
  std::vector<Column> times;
  if (has_them) rows.schema.pop_back();
  for (Batch& batch : rows.batches) {
    times.push_back(has_them ? batch.columns.back()
                             : Column::Null(TypeKind::kTimestamp, batch.size));
    batch.columns.resize(rows.schema.size());
  }
  return times;
}

void PlaceInPartition(Batch& batch, const Column& times, const TableDefinition& table,
                      std::optional<PartitionKey> key) {
  if (table.by_ingestion_time())
    batch.columns.push_back(key ? Column::Constant(Value(Timestamp{*key}), batch.size) : times);
  if (!key) return;
  const PartitionSpec& spec = *table.partitioning;
  const Column keys = spec.KeysOf(batch.columns[&table.partition_column() - table.columns.data()]);
  for (size_t row = 0; row < batch.size; ++row) {
    if (keys.Get<int64_t>(row) == *key) continue;
    FailAs(Reason::kInvalid,
           "Some rows belong to different partitions rather than destination partition %s: one is "
           "in %s",
           spec.IdOf(*key), spec.IdOf(keys.Get<int64_t>(row)));
  }
}

void Store(const Addressed& name, Mode mode, const RowSet& given, std::span<const Column> times,
           const StatementContext& context) {
  TableEdit edit(context.workspace.GetTable(name.table), context);
  const TableDefinition& table = *edit.table().definition;
  const auto partitions = mode == Mode::kAppend ? std::vector<uint32_t>()
                                                : name.PartitionsOf(edit.table(), context.now());
  if (mode == Mode::kOnlyIfEmpty && !partitions.empty())
    FailAs(Reason::kDuplicate, "Already Exists: Table %s", name.table.ToString());
  DmlStatistics& counts = context.statistics.dml.emplace();
  for (const size_t partition : partitions) counts.deleted += edit.DropPartition(partition);

  RowSet rows = ConformRows(given, Describe(table.visible_columns()), {.fills_columns = true});
  FillDefaults(rows, table, given.schema, context);
  const std::optional<PartitionKey> key = name.KeyIn(table);
  for (size_t i = 0; i < rows.batches.size(); ++i)
    PlaceInPartition(rows.batches[i], times[i], table, key);
  const Scheduler scheduler(context.run, context.settings.granularity);
  counts.inserted = edit.Insert(scheduler, scheduler.FromBatches(std::move(rows.batches)));
  edit.Commit();
}

}  // namespace

void LoadRows(const Destination& destination, absl::FunctionRef<RowSet(const ReadRequest&)> read,
              const StatementContext& context) {
  const Addressed name(destination.table.name);
  const Workspace& workspace = context.workspace;
  const TablePtr old =
      destination.may_create ? workspace.FindTable(name.table) : workspace.GetTable(name.table);
  if (old != nullptr && old->definition->kind != ObjectKind::kTable) old->definition->RejectKind();
  if (destination.creates_dataset && workspace.permanent.FindDataset(name.table.in) == nullptr)
    Create(DatasetInfo{name.table.in}, context);
  const TableInfo existing = old != nullptr ? Describe(*old->definition) : TableInfo();
  const bool keeps_table =
      !existing.schema.empty() && (destination.mode != Mode::kReplace || name.partition_id);
  const Schema& given = destination.table.schema;
  const Schema* schema = !given.empty() ? &given : keeps_table ? &existing.schema : nullptr;

  RowSet rows = read({schema, destination.may_add_columns && given.empty(),
                      context.settings.files.get(), context.run.threads});
  const std::vector<Column> times = TakePartitionTimes(rows, destination.gets_partition_times);
  const auto incoming = [&] { return given.empty() ? SchemaOf(rows.schema) : given; };
  if (keeps_table) {
    Evolve(destination, incoming(), existing, context);
  } else {
    TableInfo table = destination.table;
    table.name = name.table;
    table.schema = incoming();
    if (table.schema.empty())
      FailAs(
          Reason::kInvalid,
          "Table %s cannot be created from no columns: the data is empty, and there is no schema",
          name.table.ToString());
    if (name.partition_id && !table.partitioning) table.partitioning.emplace();
    Inherit(table, existing);
    Create(table, context, true);
  }
  Store(name, destination.mode, rows, times, context);
}

void WriteRows(const Destination& destination, const RowSet& rows,
               const StatementContext& context) {
  LoadRows(destination, [&](const ReadRequest&) { return rows; }, context);
}

TableInfo DescribeStored(const ObjectName& name, const Workspace& workspace, Timestamp now) {
  const Addressed decorated(name);
  const TablePtr table = workspace.GetTable(decorated.table);
  TableInfo info = Describe(*table, now);
  if (!decorated.partition_id) return info;
  info.name = name;
  info.row_count = info.logical_bytes = info.partition_count = 0;
  for (const size_t index : decorated.PartitionsOf(*table, now)) {
    const Partition& partition = *table->data.partition(index);
    info.row_count += static_cast<int64_t>(partition.CountRows());
    info.logical_bytes += partition.LogicalBytes(table->definition->BilledLayout());
    ++info.partition_count;
  }
  return info;
}

RowSet ReadStoredRows(const ObjectName& name, bool with_partition_times,
                      const StatementContext& context) {
  const Addressed decorated(name);
  const TablePtr table = context.workspace.GetTable(decorated.table);
  const TableDefinition& definition = *table->definition;
  if (definition.is_view() || definition.read_files)
    FailAs(Reason::kInvalid, "Cannot list a table of type %s.", definition.TypeName());
  const ColumnLayout layout =
      with_partition_times ? definition.Layout() : definition.BilledLayout();
  RowSet rows;
  for (const Type& type : layout.types)
    rows.schema.push_back({definition.columns[rows.schema.size()].name, type});
  for (const size_t partition : decorated.PartitionsOf(*table, context.now())) {
    for (const ChunkPtr& chunk : table->data.partition(partition)->chunks) {
      for (Column& column : rows.batches.emplace_back(chunk->Read(layout)).columns)
        column = std::move(column).Decoded();
    }
  }
  return rows;
}

void RemoveTable(const ObjectName& name, const StatementContext& context) {
  const Addressed decorated(name);
  TableEdit edit(context.workspace.GetTable(decorated.table), context);
  if (!decorated.partition_id) return context.workspace.For(name.in).SetTable(name, nullptr);
  for (const size_t partition : decorated.PartitionsOf(edit.table(), context.now()))
    edit.DropPartition(partition);
  edit.Commit();
}

}  // namespace bqemu
