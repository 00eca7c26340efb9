#include "bqemu/exec/execution.h"

#include <utility>

#include "bqemu/exec/operators.h"

namespace bqemu {
namespace {

class PlanRunner final : public SubqueryRunner {
 public:
  PlanRunner(const Scheduler& scheduler, NodePtr root, const PlanColumns& parameters)
      : scheduler_(scheduler), root_(std::move(root)), parameters_(parameters) {}

  void Run(const Batch& arguments, RandomKey random, bool is_only, Sink consume) const override {
    const Stream stream = root_->Open({random, &arguments, &parameters_, nullptr, is_only});
    // The first piece goes alone, since it may be all that is wanted.
    if (stream.pieces.empty() || !stream.run(0, consume) || stream.pieces.size() == 1) return;
    const Stream rest{{stream.pieces.begin() + 1, stream.pieces.end()},
                      [&](size_t piece, Sink sink) { return stream.run(piece + 1, sink); }};
    for (Batch& batch : scheduler_.Collect(rest)) {
      if (!consume(std::move(batch))) return;
    }
  }

 private:
  const Scheduler& scheduler_;
  NodePtr root_;
  const PlanColumns& parameters_;
};

}  // namespace

Stream Node::OpenFor(const Frame& frame, const WantedKeys& wanted) const {
  Stream stream = Open(frame);
  stream.run = [wanted, all = std::move(stream.run)](size_t piece, Sink sink) {
    return all(piece, [&](const Batch& batch) {
      const Vector<RowIndex> rows =
          wanted.index->RowsPresent({batch.size, ColumnsAt(batch, wanted.positions)});
      return rows.empty() || sink(batch.Select(rows));
    });
  };
  return stream;
}

Execution::Execution(const Plan& plan, std::span<const ScanInput> scans, const RunContext& run,
                     Granularity granularity)
    : plan_(plan), scheduler_(run, granularity), ctes_(plan.ctes.size()) {
  for (const ScanInput& input : scans) scans_[input.scan] = &input;
}

Execution::~Execution() = default;

Stream Execution::Open() {
  std::vector<ColumnId> outputs;
  outputs.reserve(plan_.outputs.size());
  for (const PlanColumn& column : plan_.outputs) outputs.push_back(column.id);
  root_ = SelectColumns(*this, CompileOperator(plan_.root), outputs);
  return root_->Open({scheduler_.run().random});
}

NodePtr Execution::CompileOperator(const Operator& node) {
  CheckStack();
  Nodes inputs;
  inputs.reserve(node.inputs.size());
  bool reads_frame = node.As<op::Parameters>() != nullptr || node.As<op::LastTurn>() != nullptr;
  for (const Operator& input : node.inputs)
    reads_frame |= inputs.emplace_back(CompileOperator(input))->reads_frame;
  if (scheduler_.run().permutation) PermuteInputs(*this, node, inputs);
  NodePtr compiled = std::visit(
      [&](const auto& detail) { return MakeNode(*this, detail, std::move(inputs)); }, node.node);
  if (scheduler_.run().permutation) compiled = PermuteIfUnordered(*this, node, std::move(compiled));
  compiled->reads_frame = reads_frame && node.As<op::Recursion>() == nullptr;
  return compiled;
}

std::unique_ptr<const SubqueryRunner> Execution::CompileSubquery(const expr::Subquery& subquery) {
  std::vector<ColumnId> outputs{subquery.result.id};
  if (subquery.parent) outputs.push_back(*subquery.parent);
  return std::make_unique<PlanRunner>(
      scheduler_, SelectColumns(*this, CompileOperator(*subquery.plan), outputs),
      subquery.parameters);
}

const PlanColumns& Execution::PrepareCte(size_t index) {
  if (ctes_[index].node == nullptr) ctes_[index].node = CompileOperator(plan_.ctes[index].root);
  return ctes_[index].node->columns;
}

const std::vector<Batch>& Execution::CteRows(size_t index) const {
  CheckStack();
  const SharedCte& cte = ctes_[index];
  return cte.rows.Get(scheduler_.run(), [&] {
    return scheduler_.Collect(cte.node->Open({scheduler_.run().random}));
  });
}

}  // namespace bqemu
