#include <algorithm>
#include <memory>
#include <utility>

#include "bqemu/column/grouped_rows.h"
#include "bqemu/exec/operators.h"
#include "bqemu/exec/pairing.h"
#include "bqemu/functions/comparison.h"

namespace bqemu {
namespace {

using Kind = op::Join::Kind;

// The right side of a join, and where to find its rows by key.
struct BuildSide {
  Batch rows;
  std::optional<KeyIndex> index;
  GroupedRows by_key;  // By the key's first row. Empty if that row will do.
};

class JoinNode final : public Node {
 public:
  JoinNode(Execution& execution, const op::Join& join, NodePtr left, NodePtr right)
      : scheduler_(execution.scheduler()),
        join_(join),
        left_(std::move(left)),
        right_width_(right->columns.size()) {
    columns = left_->columns;
    columns.append_range(right->columns);
    conjuncts_ = execution.Compile(join.conjuncts, Layout(columns));
    if (join.kind == Kind::kSemi) columns = left_->columns;
    const Layout left_layout(left_->columns);
    InputColumns right_columns(std::move(right));
    for (const op::Join::Key& key : join.keys) {
      left_keys_.push_back(execution.Compile(*key.left, left_layout));
      right_keys_.push_back(right_columns.Add(key.right));
      if (const auto* column = key.left->As<expr::ColumnRef>())
        left_key_columns_.push_back(left_layout.PositionOf(column->id));
    }
    right_ = std::move(right_columns).Finish(execution);
  }

  Stream Open(const Frame& frame) const override {
    CheckStack();

    if (std::ranges::any_of(join_.conjuncts, [](const ExprPtr& e) {
          return e->value() != nullptr && !e->value()->is_true();
        })) {
      std::vector<Stream> sides;
      if (KeepsLeft()) sides.push_back(Padded(left_->Open(frame), false));
      if (KeepsRight()) sides.push_back(Padded(right_->Open(frame), true));
      return Chain(std::move(sides));
    }

    if (reads_frame && !right_->reads_frame) return LookUp(left_->Open(frame), frame);
    Batch right = Collect(right_->Open(frame));
    if (right.size == 0 && !KeepsLeft()) return {};
    return Pair(Build(std::move(right)), left_->Open(frame), frame.random);
  }

 private:
  bool KeepsLeft() const { return join_.kind == Kind::kLeft || join_.kind == Kind::kFull; }
  bool KeepsRight() const { return join_.kind == Kind::kRight || join_.kind == Kind::kFull; }

  bool OneRowWillDo() const { return join_.kind == Kind::kSemi && conjuncts_.empty(); }

  bool HasPlainKeys() const {
    return !right_keys_.empty() && left_key_columns_.size() == right_keys_.size();
  }

  Batch Collect(const Stream& right) const {
    return scheduler_.CollectWhole(right, right_->columns);
  }

  // The right side is the same each time, so it is built once: whole, or if there is only this
  // time, from the rows that `left` asks for.
  Stream LookUp(Stream left, const Frame& frame) const {
    const std::optional<Batch> asking =
        frame.is_only && HasPlainKeys() && !KeepsRight()
            ? scheduler_.CollectIfFew(left, left_->columns, frame.arguments->size)
            : std::nullopt;
    if (!asking) {
      const auto build = [&] { return Build(Collect(right_->Open(frame))); };
      return Pair(built_.Get(scheduler_.run(), build), std::move(left), frame.random);
    }
    const auto index = std::make_shared<const KeyIndex>(
        Batch{asking->size, ColumnsAt(*asking, left_key_columns_)}, scheduler_.run().threads);
    return Pair(Build(Collect(right_->OpenFor(frame, {right_keys_, index}))), std::move(left),
                frame.random);
  }

  Stream Pair(const std::shared_ptr<const BuildSide>& side, Stream left, RandomKey random) const {
    const bool keeps_left = KeepsLeft();
    const bool keeps_right = KeepsRight();
    if (side->rows.size == 0 && !keeps_left) return {};
    Vector<uint8_t> matched(keeps_right ? side->rows.size : 0, 0);
    const PairingRules rules{conjuncts_, keeps_left, join_.kind == Kind::kSemi, false,
                             matched.data()};
    const size_t fan_out = std::max<size_t>(
        side->rows.size / (side->index ? std::max<size_t>(side->index->size(), 1) : 1), 1);
    Stream pairs = PairRows(
        scheduler_, std::move(left), random,
        [this, side](Batch rows, EvalContext& context) {
          return Probe(*side, std::move(rows), context);
        },
        rules, fan_out, reads_frame || fan_out < 4 ? 0 : scheduler_.piece_rows());
    if (!keeps_right) return pairs;

    std::vector<Stream> both;
    both.push_back(scheduler_.FromBatches(scheduler_.Collect(pairs)));
    for (uint8_t& flag : matched) flag ^= 1;
    both.push_back(Padded(
        scheduler_.FromBatches({side->rows.Select(TrueRows(Column::Of(TypeKind::kBool, matched)))}),
        true));
    return Chain(std::move(both));
  }

  // One side's rows, with NULLs for the other's columns.
  Stream Padded(Stream side, bool is_right) const {
    const size_t left_width = left_->columns.size();
    Batch nulls{1};
    for (const PlanColumn& column :
         is_right ? std::span(columns).first(left_width) : std::span(columns).subspan(left_width)) {
      nulls.columns.push_back(Column::Null(column.type, 1));
    }
    return MapBatches(
        std::move(side), scheduler_.run(), RandomKey(),
        [this, nulls = std::move(nulls), is_right](Batch batch, EvalContext&, Sink sink) {
          Batch padding = nulls.Slice(0, batch.size);
          if (is_right) {
            batch.columns.resize(right_width_);
            std::swap(batch, padding);
          }
          batch.Extend(std::move(padding));
          return sink(std::move(batch));
        });
  }

  std::shared_ptr<const BuildSide> Build(Batch rows) const {
    auto side = std::make_shared<BuildSide>();
    side->rows = std::move(rows);
    const size_t size = side->rows.size;
    const std::vector<Column> keys = ColumnsAt(side->rows, right_keys_);
    side->rows.columns.resize(right_width_);
    if (keys.empty()) return side;

    KeyIndex& index = side->index.emplace(Batch{size, keys}, scheduler_.run().threads);
    Buffer unmatchable;
    for (size_t k = 0; k < keys.size(); ++k) {
      if (!join_.keys[k].nulls_match)
        unmatchable = UnionOfNulls(unmatchable, NeverEqualRows(keys[k]), size);
    }
    if (!unmatchable && (OneRowWillDo() || index.size() == size)) return side;
    Vector<RowIndex> firsts = index.TakeFirstRows();
    for (size_t row = 0; unmatchable && row < size; ++row)
      firsts[row] = unmatchable.data<uint8_t>()[row] != 0 ? kNoRow : firsts[row];
    side->by_key = GroupRows(firsts, size);
    return side;
  }

  Candidates Probe(const BuildSide& side, Batch left, EvalContext& context) const {
    const size_t size = left.size;
    if (!side.index || side.rows.size == 0) {
      return {std::move(left), side.rows,
              Vector<ArrayCell>(size, {0, static_cast<RowIndex>(side.rows.size)})};
    }
    const Batch keys = EvaluateAll(left_keys_, left, left, context);
    if (OneRowWillDo() && side.by_key.groups.empty()) {
      const Vector<RowIndex> present = side.index->RowsPresent(keys);
      return {left.Select(present), side.rows, Vector<ArrayCell>(present.size(), {0, 1})};
    }
    const auto [present, firsts] = side.index->Find(keys);
    const bool has_gaps = KeepsLeft() && present.size() < size;
    Candidates candidates{
        has_gaps || present.size() == size ? std::move(left) : left.Select(present), side.rows,
        has_gaps ? Vector<ArrayCell>(size, {}) : Vector<ArrayCell>(present.size()),
        side.by_key.rows.data()};
    ArrayCell* runs = candidates.runs.data();
    const ArrayCell* groups = side.by_key.groups.data();
    for (size_t i = 0; i < present.size(); ++i)
      runs[has_gaps ? present[i] : i] =
          groups != nullptr ? groups[firsts[i]] : ArrayCell{firsts[i], 1};
    return candidates;
  }

  const Scheduler& scheduler_;
  const op::Join& join_;
  NodePtr left_;
  NodePtr right_;
  size_t right_width_;  // Without the computed keys.
  std::vector<EvaluatorPtr> left_keys_;
  std::vector<size_t> left_key_columns_;  // Of those keys that are plain columns.
  std::vector<size_t> right_keys_;
  std::vector<EvaluatorPtr> conjuncts_;
  Lazy<std::shared_ptr<const BuildSide>> built_;
};

}  // namespace

NodePtr MakeNode(Execution& execution, const op::Join& join, Nodes inputs) {
  return std::make_unique<JoinNode>(execution, join, std::move(inputs[0]), std::move(inputs[1]));
}

}  // namespace bqemu
