#include <algorithm>
#include <utility>

#include "bqemu/exec/operators.h"

// UNION ALL, and recursion, which is one over an unknown number of turns.

namespace bqemu {
namespace {

Nodes AlignInputs(Execution& execution, const op::UnionAll& all, Nodes inputs) {
  for (size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = SelectColumns(execution, std::move(inputs[i]), all.sources[i]);
  return inputs;
}

class UnionNode final : public Node {
 public:
  UnionNode(const op::UnionAll& all, Nodes inputs) : inputs_(std::move(inputs)) {
    columns = all.columns;
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    std::vector<Stream> streams;
    streams.reserve(inputs_.size());
    for (const NodePtr& input : inputs_) streams.push_back(input->Open(frame));
    return Chain(std::move(streams));
  }

 private:
  Nodes inputs_;
};

class RecursionNode final : public Node {
 public:
  RecursionNode(const Scheduler& scheduler, const op::UnionAll& all, Nodes inputs)
      : scheduler_(scheduler), inputs_(std::move(inputs)) {
    columns = all.columns;
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    std::vector<Batch> all;
    std::vector<Batch> latest = scheduler_.Collect(inputs_[0]->Open(frame));
    for (size_t turn = 1; !latest.empty(); ++turn) {
      if (turn > kMaxRecursiveIterations + 1) {
        FailAs(Reason::kResourcesExceeded,
               "A recursive CTE has reached the maximum number of iterations: %d",
               kMaxRecursiveIterations);
      }
      // Small batches would otherwise multiply with every turn.
      if (latest.size() > 1) latest = {ConcatenateAll(latest)};
      all.push_back(latest[0]);
      latest = scheduler_.Collect(
          inputs_[1]->Open({.random = frame.random.Derive(turn), .last_turn = &latest}));
    }
    return scheduler_.FromBatches(std::move(all));
  }

 private:
  const Scheduler& scheduler_;
  Nodes inputs_;
};

class LastTurnNode final : public Node {
 public:
  LastTurnNode(const Scheduler& scheduler, const op::LastTurn& last_turn) : scheduler_(scheduler) {
    columns = last_turn.columns;
  }

  Stream Open(const Frame& frame) const override {
    return scheduler_.FromBatches(*frame.last_turn);
  }

 private:
  const Scheduler& scheduler_;
};

}  // namespace

Stream Chain(std::vector<Stream> streams) {
  Stream chained;
  std::vector<size_t> ends;
  ends.reserve(streams.size());
  for (const Stream& stream : streams) {
    chained.pieces.append_range(stream.pieces);
    ends.push_back(chained.pieces.size());
  }
  chained.run = [streams = std::move(streams), ends = std::move(ends)](size_t piece, Sink sink) {
    const size_t index = std::ranges::upper_bound(ends, piece) - ends.begin();
    return streams[index].run(piece - (index == 0 ? 0 : ends[index - 1]), sink);
  };
  return chained;
}

NodePtr MakeNode(Execution& execution, const op::UnionAll& all, Nodes inputs) {
  return std::make_unique<UnionNode>(all, AlignInputs(execution, all, std::move(inputs)));
}

NodePtr MakeNode(Execution& execution, const op::Recursion& recursion, Nodes inputs) {
  return std::make_unique<RecursionNode>(execution.scheduler(), recursion.all,
                                         AlignInputs(execution, recursion.all, std::move(inputs)));
}

NodePtr MakeNode(Execution& execution, const op::LastTurn& last_turn, Nodes /*inputs*/) {
  return std::make_unique<LastTurnNode>(execution.scheduler(), last_turn);
}

}  // namespace bqemu
