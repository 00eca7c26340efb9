#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bqemu/catalog/table.h"
#include "bqemu/eval/evaluator.h"

namespace bqemu {

// What a condition may come to on the rows of each partition, judged by BigQuery's rules alone.
class PartitionOutcomes {
 public:
  // `column` is the id that the condition uses for the partitioning column, if the table has one.
  static PartitionOutcomes Of(const Expr& condition, const Table& table,
                              std::optional<ColumnId> column, const RunContext& run);

  bool may_hold(size_t partition) const { return (outcomes_[partition] & kTrue) != 0; }
  bool always_holds(size_t partition) const { return outcomes_[partition] == kTrue; }

  // Whether the condition is of a kind that eliminates partitions, as require_partition_filter
  // asks.
  bool eliminates() const { return eliminates_; }

 private:
  friend class PartitionJudge;

  static constexpr uint8_t kFalse = 1;
  static constexpr uint8_t kNull = 2;
  static constexpr uint8_t kTrue = 4;
  static constexpr uint8_t kAnything = kFalse | kNull | kTrue;

  PartitionOutcomes(size_t partitions, uint8_t outcomes, bool eliminates)
      : outcomes_(partitions, outcomes), eliminates_(eliminates) {}

  std::vector<uint8_t> outcomes_;
  bool eliminates_;
};

}  // namespace bqemu
