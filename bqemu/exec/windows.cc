#include <algorithm>
#include <numeric>
#include <utility>

#include "bqemu/column/grouped_rows.h"
#include "bqemu/column/key_table.h"
#include "bqemu/column/sort.h"
#include "bqemu/exec/operators.h"
#include "bqemu/exec/window_frames.h"

namespace bqemu {
namespace {

bool IsWholePartition(const WindowFrame& frame) {
  return frame.start.kind == WindowFrame::Kind::kUnboundedPreceding &&
         frame.end.kind == WindowFrame::Kind::kUnboundedFollowing;
}

void Feed(Accumulator& accumulator, Rows groups, const Batch& inputs) {
  InStretches(inputs.size, [&](size_t begin, size_t end) {
    accumulator.Update(groups.subspan(begin, end - begin),
                       inputs.Slice(begin, end - begin).columns);
  });
}

// Leaves in group i the aggregate of row i's frame, in a number of merges that is linear in the
// rows.
//
// Frames only slide forward, so one is a queue, kept as two stacks. The rows before `pivot` each
// hold the aggregate from themselves up to the pivot, and one running group holds those after it.
void SlideOverFrames(Accumulator& accumulator, const Batch& inputs, const FrameBounds& frames) {
  const auto size = static_cast<RowIndex>(frames.begins.size());
  Vector<RowIndex> from;
  Vector<RowIndex> to;
  from.reserve(size_t{4} * size);
  to.reserve(size_t{4} * size);
  const auto merge = [&](RowIndex source, RowIndex target) {
    from.push_back(source);
    to.push_back(target);
  };
  RowIndex running = 2 * size;  // Row i itself is group size + i.
  RowIndex pivot = 0;
  RowIndex next = 0;
  for (RowIndex row = 0; row < size; ++row) {
    Pace(row);
    const RowIndex begin = frames.begins[row];
    const RowIndex end = frames.ends[row];
    if (begin > pivot) {
      for (RowIndex later = end; later > begin + 1; --later)
        merge(size + later - 1, size + later - 2);
      pivot = next = end;
      ++running;
    }
    for (; next < end; ++next) {
      Pace(next);
      merge(size + next, running);
    }
    if (begin < pivot) merge(size + begin, row);
    if (next > pivot) merge(running, row);
  }
  accumulator.Resize(running + 1);
  Vector<RowIndex> singles(size);
  std::ranges::iota(singles, size);
  Feed(accumulator, singles, inputs);
  InStretches(from.size(), [&](size_t begin, size_t end) {
    accumulator.Merge(accumulator, {&from[begin], end - begin}, {&to[begin], end - begin});
  });
}

// For an aggregate whose result is as large as its frame, there is nothing to save but the NULLs
// that it would skip.
void FeedEachFrame(Accumulator& accumulator, const Batch& inputs, const FrameBounds& frames,
                   bool skips_nulls) {
  accumulator.Resize(inputs.size);
  Vector<RowIndex> kept;
  for (RowIndex row = 0; row < inputs.size; ++row) {
    if (!skips_nulls || !inputs.columns[0].IsNull(row)) kept.push_back(row);
  }
  const Batch fed = inputs.Select(kept);
  for (RowIndex row = 0; row < inputs.size; ++row) {
    CheckInterruption();
    const size_t begin = std::ranges::lower_bound(kept, frames.begins[row]) - kept.begin();
    const size_t end = std::ranges::lower_bound(kept, frames.ends[row]) - kept.begin();
    if (begin < end)
      accumulator.Update(Vector<RowIndex>(end - begin, row), fed.Slice(begin, end - begin).columns);
  }
}

bool SkipsNulls(const AggregateCall& call) {
  return call.function->has(Function::kOrderAndLimit) && !call.modifiers.having_max &&
         (call.modifiers.ignore_nulls || !call.function->has(Function::kNullHandling));
}

class WindowNode final : public Node {
 public:
  WindowNode(Execution& execution, const op::Window& window, NodePtr input)
      : scheduler_(execution.scheduler()), window_(window), width_(input->columns.size()) {
    columns = input->columns;
    InputColumns inputs(std::move(input));
    for (const ExprPtr& key : window.partition_by) partition_keys_.push_back(inputs.Add(key));
    for (const SortKey& key : window.order_by) {
      order_keys_.push_back(inputs.Add(key.value));
      orders_.push_back(key.order);
    }
    for (const WindowCall& each : window.calls) {
      calls_.emplace_back(each.call, inputs);
      columns.push_back(each.call.result);
      needs_peers_ |= each.call.function->has(Function::kPeers) ||
                      (each.frame.by_range && !IsWholePartition(each.frame));
    }
    input_ = std::move(inputs).Finish(execution);
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    Stream stream = input_->Open(frame);
    if (partition_keys_.empty())
      return scheduler_.FromBatches({Compute(scheduler_.CollectWhole(stream, input_->columns))});
    stream = scheduler_.Colocate(std::move(stream), partition_keys_);
    if (std::ranges::any_of(stream.grouped_by, [&](size_t position) { return position >= width_; }))
      stream.grouped_by.clear();
    stream.run = [this, input = Stream{.run = std::move(stream.run)}](size_t piece, Sink sink) {
      const std::vector<Batch> batches = RunPiece(input, piece);
      return batches.empty() || scheduler_.Emit(Compute(ConcatenateAll(batches)), sink);
    };
    return stream;
  }

 private:
  Batch Compute(Batch batch) const {
    if (batch.size == 0) return {};
    if (batch.size > kNoRow / 4)
      FailAs(Reason::kResourcesExceeded,
             "Resources exceeded during query execution: too many rows");
    // Partitions need only be together, in any order, so they are numbered rather than sorted.
    const std::vector<Column> keys = ColumnsAt(batch, partition_keys_);
    KeyTable table(TypesOf(keys), batch.size);
    Vector<RowIndex> ids(batch.size);
    table.Insert(keys, batch.size, ids.data());
    const auto is_by_partition = [](const WindowCall& each) {
      return each.call.overload->make_accumulator != nullptr && IsWholePartition(each.frame);
    };
    const bool in_place =
        order_keys_.empty() && std::ranges::all_of(window_.calls, is_by_partition);

    Vector<RowIndex> partitions;
    if (!in_place) {
      GroupedRows grouped = GroupRows(ids, table.size());
      for (RowIndex id = 0; id < table.size(); ++id) {
        const ArrayCell run = grouped.groups[id];
        partitions.push_back(run.offset);
        std::fill_n(&ids[run.offset], run.length, id);
      }
      partitions.push_back(static_cast<RowIndex>(batch.size));
      if (!order_keys_.empty())
        SortEachRun(ColumnsAt(batch, order_keys_), orders_, partitions, grouped.rows,
                    scheduler_.run().threads);
      batch = batch.Gather(grouped.rows);
    }
    const Vector<RowIndex> peers = needs_peers_ ? FindPeers(batch, partitions) : Vector<RowIndex>();
    Batch results{batch.size};
    for (size_t i = 0; i < calls_.size(); ++i) {
      results.columns.push_back(is_by_partition(window_.calls[i])
                                    ? AggregatePartitions(calls_[i], batch, ids, table.size())
                                    : ComputeCall(i, batch, {partitions, peers}));
    }
    batch.columns.resize(width_);
    batch.Extend(std::move(results));
    return batch;
  }

  Vector<RowIndex> FindPeers(const Batch& sorted, Rows partitions) const {
    Vector<RowIndex> previous(sorted.size);
    std::ranges::iota(previous, kNoRow);
    Vector<uint8_t> starts(sorted.size + 1, 0);
    for (const size_t key : order_keys_)
      MarkDifferent(sorted.columns[key], sorted.columns[key], previous, starts.data());
    for (const RowIndex start : partitions) starts[start] = 1;
    return TrueRows(Column::Of(TypeKind::kBool, starts));
  }

  static std::unique_ptr<Accumulator> NewAccumulator(const BoundCall& bound, size_t rows) {
    return MakeAccumulator(*bound.call.overload, bound.input_types, bound.call.modifiers,
                           {rows, true});
  }

  Column AggregatePartitions(const BoundCall& bound, const Batch& batch, Rows ids,
                             size_t partitions) const {
    const std::unique_ptr<Accumulator> accumulator = NewAccumulator(bound, batch.size);
    accumulator->Resize(partitions);
    Feed(*accumulator, ids, {batch.size, ColumnsAt(batch, bound.inputs)});
    Call call(*bound.site, scheduler_.run().environment, {}, partitions);
    return accumulator->Finish(call).Gather(ids);
  }

  Column ComputeCall(size_t index, const Batch& sorted, WindowRows rows) const {
    const BoundCall& bound = calls_[index];
    const Overload& overload = *bound.call.overload;
    const Batch inputs{sorted.size, ColumnsAt(sorted, bound.inputs)};
    FrameBounds frames;
    if (overload.make_accumulator != nullptr || bound.call.function->has(Function::kFrame)) {
      const bool ordered = !order_keys_.empty();
      frames = FindFrames(window_.calls[index].frame, rows,
                          ordered ? &sorted.columns[order_keys_[0]] : nullptr,
                          ordered ? orders_[0] : SortOrder());
    }
    Call call(*bound.site, scheduler_.run().environment, inputs.columns, sorted.size);
    if (overload.window_kernel != nullptr) {
      return overload.window_kernel(call, {rows.partitions, rows.peers, frames.begins, frames.ends,
                                           bound.call.modifiers.ignore_nulls});
    }
    const std::unique_ptr<Accumulator> accumulator = NewAccumulator(bound, sorted.size);
    if (accumulator->keeps_rows()) {
      FeedEachFrame(*accumulator, inputs, frames, SkipsNulls(bound.call));
    } else {
      SlideOverFrames(*accumulator, inputs, frames);
    }
    return accumulator->Finish(call);
  }

  const Scheduler& scheduler_;
  const op::Window& window_;
  size_t width_;  // Without the computed inputs.
  NodePtr input_;
  std::vector<size_t> partition_keys_;
  std::vector<size_t> order_keys_;
  std::vector<SortOrder> orders_;
  std::vector<BoundCall> calls_;
  bool needs_peers_ = false;
};

}  // namespace

NodePtr MakeNode(Execution& execution, const op::Window& window, Nodes inputs) {
  return std::make_unique<WindowNode>(execution, window, std::move(inputs[0]));
}

}  // namespace bqemu
