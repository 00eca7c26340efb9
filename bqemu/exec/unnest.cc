#include <memory>
#include <utility>

#include "bqemu/exec/operators.h"
#include "bqemu/exec/pairing.h"

namespace bqemu {
namespace {

class UnnestNode final : public Node {
 public:
  UnnestNode(Execution& execution, const op::Unnest& unnest, NodePtr input)
      : scheduler_(execution.scheduler()),
        input_(std::move(input)),
        array_(execution.Compile(*unnest.array, Layout(input_->columns))),
        is_at_hand_(unnest.array->is_invariant() ||
                    unnest.array->As<expr::ColumnRef>() != nullptr) {
    columns = input_->columns;
    columns.push_back(unnest.element);
    if (unnest.offset) columns.push_back({*unnest.offset});
    if (!unnest.conjuncts.empty())
      conjuncts_ = execution.Compile(unnest.conjuncts, Layout(columns));
    rules_ = {.conjuncts = conjuncts_,
              .keeps_left = unnest.outer,
              .with_offset = unnest.offset.has_value()};
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    constexpr size_t kUsualLength = 4;
    const auto find = [this](Batch left, EvalContext& context) {
      const Column arrays = array_->Evaluate(left, left, context);
      const CellReader<ArrayCell> cells = arrays.Read<ArrayCell>();
      Candidates candidates{std::move(left),
                            {arrays.elements().size(), {arrays.elements()}},
                            Vector<ArrayCell>(arrays.size())};
      for (size_t row = 0; row < arrays.size(); ++row) candidates.runs[row] = cells[row];
      return candidates;
    };
    // A subquery already runs on one of several threads.
    const size_t few_rows = reads_frame   ? 0
                            : is_at_hand_ ? scheduler_.piece_rows()
                                          : scheduler_.batch_rows();
    return PairRows(scheduler_, input_->Open(frame), frame.random, find, rules_, kUsualLength,
                    few_rows);
  }

 private:
  const Scheduler& scheduler_;
  NodePtr input_;
  EvaluatorPtr array_;
  bool is_at_hand_;  // Evaluating the array takes no memory.
  std::vector<EvaluatorPtr> conjuncts_;
  PairingRules rules_;
};

}  // namespace

NodePtr MakeNode(Execution& execution, const op::Unnest& unnest, Nodes inputs) {
  return std::make_unique<UnnestNode>(execution, unnest, std::move(inputs[0]));
}

}  // namespace bqemu
