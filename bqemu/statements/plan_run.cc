#include "bqemu/statements/plan_run.h"

#include <algorithm>

#include "bqemu/base/text.h"
#include "bqemu/optimizer/bytes_processed.h"
#include "bqemu/optimizer/optimize.h"
#include "bqemu/plan/print.h"

namespace bqemu {
namespace {

std::string DescribePartitions(const ScanInput& input) {
  constexpr size_t kMostListed = 6;
  const std::optional<PartitionSpec>& spec = input.table->definition->partitioning;
  if (!spec) return "";
  const auto id = [&](uint32_t index) {
    return spec->IdOf(input.table->data.partition(index)->key);
  };
  const std::vector<uint32_t>& read = input.partitions;
  const std::string ids = read.size() <= kMostListed ? Join(read, ", ", id)
                                                     : id(read.front()) + " ... " + id(read.back());
  return absl::StrFormat(" reads %d of %d partitions%s%s", read.size(),
                         input.table->data.partition_count(), read.empty() ? "" : ": ", ids);
}

}  // namespace

void Optimize(Plan& plan, const StatementContext& context) {
  Optimize(plan, {context.workspace, context.run, context.settings.optimizes});
}

PlanRun::PlanRun(const Plan& plan, const StatementContext& context)
    : scans_(PrepareScans(plan, context.workspace, context.run)),
      execution_(plan, scans_, context.run, context.settings.granularity) {
  const QueryCost cost = MeasureCost(plan, scans_);
  Statistics& statistics = context.statistics;
  const std::optional<int64_t>& allowed = context.settings.maximum_bytes_billed;
  if (allowed && cost.bytes_billed > *allowed && !context.settings.dry_run) {
    FailAs(Reason::kBytesBilledLimitExceeded,
           "Query exceeded limit for bytes billed: %d. %d or higher required.", *allowed,
           cost.bytes_billed);
  }
  statistics.bytes_processed += cost.bytes_processed;
  statistics.bytes_billed += cost.bytes_billed;
  statistics.partitions_read += cost.partitions_read;
  for (const ScanInput& input :
       context.settings.lists_tables ? std::span(scans_) : std::span<ScanInput>()) {
    const TableDefinition& table = *input.table->definition;
    std::set<std::string>& read = statistics.tables[table.name].read;
    for (const uint32_t index : input.partitions)
      read.insert(table.PartitionId(input.table->data.partition(index)->key));
  }
  if (context.settings.explains) {
    statistics.plan += PrintPlan(
        plan, [&](const op::Scan& scan) { return DescribePartitions(execution_.InputOf(scan)); });
  }
}

}  // namespace bqemu
