#include <algorithm>
#include <utility>

#include "bqemu/exec/operators.h"

// The operators that take each batch by itself.

namespace bqemu {
namespace {

class FilterNode final : public Node {
 public:
  FilterNode(Execution& execution, const op::Filter& filter, NodePtr input)
      : run_(execution.scheduler().run()),
        input_(std::move(input)),
        conjuncts_(execution.Compile(filter.conjuncts, Layout(input_->columns))) {
    columns = input_->columns;
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    return MapBatches(input_->Open(frame), run_, frame.random,
                      [this](Batch batch, EvalContext& context, Sink sink) {
                        const Vector<RowIndex> rows = FilterRows(conjuncts_, batch, context);
                        return rows.empty() || sink(rows.size() == batch.size ? std::move(batch)
                                                                              : batch.Select(rows));
                      });
  }

 private:
  const RunContext& run_;
  NodePtr input_;
  std::vector<EvaluatorPtr> conjuncts_;
};

// A column of the input, passed on in whatever encoding it has, or else a computed one.
struct Output {
  size_t position = 0;
  EvaluatorPtr evaluator;
};

class ProjectNode final : public Node {
 public:
  ProjectNode(Execution& execution, NodePtr input, std::vector<Output> outputs,
              PlanColumns output_columns)
      : run_(execution.scheduler().run()), input_(std::move(input)), outputs_(std::move(outputs)) {
    columns = std::move(output_columns);
    reads_frame = input_->reads_frame;
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    Stream input = input_->Open(frame);
    for (size_t& position : input.grouped_by) {
      position =
          std::ranges::find_if(outputs_,
                               [&](const Output& output) {
                                 return output.evaluator == nullptr && output.position == position;
                               }) -
          outputs_.begin();
    }
    if (std::ranges::count(input.grouped_by, outputs_.size()) > 0) input.grouped_by.clear();
    return MapBatches(
        std::move(input), run_, frame.random,
        [this](const Batch& batch, EvalContext& context, Sink sink) {
          Batch projected{batch.size};
          projected.columns.reserve(outputs_.size());
          for (const Output& output : outputs_) {
            projected.columns.push_back(output.evaluator != nullptr
                                            ? output.evaluator->Evaluate(batch, batch, context)
                                            : batch.columns[output.position]);
          }
          return sink(std::move(projected));
        });
  }

 private:
  const RunContext& run_;
  NodePtr input_;
  std::vector<Output> outputs_;
};

NodePtr MakeProjection(Execution& execution, NodePtr input, std::vector<Output> outputs,
                       PlanColumns columns) {
  bool is_identity = outputs.size() == input->columns.size();
  for (size_t i = 0; is_identity && i < outputs.size(); ++i)
    is_identity = outputs[i].evaluator == nullptr && outputs[i].position == i;
  if (!is_identity)
    return std::make_unique<ProjectNode>(execution, std::move(input), std::move(outputs),
                                         std::move(columns));
  input->columns = std::move(columns);
  return input;
}

}  // namespace

NodePtr MakeNode(Execution& execution, const op::Filter& filter, Nodes inputs) {
  return std::make_unique<FilterNode>(execution, filter, std::move(inputs[0]));
}

NodePtr MakeNode(Execution& execution, const op::Project& project, Nodes inputs) {
  const Layout layout(inputs[0]->columns);
  PlanColumns columns = project.keeps_input ? inputs[0]->columns : PlanColumns();
  std::vector<Output> outputs(columns.size());
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i].position = i;
  columns.reserve(columns.size() + project.assignments.size());
  outputs.reserve(columns.capacity());
  for (const Assignment& assignment : project.assignments) {
    const auto* column = assignment.value->As<expr::ColumnRef>();
    outputs.push_back(column != nullptr ? Output{layout.PositionOf(column->id)}
                                        : Output{0, execution.Compile(*assignment.value, layout)});
    columns.push_back(assignment.column());
  }
  return MakeProjection(execution, std::move(inputs[0]), std::move(outputs), std::move(columns));
}

NodePtr SelectColumns(Execution& execution, NodePtr input, std::span<const ColumnId> ids) {
  if (std::ranges::equal(ids, input->columns, {}, {}, &PlanColumn::id)) return input;
  const Layout layout(input->columns);
  std::vector<Output> outputs;
  PlanColumns columns;
  for (const ColumnId id : ids) {
    outputs.push_back({layout.PositionOf(id)});
    columns.push_back(input->columns[outputs.back().position]);
  }
  return MakeProjection(execution, std::move(input), std::move(outputs), std::move(columns));
}

size_t InputColumns::Add(const ExprPtr& e) {
  if (const auto* column = e->As<expr::ColumnRef>()) return layout_.PositionOf(column->id);
  const auto [entry, added] =
      positions_.emplace(e, input_->columns.size() + computed_.assignments.size());
  if (added) computed_.assignments.push_back({kUnnamedColumn, e});
  return entry->second;
}

NodePtr InputColumns::Finish(Execution& execution) && {
  if (computed_.assignments.empty()) return std::move(input_);
  Nodes inputs;
  inputs.push_back(std::move(input_));
  return MakeNode(execution, computed_, std::move(inputs));
}

BoundCall::BoundCall(const AggregateCall& planned, InputColumns& columns)
    : call(planned), site(std::make_unique<CallSite>(planned.result.type, planned.safe)) {
  if (call.filter != nullptr) filter = columns.Add(call.filter);
  for (const ExprPtr& input : call.inputs) {
    inputs.push_back(columns.Add(
        call.filter != nullptr && input->can_fail ? MakeIf(call.filter, input) : input));
    input_types.push_back(input->type);
  }
}

Vector<RowIndex> ParentRows(const Column& parents) {
  const Column decoded = parents.Decoded();
  const CellReader<int64_t> cells = decoded.Read<int64_t>();
  Vector<RowIndex> rows(parents.size());
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<RowIndex>(cells[i]);
  return rows;
}

}  // namespace bqemu
