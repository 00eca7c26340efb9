#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "bqemu/base/limits.h"
#include "bqemu/exec/execution.h"
#include "bqemu/plan/rewrite.h"

// What the operators' files share.

namespace bqemu {

using Nodes = std::vector<NodePtr>;

// sources.cc
NodePtr MakeNode(Execution& execution, const op::Values& values, Nodes inputs);
NodePtr MakeNode(Execution& execution, const op::Scan& scan, Nodes inputs);
NodePtr MakeNode(Execution& execution, const op::CteScan& scan, Nodes inputs);
NodePtr MakeNode(Execution& execution, const op::Parameters& parameters, Nodes inputs);

// projections.cc
NodePtr MakeNode(Execution& execution, const op::Filter& filter, Nodes inputs);
NodePtr MakeNode(Execution& execution, const op::Project& project, Nodes inputs);

// unions.cc
NodePtr MakeNode(Execution& execution, const op::UnionAll& all, Nodes inputs);
NodePtr MakeNode(Execution& execution, const op::Recursion& recursion, Nodes inputs);
NodePtr MakeNode(Execution& execution, const op::LastTurn& last_turn, Nodes inputs);

// joins.cc
NodePtr MakeNode(Execution& execution, const op::Unnest& unnest, Nodes inputs);
NodePtr MakeNode(Execution& execution, const op::Join& join, Nodes inputs);

// sorting.cc
NodePtr MakeNode(Execution& execution, const op::Sort& sort, Nodes inputs);
NodePtr MakeNode(Execution& execution, const op::Limit& limit, Nodes inputs);

// aggregation.cc and windows.cc
NodePtr MakeNode(Execution& execution, const op::Aggregate& aggregate, Nodes inputs);
NodePtr MakeNode(Execution& execution, const op::Window& window, Nodes inputs);

// shuffling.cc: `node` is compiled from `planned`.
NodePtr PermuteIfUnordered(Execution& execution, const Operator& planned, NodePtr node);
void PermuteInputs(Execution& execution, const Operator& planned, Nodes& inputs);

// The pieces of each stream in turn.
Stream Chain(std::vector<Stream> streams);

// A subquery's parent column, as row numbers.
Vector<RowIndex> ParentRows(const Column& parents);

// Just these columns of `input`, in this order.
NodePtr SelectColumns(Execution& execution, NodePtr input, std::span<const ColumnId> ids);

// Gives an operator the expressions that it needs as columns of its input.
class InputColumns {
 public:
  explicit InputColumns(NodePtr input) : input_(std::move(input)), layout_(input_->columns) {}

  // The position that `e` will have.
  size_t Add(const ExprPtr& e);

  // The input, with the computed columns after its own.
  NodePtr Finish(Execution& execution) &&;

 private:
  static constexpr ColumnId kUnnamedColumn = UINT32_MAX;

  NodePtr input_;
  Layout layout_;
  op::Project computed_{.keeps_input = true};
  ExprMap<size_t> positions_;
};

// An aggregate or window call whose inputs are columns.
struct BoundCall {
  BoundCall(const AggregateCall& planned, InputColumns& columns);

  const AggregateCall& call;
  std::vector<size_t> inputs;
  std::vector<Type> input_types;
  std::optional<size_t> filter;
  std::unique_ptr<const CallSite> site;
};

// Sends each batch of `input` through `transform(batch, context, sink)`, which returns as a sink.
template <typename Transform>
Stream MapBatches(Stream input, const RunContext& run, RandomKey random, Transform transform) {
  input.run = [&run, random, transform = std::move(transform), upstream = std::move(input.run)](
                  size_t piece, Sink sink) {
    CheckStack();
    EvalContext context(run, random.Derive(piece));
    return upstream(piece, [&](Batch batch) {
      CheckStack();
      return transform(std::move(batch), context, sink);
    });
  };
  return input;
}

}  // namespace bqemu
