#include "bqemu/optimizer/bytes_processed.h"

#include <algorithm>
#include <tuple>

#include "bqemu/optimizer/leaf_usage.h"

namespace bqemu {
namespace {

constexpr int64_t kMebibyte = int64_t{1} << 20;
constexpr int64_t kLeastBilled = 10 * kMebibyte;

struct Leaf {
  ColumnSlot slot;
  uint32_t index;

  friend auto operator<=>(Leaf, Leaf) = default;
};

std::vector<Leaf> LeavesRead(const op::Scan& scan, const LeafUsage& usage) {
  std::vector<Leaf> leaves;
  if (scan.rewrites) {
    for (const ColumnSchema& column : scan.table->visible_columns()) {
      for (uint32_t i = CountLeaves(column.type); i-- > 0;) leaves.push_back({column.slot, i});
    }
    return leaves;
  }
  for (size_t c = 0; c < scan.columns.size(); ++c) {
    if (scan.table->by_ingestion_time() && scan.slots[c] == scan.table->partitioning->slot)
      continue;
    for (uint32_t i = CountLeaves(scan.columns[c].type); i-- > 0;) {
      if (usage.Uses(scan.columns[c].id, i)) leaves.push_back({scan.slots[c], i});
    }
  }
  return leaves;
}

template <typename T>
void SortUnique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

// `scans` are of one table.
int64_t MeasureTable(std::span<const ScanInput* const> scans, const LeafUsage& usage,
                     std::vector<uint32_t>& partitions) {
  std::vector<std::vector<Leaf>> leaves;
  for (const ScanInput* input : scans) {
    leaves.push_back(LeavesRead(*input->scan, usage));
    partitions.append_range(input->partitions);
  }
  SortUnique(partitions);
  int64_t bytes = 0;
  std::vector<Leaf> read;
  for (const uint32_t index : partitions) {
    read.clear();
    for (size_t i = 0; i < scans.size(); ++i) {
      if (std::ranges::binary_search(scans[i]->partitions, index)) read.append_range(leaves[i]);
    }
    if (scans.size() > 1) SortUnique(read);
    const Partition& partition = *scans[0]->table->data.partition(index);
    for (const Leaf leaf : read) bytes += partition.LeafBytes(leaf.slot, leaf.index);
  }
  return bytes;
}

}  // namespace

QueryCost MeasureCost(const Plan& plan, std::span<const ScanInput> inputs) {
  QueryCost cost;
  if (inputs.empty()) return cost;
  const LeafUsage usage(plan, inputs);
  std::vector<const ScanInput*> by_table;
  by_table.reserve(inputs.size());
  for (const ScanInput& input : inputs) by_table.push_back(&input);
  // Each read of change history is a table of its own.
  const auto version = [](const ScanInput* input) {
    return std::tie(input->table->definition->name, input->table->modified, input->scan->changes);
  };
  std::ranges::stable_sort(by_table, {}, version);

  int64_t tables = 0;
  for (auto begin = by_table.begin(), end = begin; begin != by_table.end(); begin = end, ++tables) {
    end = std::find_if(begin, by_table.end(),
                       [&](const ScanInput* input) { return version(input) != version(*begin); });
    const std::optional<MetadataView>& metadata = (*begin)->scan->metadata;
    if (metadata) {
      if (!metadata->name.starts_with("__")) cost.bytes_processed += kLeastBilled;
      continue;
    }
    std::vector<uint32_t> partitions;
    cost.bytes_processed += MeasureTable({begin, end}, usage, partitions);
    cost.partitions_read += std::ssize(partitions);
  }
  if (cost.bytes_processed > 0) {
    cost.bytes_billed = std::max((cost.bytes_processed + kMebibyte - 1) / kMebibyte * kMebibyte,
                                 tables * kLeastBilled);
  }
  return cost;
}

}  // namespace bqemu
