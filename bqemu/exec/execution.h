#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "bqemu/column/key_index.h"
#include "bqemu/eval/compiler.h"
#include "bqemu/exec/stream.h"
#include "bqemu/optimizer/scan_inputs.h"

namespace bqemu {

// What changes between the times that one operator is opened in a run.
struct Frame {
  RandomKey random;
  const Batch* arguments = nullptr;         // Of a subquery.
  const PlanColumns* parameters = nullptr;  // What the arguments' columns are.
  const std::vector<Batch>* last_turn = nullptr;
  bool is_only = false;  // The subquery will not run again.
};

// The keys that a join will ask for, and which columns they are.
struct WantedKeys {
  std::vector<size_t> positions;
  std::shared_ptr<const KeyIndex> index;
};

// A compiled operator. Any number of threads may open it at once.
class Node {
 public:
  virtual ~Node() = default;

  // An operator that needs all its input before it can yield a row runs that input here.
  virtual Stream Open(const Frame& frame) const = 0;

  // Only the rows with those keys.
  virtual Stream OpenFor(const Frame& frame, const WantedKeys& wanted) const;

  PlanColumns columns;
  bool reads_frame = false;
};

using NodePtr = std::unique_ptr<Node>;

// Where DML finds a row again: its partition and chunk by index, and its place in the chunk.
struct RowLocation {
  static int64_t Pack(size_t partition, size_t chunk, size_t row) {
    return static_cast<int64_t>(partition << 40 | chunk << 16 | row);
  }
  static size_t PartitionOf(int64_t location) { return location >> 40; }
  static size_t ChunkOf(int64_t location) { return location >> 16 & 0xFFFFFF; }
  static RowIndex RowOf(int64_t location) { return location & 0xFFFF; }
};

// One run of a plan. All that it is given must outlive it, and it must outlive its streams.
class Execution final : public ExprCompiler {
 public:
  Execution(const Plan& plan, std::span<const ScanInput> scans, const RunContext& run,
            Granularity granularity);
  ~Execution() override;

  // Yields the plan's outputs.
  Stream Open();

  const Scheduler& scheduler() const { return scheduler_; }

  // The rest serves the operators.

  NodePtr CompileOperator(const Operator& node);
  const ScanInput& InputOf(const op::Scan& scan) const { return *scans_.at(&scan); }
  std::unique_ptr<const SubqueryRunner> CompileSubquery(const expr::Subquery& subquery) override;

  // Compiles a shared CTE, once. Its rows are computed when first asked for.
  const PlanColumns& PrepareCte(size_t index);
  const std::vector<Batch>& CteRows(size_t index) const;

 private:
  struct SharedCte {
    NodePtr node;
    Lazy<std::vector<Batch>> rows;
  };

  const Plan& plan_;
  Scheduler scheduler_;
  absl::flat_hash_map<const op::Scan*, const ScanInput*> scans_;
  std::vector<SharedCte> ctes_;
  NodePtr root_;
};

}  // namespace bqemu
