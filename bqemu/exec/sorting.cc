#include <algorithm>
#include <utility>

#include "bqemu/column/sort.h"
#include "bqemu/exec/operators.h"

// ORDER BY and LIMIT.

namespace bqemu {
namespace {

class SortNode final : public Node {
 public:
  SortNode(Execution& execution, const op::Sort& sort, NodePtr input)
      : scheduler_(execution.scheduler()),
        width_(input->columns.size()),
        wanted_(sort.wanted.value_or(SIZE_MAX)) {
    columns = input->columns;
    InputColumns inputs(std::move(input));
    for (const SortKey& key : sort.keys) {
      keys_.push_back(inputs.Add(key.value));
      orders_.push_back(key.order);
    }
    input_ = std::move(inputs).Finish(execution);
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    Stream input = input_->Open(frame);
    if (wanted_ > 0 && wanted_ < input.EstimateRows() / 16) input = KeepBest(std::move(input));
    Batch all = scheduler_.CollectWhole(input, input_->columns);
    const Vector<RowIndex> order = Order(all, scheduler_.run().threads);
    all.columns.resize(width_);
    // Each piece copies its own rows, on whichever thread runs it.
    return MapBatches(scheduler_.FromBatches({all.Select(order)}), scheduler_.run(), frame.random,
                      [](Batch batch, EvalContext&, Sink sink) {
                        for (Column& column : batch.columns) column = std::move(column).Decoded();
                        return sink(std::move(batch));
                      });
  }

 private:
  // The wanted rows, in order.
  Vector<RowIndex> Order(const Batch& batch, ThreadPool* threads) const {
    Vector<RowIndex> order = SortRows(ColumnsAt(batch, keys_), orders_, batch.size, threads);
    order.resize(std::min(order.size(), wanted_));
    return order;
  }

  // Reduces each of a few large pieces to its own first rows. Once it has enough, a row that sorts
  // after the last of them is dropped on sight.
  Stream KeepBest(Stream input) const {
    constexpr size_t kPieces = 16;
    const size_t rows = std::max(input.EstimateRows() / kPieces, scheduler_.piece_rows());
    Stream best = Scheduler::Coarsen(std::move(input), rows, false);
    best.run = [this, upstream = std::move(best.run)](size_t piece, Sink sink) {
      std::vector<Batch> kept;
      size_t count = 0;
      std::optional<Column> bound;
      const auto shrink = [&] {
        const Batch all = ConcatenateAll(kept);
        kept = {all.Gather(Order(all, nullptr))};
        count = kept[0].size;
        bound = kept[0].columns[keys_[0]].Repeat(count - 1, 1);
      };
      upstream(piece, [&](Batch batch) {
        if (bound) batch = batch.Gather(RowsNotAfter(batch.columns[keys_[0]], orders_[0], *bound));
        if (batch.size > 0) count += kept.emplace_back(std::move(batch)).size;
        if (count >= 2 * wanted_ + scheduler_.batch_rows() / 8) shrink();
        return true;
      });
      if (count > wanted_) shrink();
      return std::ranges::all_of(kept, sink);
    };
    return best;
  }

  const Scheduler& scheduler_;
  size_t width_;  // Without the computed keys.
  size_t wanted_;
  NodePtr input_;
  std::vector<size_t> keys_;
  std::vector<SortOrder> orders_;
};

class LimitNode final : public Node {
 public:
  LimitNode(Execution& execution, const op::Limit& limit, NodePtr input)
      : scheduler_(execution.scheduler()), limit_(limit), input_(std::move(input)) {
    columns = input_->columns;
    if (limit.parent) parent_ = Layout(columns).PositionOf(*limit.parent);
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    if (limit_.count == 0) return {};
    const Stream input = input_->Open(frame);
    return scheduler_.FromBatches(limit_.parent ? TakePerParent(input, frame.arguments->size)
                                                : Take(input));
  }

 private:
  // Runs ever more pieces at a time, so that neither few nor many wanted rows waste much.
  std::vector<Batch> Take(const Stream& input) const {
    const size_t end = limit_.offset + limit_.count;
    std::vector<Batch> taken;
    size_t seen = 0;
    for (size_t first = 0, count = 1; first < input.pieces.size() && seen < end;
         first += count, count *= 2) {
      const std::span wave =
          std::span(input.pieces).subspan(first, std::min(count, input.pieces.size() - first));
      const Stream some{{wave.begin(), wave.end()},
                        [&, missing = end - seen](size_t piece, Sink sink) {
                          size_t rows = 0;
                          return input.run(first + piece, [&](Batch batch) {
                            rows += batch.size;
                            return sink(std::move(batch)) && rows < missing;
                          });
                        }};
      for (const Batch& batch : scheduler_.Collect(some)) {
        const size_t from = std::max(seen, limit_.offset);
        const size_t to = std::min(seen + batch.size, end);
        if (from < to) taken.push_back(batch.Slice(from - seen, to - from));
        seen += batch.size;
      }
    }
    return taken;
  }

  std::vector<Batch> TakePerParent(const Stream& input, size_t parents) const {
    Vector<size_t> seen(parents, 0);
    std::vector<Batch> batches = scheduler_.Collect(input);
    for (Batch& batch : batches) {
      const Vector<RowIndex> owners = ParentRows(batch.columns[parent_]);
      Vector<RowIndex> rows;
      rows.reserve(batch.size);
      for (RowIndex row = 0; row < batch.size; ++row) {
        if (seen[owners[row]]++ - limit_.offset < limit_.count) rows.push_back(row);
      }
      batch = batch.Select(rows);
    }
    return batches;
  }

  const Scheduler& scheduler_;
  const op::Limit& limit_;
  NodePtr input_;
  size_t parent_ = 0;
};

}  // namespace

NodePtr MakeNode(Execution& execution, const op::Sort& sort, Nodes inputs) {
  return std::make_unique<SortNode>(execution, sort, std::move(inputs[0]));
}

NodePtr MakeNode(Execution& execution, const op::Limit& limit, Nodes inputs) {
  return std::make_unique<LimitNode>(execution, limit, std::move(inputs[0]));
}

}  // namespace bqemu
