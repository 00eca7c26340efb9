#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/eval/nodes.h"

// The expressions that narrow the selection as they go.

namespace bqemu {
namespace {

// A byte for each row of a BOOL column, which is 1 where it is `wanted`.
Vector<uint8_t> FlagsWhere(const Column& condition, bool wanted) {
  const Column flat = condition.Flattened();
  Vector<uint8_t> flags(flat.size());
  const uint8_t* values = flat.cells<uint8_t>();
  const uint8_t flip = wanted ? 0 : 1;
  std::transform(values, values + flat.size(), flags.data(),
                 [flip](uint8_t x) { return (x ^ flip) & 1; });
  if (flat.nulls() != nullptr)
    std::transform(flags.begin(), flags.end(), flat.nulls(), flags.data(),
                   [](uint8_t x, uint8_t null) { return x & ~null; });
  return flags;
}

Vector<uint8_t> FlagsOfValues(const Column& nullable) {
  const Column flat = nullable.Flattened();
  return FlagsWhere(Column::Flat(TypeKind::kBool, flat.size(), flat.null_buffer()), false);
}

// The rows of a selection that have no result yet.
class OpenRows {
 public:
  explicit OpenRows(Selection all) : all_(all) { CheckStack(); }

  bool untouched() const { return !narrowed_; }
  bool empty() const { return narrowed_ && places_.empty(); }
  Selection selection() const {
    return narrowed_ ? Selection(all_.rows == nullptr ? places_ : rows_) : all_;
  }
  size_t size() const { return selection().size; }

  // Where the open row at `index` stands in the result.
  RowIndex place(size_t index) const {
    return narrowed_ ? places_[index] : static_cast<RowIndex>(index);
  }

  // Closes the open rows whose flag is set, and returns their places in the result.
  Vector<RowIndex> Close(Vector<uint8_t> flags) {
    Vector<RowIndex> closed = PlacesOf(flags);
    if (closed.empty()) return closed;
    std::ranges::transform(flags, flags.begin(), [](uint8_t flag) { return flag ^ 1; });
    places_ = PlacesOf(flags);
    narrowed_ = true;
    if (all_.rows != nullptr) rows_ = RowsAt(places_);
    return closed;
  }

  Vector<RowIndex> Places() const { return PlacesOf(Vector<uint8_t>(size(), 1)); }

  // The batch's rows for places in the result.
  Vector<RowIndex> RowsAt(Rows places) const {
    Vector<RowIndex> rows(places.size());
    for (size_t i = 0; i < places.size(); ++i)
      rows[i] = all_.rows == nullptr ? places[i] : all_.rows[places[i]];
    return rows;
  }

 private:
  Vector<RowIndex> PlacesOf(const Vector<uint8_t>& flags) const {
    Vector<RowIndex> places = TrueRows(Column::Of(TypeKind::kBool, flags));
    for (size_t i = 0; narrowed_ && i < places.size(); ++i) places[i] = places_[places[i]];
    return places;
  }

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
      for (const RowIndex place : open.Close(FlagsWhere(operand, decisive_)))
        values[place] = decisive_;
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

      const bool uniform = condition.is_constant() || condition.size() == 1;
      if (uniform && (condition.IsNull(0) || !condition.Get<bool>(0))) continue;
      if (uniform && open.untouched())
        return arguments_[k + 1]->Evaluate(batch, selection, context);
      Vector<RowIndex> places = open.Close(FlagsWhere(condition, true));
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
    parts.push_back({std::move(otherwise), open.Places()});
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
      open.Close(FlagsOfValues(latest));
      parts.push_back({arguments_[k]->Evaluate(batch, open.selection(), context), open.Places()});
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
