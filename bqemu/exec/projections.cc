#include <algorithm>
#include <utility>

#include "bqemu/eval/filtering.h"
#include "bqemu/exec/operators.h"

// The operators that take each batch by itself.

namespace bqemu {
namespace {

class BatchwiseNode : public Node {
 protected:
  BatchwiseNode(Execution& execution, NodePtr input, bool looks_up)
      : scheduler_(execution.scheduler()), input_(std::move(input)), looks_up_(looks_up) {}

  // A subquery that gets all its arguments at once need not index the rows that they do not match.
  template <typename Transform>
  Stream Map(Stream input, const Frame& frame, Transform transform) const {
    const std::optional<Batch> all = looks_up_ && (!reads_frame || frame.is_only)
                                         ? scheduler_.CollectIfFew(input, input_->columns)
                                         : std::nullopt;
    if (!all) return MapBatches(std::move(input), scheduler_.run(), frame.random, transform);
    std::vector<Batch> output;
    EvalContext context(scheduler_.run(), frame.random, true);
    if (all->size > 0) {
      transform(*all, context, [&](Batch batch) {
        output.push_back(std::move(batch));
        return true;
      });
    }
    return scheduler_.FromBatches(std::move(output));
  }

  const Scheduler& scheduler_;
  NodePtr input_;

 private:
  bool looks_up_;
};

class FilterNode final : public BatchwiseNode {
 public:
  FilterNode(Execution& execution, const op::Filter& filter, NodePtr input)
      : BatchwiseNode(execution, std::move(input), LooksUpTables(*filter.conjuncts[0])),
        conjuncts_(execution.Compile(filter.conjuncts, Layout(input_->columns))) {
    columns = input_->columns;
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    return Map(input_->Open(frame), frame, [this](Batch batch, EvalContext& context, Sink sink) {
      const Vector<RowIndex> rows = FilterRows(conjuncts_, batch, context);
      return rows.empty() ||
             sink(rows.size() == batch.size ? std::move(batch) : batch.Select(rows));
    });
  }

 private:
  std::vector<EvaluatorPtr> conjuncts_;
};

// A column of the input, passed on in whatever encoding it has, or else a computed one.
struct Output {
  size_t position = 0;
  EvaluatorPtr evaluator;
};

struct Projection {
  std::vector<Output> outputs;
  PlanColumns columns;
  std::vector<size_t> reread;  // Input columns that are worth decoding just once.
  bool looks_up = false;
};

class ProjectNode final : public BatchwiseNode {
 public:
  ProjectNode(Execution& execution, NodePtr input, Projection projection)
      : BatchwiseNode(execution, std::move(input), projection.looks_up),
        outputs_(std::move(projection.outputs)),
        reread_(std::move(projection.reread)) {
    columns = std::move(projection.columns);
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
    if (std::ranges::contains(input.grouped_by, outputs_.size())) input.grouped_by.clear();
    return Map(std::move(input), frame, [this](Batch batch, EvalContext& context, Sink sink) {
      DecodeAt(batch, reread_);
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
  std::vector<Output> outputs_;
  std::vector<size_t> reread_;
};

NodePtr MakeProjection(Execution& execution, NodePtr input, Projection projection) {
  const std::vector<Output>& outputs = projection.outputs;
  bool is_identity = outputs.size() == input->columns.size();
  for (size_t i = 0; is_identity && i < outputs.size(); ++i)
    is_identity = outputs[i].evaluator == nullptr && outputs[i].position == i;
  if (!is_identity)
    return std::make_unique<ProjectNode>(execution, std::move(input), std::move(projection));
  input->columns = std::move(projection.columns);
  return input;
}

}  // namespace

NodePtr MakeNode(Execution& execution, const op::Filter& filter, Nodes inputs) {
  return std::make_unique<FilterNode>(execution, filter, std::move(inputs[0]));
}

NodePtr MakeNode(Execution& execution, const op::Project& project, Nodes inputs) {
  const Layout layout(inputs[0]->columns);
  Projection projection{.columns = project.keeps_input ? inputs[0]->columns : PlanColumns()};
  std::vector<Output>& outputs = projection.outputs;
  outputs.reserve(projection.columns.size() + project.assignments.size());
  projection.columns.reserve(outputs.capacity());
  for (size_t i = 0; i < projection.columns.size(); ++i) outputs.push_back({i});
  std::vector<uint32_t> reads(inputs[0]->columns.size());
  for (const Assignment& assignment : project.assignments) {
    projection.columns.push_back(assignment.column());
    if (const auto* column = assignment.value->As<expr::ColumnRef>()) {
      outputs.push_back({layout.PositionOf(column->id)});
      continue;
    }
    outputs.push_back({0, execution.Compile(*assignment.value, layout)});
    projection.looks_up |= LooksUpTables(*assignment.value);
    for (const ColumnId id : assignment.value->columns) {
      const size_t position = layout.PositionOf(id);
      if (++reads[position] == 2 && !inputs[0]->columns[position].type.is_struct())
        projection.reread.push_back(position);
    }
  }
  return MakeProjection(execution, std::move(inputs[0]), std::move(projection));
}

NodePtr SelectColumns(Execution& execution, NodePtr input, std::span<const ColumnId> ids) {
  if (std::ranges::equal(ids, input->columns, {}, {}, &PlanColumn::id)) return input;
  const Layout layout(input->columns);
  Projection projection;
  for (const ColumnId id : ids) {
    projection.outputs.push_back({layout.PositionOf(id)});
    projection.columns.push_back(input->columns[projection.outputs.back().position]);
  }
  return MakeProjection(execution, std::move(input), std::move(projection));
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
