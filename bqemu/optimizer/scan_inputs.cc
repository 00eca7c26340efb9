#include "bqemu/optimizer/scan_inputs.h"

#include <algorithm>
#include <array>
#include <limits>

#include "bqemu/base/text.h"
#include "bqemu/catalog/change_log.h"
#include "bqemu/eval/compiler.h"
#include "bqemu/optimizer/partition_pruning.h"
#include "bqemu/plan/walk.h"

namespace bqemu {
namespace {

TablePtr FindVersion(const op::Scan& scan, const Workspace& workspace, const RunContext& run) {
  const Timestamp now = run.environment.now;
  if (scan.metadata) return scan.metadata->Build(workspace.permanent, now);
  if (const auto& changes = scan.changes) {
    const auto bound = [&](const ExprPtr& e) {
      const Value value = EvaluateToValue(*e, run);
      return value.is_null() ? std::nullopt : std::optional(value.as_timestamp());
    };
    return ReadChanges(*workspace.GetTable(changes->of), changes->only_inserts,
                       bound(changes->start), bound(changes->end), now);
  }
  TablePtr table = workspace.GetTable(scan.table->name);
  if (const auto& read_files = scan.table->read_files)
    return std::make_shared<const Table>(Table{scan.table, read_files(*scan.table, run.threads)});
  if (scan.as_of == nullptr) return table;
  const Value moment = EvaluateToValue(*scan.as_of, run);
  if (moment.is_null()) Fail("FOR SYSTEM_TIME AS OF must not be NULL");
  table = VersionAt(table, moment.as_timestamp(), now);
  const auto is_same = [](const ColumnSchema& then, const ColumnSchema& today) {
    return then.slot == today.slot && then.type == today.type &&
           EqualsIgnoreCase(then.name, today.name);
  };
  if (!std::ranges::equal(table->definition->columns, scan.table->columns, is_same))
    NotImplemented("time travel across a change of columns");
  return table;
}

void CheckPartitionFilter(const TableDefinition& table, bool eliminates) {
  const Value* required = FindOption(table.options, "require_partition_filter");
  if (eliminates || !table.partitioning || required == nullptr || !required->is_true()) return;
  Fail(
      "Cannot query over table '%s' without a filter over column(s) '%s' that can be used for "
      "partition elimination",
      table.name.ToPath(),
      table.by_ingestion_time() ? "_PARTITION_LOAD_TIME', '_PARTITIONDATE', '_PARTITIONTIME"
                                : table.partition_column().name);
}

// For a comparison of an integer or time column with a constant or a variable.
std::optional<ScanInput::ValueRange> RangeOf(const Expr& condition, const op::Scan& scan,
                                             const RunContext& run) {
  constexpr std::array kOrders = {"<", "<=", "=", ">=", ">"};
  const auto* order =
      std::ranges::find_if(kOrders, [&](const char* name) { return condition.IsCallOf(name); });
  if (order == kOrders.end()) return std::nullopt;
  const size_t side = condition.arguments[0]->As<expr::ColumnRef>() != nullptr ? 0 : 1;
  const Expr& tested = *condition.arguments[side];
  const ExprPtr& bound = condition.arguments[1 - side];
  if (tested.As<expr::ColumnRef>() == nullptr || !HasInt64Cells(tested.type) ||
      !bound->is_invariant() || bound->can_fail) {
    return std::nullopt;
  }
  const auto column = std::ranges::find(scan.columns, tested.columns[0], &PlanColumn::id);
  const Value value = EvaluateToValue(*bound, run);
  if (column == scan.columns.end() || value.is_null()) return std::nullopt;
  const ptrdiff_t direction = (order - kOrders.begin() - 2) * (side == 0 ? 1 : -1);
  return ScanInput::ValueRange{
      scan.slots[column - scan.columns.begin()],
      direction < 0 ? std::numeric_limits<int64_t>::min() : value.as_int64(),
      direction > 0 ? std::numeric_limits<int64_t>::max() : value.as_int64()};
}

ScanInput Prepare(const op::Scan& scan, const Workspace& workspace, const RunContext& run) {
  ScanInput input{&scan, FindVersion(scan, workspace, run)};
  const Table& table = *input.table;
  std::optional<PartitionOutcomes> outcomes;
  if (!scan.conditions.empty()) {
    outcomes = PartitionOutcomes::Of(*MakeAnd(scan.conditions), table, scan.partition_column, run);
  }
  CheckPartitionFilter(*scan.table, outcomes && outcomes->eliminates());
  input.partitions = table.LivePartitions(run.environment.now);
  if (outcomes) std::erase_if(input.partitions, [&](uint32_t i) { return !outcomes->may_hold(i); });
  if (table.data.row_count() > kChunkRows) {
    for (const ExprPtr& condition : scan.conditions) {
      if (const auto range = RangeOf(*condition, scan, run)) input.ranges.push_back(*range);
    }
  }
  return input;
}

}  // namespace

std::vector<ScanInput> PrepareScans(const Plan& plan, const Workspace& workspace,
                                    const RunContext& run) {
  std::vector<ScanInput> inputs;
  const auto visit = [&](const Operator& node) {
    if (const auto* scan = node.As<op::Scan>()) inputs.push_back(Prepare(*scan, workspace, run));
  };
  ForEachOperator(plan.root, visit);
  for (const Cte& cte : plan.ctes) ForEachOperator(cte.root, visit);
  return inputs;
}

}  // namespace bqemu
