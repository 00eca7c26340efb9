#include <numeric>
#include <utility>

#include "bqemu/exec/operators.h"

// Brings out what depends on an order of rows that BigQuery does not promise.

namespace bqemu {
namespace {

class PermutingNode final : public Node {
 public:
  PermutingNode(Execution& execution, NodePtr input)
      : scheduler_(execution.scheduler()),
        order_(scheduler_.run().permutation->Derive(execution.NextSite())),
        input_(std::move(input)) {
    columns = input_->columns;
    reads_frame = input_->reads_frame;
  }

  Stream Open(const Frame& frame) const override {
    const Batch all = scheduler_.CollectWhole(input_->Open(frame), columns);
    Vector<RowIndex> rows(all.size);
    std::ranges::iota(rows, 0);
    for (size_t i = 1; i < rows.size(); ++i) std::swap(rows[i], rows[order_.At(i) % (i + 1)]);
    return scheduler_.FromBatches({all.Gather(rows)});
  }

 private:
  const Scheduler& scheduler_;
  RandomKey order_;
  NodePtr input_;
};

}  // namespace

NodePtr PermuteIfUnordered(Execution& execution, const Operator& planned, NodePtr node) {
  const bool keeps_order = planned.As<op::Sort>() || planned.As<op::Limit>() ||
                           planned.As<op::Filter>() || planned.As<op::Project>() ||
                           planned.As<op::Parameters>();
  if (keeps_order) return node;
  return std::make_unique<PermutingNode>(execution, std::move(node));
}

// The ORDER BY of a subquery promises nothing to what groups, numbers or sorts its rows.
void PermuteInputs(Execution& execution, const Operator& planned, Nodes& inputs) {
  if (planned.As<op::Aggregate>() || planned.As<op::Window>() || planned.As<op::Sort>())
    inputs[0] = std::make_unique<PermutingNode>(execution, std::move(inputs[0]));
}

}  // namespace bqemu
