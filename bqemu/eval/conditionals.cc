#include <numeric>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/eval/nodes.h"

// The expressions that narrow the selection as they go.

namespace bqemu {
namespace {

// The rows of a selection that have no result yet.
class OpenRows {
 public:
  explicit OpenRows(Selection all) : all_(all) { CheckStack(); }

  bool untouched() const { return !narrowed_; }
  bool empty() const { return narrowed_ && places_.empty(); }
  Selection selection() const { return narrowed_ ? Selection(rows_) : all_; }
  size_t size() const { return selection().size; }

  // Where the open row at `index` stands in the result.
  RowIndex place(size_t index) const {
    return narrowed_ ? places_[index] : static_cast<RowIndex>(index);
  }

  // Closes the open rows for whose index `closes` holds, and returns their places in the result.
  template <typename Closes>
  Vector<RowIndex> Close(Closes closes) {
    const size_t count = size();
    if (!narrowed_) {
      places_.resize(count);
      std::iota(places_.begin(), places_.end(), 0);
    }
    Vector<RowIndex> closed(count);
    RowIndex* open = places_.data();
    RowIndex* next_closed = closed.data();
    for (size_t i = 0; i < count; ++i) {
      const bool done = closes(i);
      *next_closed = *open = places_[i];
      next_closed += done ? 1 : 0;
      open += done ? 0 : 1;
    }
    closed.resize(next_closed - closed.data());
    if (closed.empty()) return closed;
    narrowed_ = true;
    places_.resize(count - closed.size());
    rows_ = RowsAt(places_);
    return closed;
  }

  // The batch's rows for places in the result.
  Vector<RowIndex> RowsAt(Rows places) const {
    Vector<RowIndex> rows(places.size());
    for (size_t i = 0; i < places.size(); ++i)
      rows[i] = all_.rows == nullptr ? places[i] : all_.rows[places[i]];
    return rows;
  }

 private:
  Selection all_;
  bool narrowed_ = false;
  Vector<RowIndex> places_;
  Vector<RowIndex> rows_;
};

class Connective final : public Evaluator {
 public:
  Connective(bool decisive, Evaluators operands)
      : decisive_(decisive), operands_(std::move(operands)) {}

  Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const override {
    Vector<bool> values(selection.size, !decisive_);
    Vector<uint8_t> unknown;
    OpenRows open(selection);
    for (size_t k = 0; k < operands_.size() && !open.empty(); ++k) {
      const Column operand = operands_[k]->Evaluate(batch, open.selection(), context);
      const CellReader<bool> cells = operand.Read<bool>();
      if (operand.HasNull()) {
        unknown.resize(selection.size, 0);
        for (size_t i = 0; i < open.size(); ++i) unknown[open.place(i)] |= cells.IsNull(i) ? 1 : 0;
      }
      for (const RowIndex place :
           open.Close([&](size_t i) { return !cells.IsNull(i) && cells[i] == decisive_; })) {
        values[place] = decisive_;
      }
    }
    for (size_t i = 0; i < unknown.size(); ++i) unknown[i] &= values[i] != decisive_ ? 1 : 0;
    return Column::Of(TypeKind::kBool, values, unknown.buffer());
  }

 private:
  bool decisive_;
  Evaluators operands_;
};

class CaseEvaluator final : public Evaluator {
 public:
  CaseEvaluator(const Type& type, Evaluators arguments)
      : null_(Column::Null(type, 1)), arguments_(std::move(arguments)) {}

  Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const override {
    std::vector<Placement> parts;
    OpenRows open(selection);
    for (size_t k = 0; k + 1 < arguments_.size() && !open.empty(); k += 2) {
      const Column condition = arguments_[k]->Evaluate(batch, open.selection(), context);
      const CellReader<bool> cells = condition.Read<bool>();
      const auto holds = [&](size_t i) { return !cells.IsNull(i) && cells[i]; };
      const bool uniform = condition.is_constant() || condition.size() == 1;
      if (uniform && !holds(0)) continue;
      if (uniform && open.untouched())
        return arguments_[k + 1]->Evaluate(batch, selection, context);
      Vector<RowIndex> places = open.Close(holds);
      if (places.size() == selection.size)
        return arguments_[k + 1]->Evaluate(batch, selection, context);
      if (places.empty()) continue;
      parts.push_back(
          {arguments_[k + 1]->Evaluate(batch, open.RowsAt(places), context), std::move(places)});
    }
    if (open.empty()) return Overwrite(null_.Slice(0, selection.size), parts);
    Column otherwise = arguments_.back()->Evaluate(batch, open.selection(), context);
    if (open.untouched()) return otherwise;
    if (otherwise.is_constant()) return Overwrite(otherwise.Slice(0, selection.size), parts);
    parts.push_back({std::move(otherwise), open.Close([](size_t) { return true; })});
    return Overwrite(null_.Slice(0, selection.size), parts);
  }

 private:
  Column null_;
  Evaluators arguments_;
};

class CoalesceEvaluator final : public Evaluator {
 public:
  explicit CoalesceEvaluator(Evaluators arguments) : arguments_(std::move(arguments)) {}

  Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const override {
    OpenRows open(selection);
    Column first = arguments_[0]->Evaluate(batch, selection, context);
    std::vector<Placement> parts;
    for (size_t k = 1; k < arguments_.size(); ++k) {
      const Column& latest = parts.empty() ? first : parts.back().column;
      if (!latest.HasNull()) break;
      open.Close([&](size_t i) { return !latest.IsNull(i); });
      Vector<RowIndex> places(open.size());
      for (size_t i = 0; i < places.size(); ++i) places[i] = open.place(i);
      parts.push_back(
          {arguments_[k]->Evaluate(batch, open.selection(), context), std::move(places)});
    }
    return parts.empty() ? first : Overwrite(first, parts);
  }

 private:
  Evaluators arguments_;
};

}  // namespace

EvaluatorPtr MakeConnectiveEvaluator(bool decisive, Evaluators operands) {
  return std::make_unique<Connective>(decisive, std::move(operands));
}

EvaluatorPtr MakeCaseEvaluator(Type type, Evaluators arguments) {
  return std::make_unique<CaseEvaluator>(type, std::move(arguments));
}

EvaluatorPtr MakeCoalesceEvaluator(Evaluators arguments) {
  return std::make_unique<CoalesceEvaluator>(std::move(arguments));
}

}  // namespace bqemu
