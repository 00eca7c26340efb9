#include <algorithm>
#include <utility>

#include "bqemu/exec/operators.h"

// The operators that rows come from.

namespace bqemu {
namespace {

class ValuesNode final : public Node {
 public:
  ValuesNode(Execution& execution, const op::Values& values)
      : scheduler_(execution.scheduler()), values_(values) {
    columns = values.columns;
    for (const ExprPtr& cell : values.cells) {
      if (cell->value() == nullptr) computed_.push_back(execution.Compile(*cell, Layout()));
    }
  }

  Stream Open(const Frame& frame) const override {
    std::vector<ColumnBuilder> builders;
    builders.reserve(columns.size());
    for (const PlanColumn& column : columns) builders.emplace_back(column.type);
    const Batch one_row{1};
    EvalContext context(scheduler_.run(), frame.random);
    auto evaluator = computed_.begin();
    for (size_t i = 0; i < values_.cells.size(); ++i) {
      ColumnBuilder& builder = builders[i % columns.size()];
      const Value* value = values_.cells[i]->value();
      value != nullptr ? builder.AddValue(*value)
                       : builder.Append((*evaluator++)->Evaluate(one_row, one_row, context));
    }
    std::vector<Batch> rows(1, {values_.rows});
    rows[0].columns.reserve(columns.size());
    for (ColumnBuilder& builder : builders) rows[0].columns.push_back(builder.Finish());
    return scheduler_.FromBatches(std::move(rows));
  }

 private:
  const Scheduler& scheduler_;
  const op::Values& values_;
  std::vector<EvaluatorPtr> computed_;
};

class ScanNode final : public Node {
 public:
  ScanNode(Execution& execution, const op::Scan& scan)
      : scheduler_(execution.scheduler()),
        layout_{scan.slots},
        with_location_(scan.location.has_value()) {
    columns = scan.columns;
    for (const PlanColumn& column : columns) layout_.types.push_back(column.type);
    if (scan.location) columns.push_back({*scan.location});
    if (const auto& spec = scan.table->partitioning) {
      const auto slot = std::ranges::find(scan.slots, spec->slot);
      if (slot != scan.slots.end()) grouped_by_.push_back(slot - scan.slots.begin());
    }
    const ScanInput& input = execution.InputOf(scan);
    for (const uint32_t index : input.partitions) AddPartition(input, index);
  }

  Stream Open(const Frame& /*frame*/) const override {
    return {
        pieces_,
        [this](size_t piece, Sink sink) { return Read(parts_[piece], pieces_[piece].rows, sink); },
        grouped_by_};
  }

 private:
  struct Part {
    const Chunk* chunk;
    int64_t location;  // Of its first row.
  };

  static bool MayMatch(const Chunk& chunk, const ScanInput::ValueRange& range) {
    const StoredColumn* column = chunk.Find(range.slot);
    return column != nullptr && column->bounds && column->bounds->first <= range.high &&
           column->bounds->second >= range.low;
  }

  void AddPartition(const ScanInput& input, size_t index) {
    const std::vector<ChunkPtr>& chunks = input.table->data.partition(index)->chunks;
    const size_t first_piece = pieces_.size();
    for (size_t c = 0; c < chunks.size(); ++c) {
      const Chunk& chunk = *chunks[c];
      if (!std::ranges::all_of(input.ranges,
                               [&](const auto& range) { return MayMatch(chunk, range); }))
        continue;
      for (size_t row = 0; row < chunk.size; row += scheduler_.piece_rows()) {
        pieces_.push_back(
            {std::min(scheduler_.piece_rows(), chunk.size - row), pieces_.size() == first_piece});
        parts_.push_back({&chunk, RowLocation::Pack(index, c, row)});
      }
    }
  }

  bool Read(Part part, size_t rows, Sink sink) const {
    Batch batch = part.chunk->Read(layout_);
    if (rows < batch.size) batch = batch.Slice(RowLocation::RowOf(part.location), rows);
    int64_t next = part.location;
    return scheduler_.Emit(std::move(batch), [&](Batch slice) {
      if (with_location_) slice.columns.push_back(Column::Sequence(next, slice.size));
      next += static_cast<int64_t>(slice.size);
      return sink(std::move(slice));
    });
  }

  const Scheduler& scheduler_;
  ColumnLayout layout_;
  bool with_location_;
  std::vector<size_t> grouped_by_;
  std::vector<Stream::Piece> pieces_;
  std::vector<Part> parts_;
};

class CteNode final : public Node {
 public:
  CteNode(Execution& execution, size_t cte) : execution_(execution), cte_(cte) {
    columns = execution.PrepareCte(cte);
  }

  Stream Open(const Frame& /*frame*/) const override {
    return execution_.scheduler().FromBatches(execution_.CteRows(cte_));
  }

 private:
  const Execution& execution_;
  size_t cte_;
};

class ParametersNode final : public Node {
 public:
  ParametersNode(Execution& execution, const op::Parameters& parameters, NodePtr input)
      : scheduler_(execution.scheduler()), parameters_(parameters), input_(std::move(input)) {
    columns = input_ != nullptr ? input_->columns : PlanColumns{{parameters.parent}};
    parent_ = Layout(columns).PositionOf(parameters.parent);
    columns.append_range(parameters.columns);
  }

  Stream Open(const Frame& frame) const override {
    const Layout layout(*frame.parameters);
    Batch arguments{frame.arguments->size};
    for (const PlanColumn& column : parameters_.columns) {
      arguments.columns.push_back(frame.arguments->columns[layout.PositionOf(column.id)]);
    }
    if (input_ == nullptr) {
      arguments.columns.insert(arguments.columns.begin(), Column::Sequence(0, arguments.size));
      return scheduler_.FromBatches({std::move(arguments)});
    }
    return MapBatches(
        input_->Open(frame), scheduler_.run(), frame.random,
        [this, arguments = std::move(arguments)](Batch batch, EvalContext&, Sink sink) {
          batch.Extend(arguments.Select(ParentRows(batch.columns[parent_])));
          return sink(std::move(batch));
        });
  }

 private:
  const Scheduler& scheduler_;
  const op::Parameters& parameters_;
  NodePtr input_;
  size_t parent_;
};

}  // namespace

NodePtr MakeNode(Execution& execution, const op::Values& values, Nodes /*inputs*/) {
  return std::make_unique<ValuesNode>(execution, values);
}

NodePtr MakeNode(Execution& execution, const op::Scan& scan, Nodes /*inputs*/) {
  return std::make_unique<ScanNode>(execution, scan);
}

NodePtr MakeNode(Execution& execution, const op::CteScan& scan, Nodes /*inputs*/) {
  NodePtr node =
      SelectColumns(execution, std::make_unique<CteNode>(execution, scan.cte), scan.sources);
  node->columns = scan.columns;
  return node;
}

NodePtr MakeNode(Execution& execution, const op::Parameters& parameters, Nodes inputs) {
  return std::make_unique<ParametersNode>(execution, parameters,
                                          inputs.empty() ? nullptr : std::move(inputs[0]));
}

}  // namespace bqemu
