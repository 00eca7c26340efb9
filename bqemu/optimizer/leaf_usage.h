#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "bqemu/optimizer/scan_inputs.h"

namespace bqemu {

// Which fields of its STRUCT columns a plan looks at, since BigQuery charges for only those.
class LeafUsage {
 public:
  LeafUsage(const Plan& plan, std::span<const ScanInput> inputs);

  bool Uses(ColumnId column, size_t leaf) const;

 private:
  using Leaves = std::vector<bool>;  // Empty for all of them.

  void Visit(const Operator& node);
  void Use(const Expr& e, const Leaves& leaves = {});
  void Use(const PlanColumn& column, const Leaves& leaves = {});
  Leaves LeavesOf(ColumnId column) const;

  absl::flat_hash_map<ColumnId, Leaves> used_;
};

}  // namespace bqemu
