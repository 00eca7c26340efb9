#include <optional>
#include <utility>

#include "bqemu/optimizer/partition_pruning.h"
#include "bqemu/statements/plan_run.h"
#include "bqemu/statements/row_changes.h"
#include "bqemu/statements/statements.h"

namespace bqemu {
namespace {

// The partitions that a DELETE removes whole, if that is all it does. It then reads nothing.
std::optional<std::vector<size_t>> WholePartitions(const AnalyzedDml& dml, const Table& table,
                                                   const StatementContext& context) {
  if (dml.delete_condition == nullptr || !dml.table->partitioning) return std::nullopt;
  const auto outcomes =
      PartitionOutcomes::Of(*dml.delete_condition, table, dml.partition_column, context.run);
  if (!outcomes.eliminates() &&
      FindOption(dml.table->options, "require_partition_filter") != nullptr)
    return std::nullopt;
  std::vector<size_t> partitions;
  for (const size_t i : table.LivePartitions(context.now())) {
    if (!outcomes.may_hold(i)) continue;
    if (!outcomes.always_holds(i)) return std::nullopt;
    partitions.push_back(i);
  }
  return partitions;
}

template <typename Syntax>
void RunDml(const Syntax& syntax, const char* type, const StatementContext& context) {
  context.statistics.statement_type = type;
  const std::shared_ptr<const AnalyzedDml> dml = context.Prepare<AnalyzedDml>(&syntax, [&] {
    AnalyzedDml analyzed = AnalyzeDml(syntax, context.analysis());
    Optimize(analyzed.plan, context);
    return analyzed;
  });
  DmlStatistics& counts = context.statistics.dml.emplace();
  TableEdit edit(context.workspace.GetTable(dml->table->name), context);
  if (const auto whole = WholePartitions(*dml, edit.table(), context)) {
    if (context.settings.dry_run) return;
    for (const size_t partition : *whole) counts.deleted += edit.DropPartition(partition);
    return edit.Commit();
  }
  PlanRun run(dml->plan, context);
  if (context.settings.dry_run) return;
  if (dml->actions.empty()) {
    counts.inserted = edit.Insert(run.scheduler(), run.Open());
  } else {
    ApplyRowChanges(*dml, run.scheduler(), run.Open(), edit, context.statistics);
  }
  edit.Commit();
}

}  // namespace

void Run(const ast::Insert& insert, const StatementContext& context) {
  RunDml(insert, "INSERT", context);
}
void Run(const ast::Update& update, const StatementContext& context) {
  RunDml(update, "UPDATE", context);
}
void Run(const ast::Delete& deletion, const StatementContext& context) {
  RunDml(deletion, "DELETE", context);
}
void Run(const ast::Merge& merge, const StatementContext& context) {
  RunDml(merge, "MERGE", context);
}

void Run(const ast::Truncate& truncate, const StatementContext& context) {
  context.statistics.statement_type = "TRUNCATE_TABLE";
  DmlStatistics& counts = context.statistics.dml.emplace();
  TableEdit edit(FindWritableTable(truncate.table, context.analysis()), context);
  if (context.settings.dry_run) return;
  for (size_t i = 0; i < edit.table().data.partition_count(); ++i)
    counts.deleted += edit.DropPartition(i);
  edit.Commit();
}

}  // namespace bqemu
