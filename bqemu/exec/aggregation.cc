#include <algorithm>
#include <numeric>
#include <utility>

#include "bqemu/column/compare.h"
#include "bqemu/column/key_table.h"
#include "bqemu/exec/group_estimate.h"
#include "bqemu/exec/operators.h"

// GROUP BY and DISTINCT. With few groups, each piece fills a table of its own and the tables are
// merged. With many, rows are first brought together by key, which a partitioned table has often
// done already, and each piece is then finished by itself.

namespace bqemu {
namespace {

constexpr size_t kFewestTables = 4;
constexpr size_t kMostTables = 32;

struct Grouping {
  std::vector<size_t> keys;
  std::vector<Type> key_types;
  std::vector<BoundCall> calls;
};

// The groups of some of the input.
class Groups {
 public:
  // `numbered` groups need no table: a key is its group's number, and no key means group 0.
  Groups(const Grouping& grouping, InputHints hints, std::optional<size_t> numbered)
      : grouping_(grouping) {
    if (!numbered) table_.emplace(grouping.key_types, hints.rows);
    for (const BoundCall& bound : grouping.calls) {
      accumulators_.push_back(
          MakeAccumulator(*bound.call.overload, bound.input_types, bound.call.modifiers, hints));
    }
    Resize(numbered.value_or(0));
  }

  // Returns the keys of the groups that are new.
  Batch Add(Batch batch) {
    DecodeAt(batch, grouping_.keys);
    for (const BoundCall& bound : grouping_.calls) DecodeAt(batch, bound.inputs);
    const Batch keys{batch.size, ColumnsAt(batch, grouping_.keys)};
    Vector<RowIndex> fresh;
    Vector<RowIndex> ids;
    if (table_) {
      ids.resize(batch.size);
      fresh = table_->Insert(keys.columns, batch.size, ids.data());
      Resize(table_->size());
    } else {
      ids = keys.columns.empty() ? Vector<RowIndex>(batch.size, 0) : ParentRows(keys.columns[0]);
    }
    for (size_t i = 0; i < accumulators_.size(); ++i)
      Update(*accumulators_[i], grouping_.calls[i], batch, ids);
    return accumulators_.empty() ? keys.Select(fresh) : Batch();
  }

  void Absorb(Groups& later) {
    Vector<RowIndex> from(later.count_);
    std::ranges::iota(from, 0);
    Vector<RowIndex> to(table_ ? from.size() : 0);
    if (table_) {
      table_->Insert(later.table_->keys(), to.size(), to.data());
      Resize(table_->size());
    }
    for (size_t i = 0; i < accumulators_.size(); ++i)
      accumulators_[i]->Merge(*later.accumulators_[i], from, table_ ? to : from);
  }

  Batch Finish(const Environment& environment) {
    if (count_ == 0) return {};
    Batch batch{count_};
    if (table_) {
      batch.columns = table_->keys();
    } else if (!grouping_.keys.empty()) {
      batch.columns.push_back(Column::Sequence(0, count_));
    }
    for (size_t i = 0; i < accumulators_.size(); ++i) {
      Call call(*grouping_.calls[i].site, environment, {}, count_);
      batch.columns.push_back(accumulators_[i]->Finish(call));
    }
    return batch;
  }

 private:
  void Resize(size_t count) {
    count_ = count;
    for (const auto& accumulator : accumulators_) accumulator->Resize(count);
  }

  static void Update(Accumulator& accumulator, const BoundCall& bound, const Batch& batch,
                     Rows ids) {
    const std::vector<Column> inputs = ColumnsAt(batch, bound.inputs);
    if (!bound.filter) return accumulator.Update(ids, inputs);
    UpdateWithRows(accumulator, ids, inputs, TrueRows(batch.columns[*bound.filter]));
  }

  const Grouping& grouping_;
  std::optional<KeyTable> table_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  size_t count_ = 0;
};

class AggregateNode final : public Node {
 public:
  AggregateNode(Execution& execution, const op::Aggregate& aggregate, NodePtr input)
      : scheduler_(execution.scheduler()), per_parent_(aggregate.per_parent) {
    InputColumns inputs(std::move(input));
    for (const Assignment& key : aggregate.keys) {
      grouping_.keys.push_back(inputs.Add(key.value));
      grouping_.key_types.push_back(key.value->type);
      columns.push_back(key.column());
    }
    for (const AggregateCall& call : aggregate.calls) {
      grouping_.calls.emplace_back(call, inputs);
      columns.push_back(call.result);
    }
    input_ = std::move(inputs).Finish(execution);
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();
    return Group(input_->Open(frame), frame);
  }

  Stream OpenFor(const Frame& frame, const WantedKeys& wanted) const override {
    WantedKeys below = wanted;
    for (size_t& position : below.positions) {
      if (per_parent_ || position >= grouping_.keys.size()) return Node::OpenFor(frame, wanted);
      position = grouping_.keys[position];
    }
    return Group(input_->OpenFor(frame, below), frame);
  }

 private:
  Stream Group(Stream input, const Frame& frame) const {
    const size_t rows = input.EstimateRows();
    const std::vector<size_t>& keys = grouping_.keys;
    if (per_parent_)
      return MergeTables(Scheduler::Coarsen(std::move(input), SIZE_MAX, false),
                         frame.arguments->size, true);
    const std::optional<size_t> numbered = keys.empty() ? std::optional<size_t>(1) : std::nullopt;
    if (input.pieces.size() <= 1 || rows <= scheduler_.piece_rows()) {
      return MergeTables(Scheduler::Coarsen(std::move(input), SIZE_MAX, false), numbered, true);
    }
    if (scheduler_.IsGroupedBy(input, keys)) return FinishEachPiece(std::move(input));

    const auto sample = scheduler_.Peek(input);
    const size_t thinning = Scheduler::Thinning(input, sample[0]);
    double groups = keys.empty() ? 1 : EstimateGroups(sample, keys, rows / thinning);
    if (!keys.empty() && (AreMany(groups, rows) || (groups >= kMostTables && CollectsRows())))
      return FinishEachPiece(std::move(input));
    if (const std::optional<size_t> distinct = SoleDistinctKey()) {
      // Each bucket of pairs would bring nearly every group to the merge.
      if (!keys.empty() && 16 * groups > static_cast<double>(scheduler_.piece_rows()))
        return FinishEachPiece(std::move(input));
      std::vector<size_t> pairs = keys;
      pairs.push_back(*distinct);
      groups = EstimateGroups(sample, pairs, rows / thinning);
      if (AreMany(groups, rows))
        return MergeTables(scheduler_.Colocate(std::move(input), pairs), numbered, true);
    }
    // Merging is one thread's work, so it must stay small beside filling the tables.
    const size_t table_rows = std::max(std::clamp(static_cast<size_t>(32 * groups) * thinning,
                                                  rows / kMostTables, rows / kFewestTables),
                                       scheduler_.piece_rows());
    return MergeTables(Scheduler::Coarsen(std::move(input), table_rows, false), numbered, false,
                       thinning);
  }

  // Too many to merge, or to fit the cache.
  bool AreMany(double groups, size_t rows) const {
    return groups >
           static_cast<double>(std::min(rows / (4 * kFewestTables), 5 * scheduler_.piece_rows()));
  }

  bool CollectsRows() const {
    return std::ranges::any_of(grouping_.calls, [](const BoundCall& bound) {
      return bound.call.function->has(Function::kOrderAndLimit) && bound.call.modifiers.limit != 1;
    });
  }

  // The column that every DISTINCT call is over, if there is one and the order of rows is free.
  std::optional<size_t> SoleDistinctKey() const {
    std::optional<size_t> key;
    for (const BoundCall& bound : grouping_.calls) {
      const AggregateModifiers& modifiers = bound.call.modifiers;
      if (bound.call.function->has(Function::kOrderAndLimit) || modifiers.having_max)
        return std::nullopt;
      if (!modifiers.distinct) continue;
      const size_t own = bound.inputs[bound.inputs.size() - modifiers.CountKeys()];
      if (key.value_or(own) != own) return std::nullopt;
      key = own;
    }
    return key;
  }

  Stream MergeTables(const Stream& input, std::optional<size_t> numbered, bool disjoint,
                     size_t thinning = 1) const {
    std::vector<std::optional<Groups>> tables(std::max<size_t>(input.pieces.size(), 1));
    scheduler_.ParallelFor(input.pieces.size(), input.EstimateRows(), [&](size_t piece) {
      Groups groups(grouping_, {input.pieces[piece].rows / thinning, disjoint}, numbered);
      input.run(piece, [&](Batch batch) {
        groups.Add(std::move(batch));
        return true;
      });
      // Absorbing leaves behind the values that DISTINCT has seen, which no other piece has.
      if (disjoint && tables.size() > 1) {
        tables[piece].emplace(grouping_, InputHints{0, true}, numbered).Absorb(groups);
      } else {
        tables[piece].emplace(std::move(groups));
      }
    });
    if (!tables[0]) tables[0].emplace(grouping_, InputHints(), numbered);
    for (size_t i = 1; i < tables.size(); ++i) {
      CheckInterruption();
      tables[0]->Absorb(*tables[i]);
      tables[i].reset();
    }
    return scheduler_.FromBatches({tables[0]->Finish(scheduler_.run().environment)});
  }

  Stream FinishEachPiece(Stream input) const {
    Stream stream = scheduler_.Colocate(std::move(input), grouping_.keys);
    for (size_t& position : stream.grouped_by)
      position = std::ranges::find(grouping_.keys, position) - grouping_.keys.begin();
    if (std::ranges::contains(stream.grouped_by, grouping_.keys.size())) stream.grouped_by.clear();
    stream.run = [this, pieces = stream.pieces, upstream = std::move(stream.run)](size_t piece,
                                                                                  Sink sink) {
      Groups groups(grouping_, {pieces[piece].rows, true}, std::nullopt);
      // DISTINCT need not wait: a key is final when it is first seen.
      const bool more = upstream(
          piece, [&](Batch batch) { return scheduler_.Emit(groups.Add(std::move(batch)), sink); });
      return grouping_.calls.empty()
                 ? more
                 : scheduler_.Emit(groups.Finish(scheduler_.run().environment), sink);
    };
    return stream;
  }

  const Scheduler& scheduler_;
  bool per_parent_;
  Grouping grouping_;
  NodePtr input_;
};

}  // namespace

NodePtr MakeNode(Execution& execution, const op::Aggregate& aggregate, Nodes inputs) {
  return std::make_unique<AggregateNode>(execution, aggregate, std::move(inputs[0]));
}

}  // namespace bqemu
