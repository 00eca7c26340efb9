#include <cmath>
#include <functional>
#include <utility>

#include "bqemu/column/key_index.h"
#include "bqemu/eval/nodes.h"
#include "bqemu/functions/comparison.h"

// IN, over values that are the same for every row.

namespace bqemu {
namespace {

class ValueSet {
 public:
  ValueSet(const Column& values, ThreadPool* threads)
      : index_({values.size(), {values}}, threads),
        is_empty_(values.size() == 0),
        has_few_texts_(HasTextCells(values.type()) && index_.size() <= kFewTexts) {
    if (!has_few_texts_ && !values.type().is_struct() && !NeverEqualRows(values)) return;
    Vector<RowIndex> distinct;
    RowIndex row = 0;
    for (const RowIndex first : index_.TakeFirstRows()) {
      if (first == row++) distinct.push_back(first);
    }
    members_ = values.Gather(distinct);
    if (const Buffer irregular = NeverEqualRows(members_))
      irregular_ =
          members_.Gather(TrueRows(Column::Flat(TypeKind::kBool, members_.size(), irregular)));
  }

  Column Contains(const Column& needles) const {
    const size_t size = needles.size();
    if (is_empty_) return Column::Constant(Value(false), size);
    Vector<bool> found =
        has_few_texts_ ? CompareWithEach(needles) : index_.Contains({size, {needles}});
    const Buffer irregular = NeverEqualRows(needles);
    if (!irregular && irregular_.size() == 0) return Column::Of(TypeKind::kBool, found);

    Vector<uint8_t> unknown(size);
    const bool has_null = irregular_.HasNull();
    for (size_t row = 0; row < size; ++row) {
      const bool odd = irregular && irregular.data<uint8_t>()[row] != 0;
      found[row] = found[row] && !odd;
      unknown[row] = !found[row] && (has_null || needles.IsNull(row));
      // Whether a STRUCT might be equal depends on its other fields.
      const Column& candidates = odd ? members_ : irregular_;
      if (!found[row] && unknown[row] == 0 && needles.type().is_struct() && candidates.size() > 0) {
        unknown[row] = Equals(needles.Repeat(row, candidates.size()), candidates).HasNull();
      }
    }
    return Column::Of(TypeKind::kBool, found, unknown.buffer());
  }

 private:
  static constexpr size_t kFewTexts = 6;

  Vector<bool> CompareWithEach(const Column& needles) const {
    Vector<bool> found(needles.size(), false);
    for (size_t i = 0; i < members_.size(); ++i) {
      if (members_.IsNull(i)) continue;
      const Column equal = Equals(needles, members_.Repeat(i, found.size()));
      auto* flags = found.buffer().data<uint8_t>();
      std::transform(flags, flags + found.size(), equal.cells<uint8_t>(), flags, std::bit_or());
    }
    return found;
  }

  KeyIndex index_;
  bool is_empty_;
  bool has_few_texts_;
  Column members_;    // Listed only where the index is not enough.
  Column irregular_;  // Those of them that do not equal themselves.
};

class InEvaluator final : public Evaluator {
 public:
  using Source = std::function<Column(const RunContext&)>;

  InEvaluator(EvaluatorPtr needle, Source source, bool remembers)
      : needle_(std::move(needle)), source_(std::move(source)), remembers_(remembers) {}

  Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const override {
    const RunContext& run = context.run();
    const Column needles = needle_->Evaluate(batch, selection, context);
    const auto build = [&] { return ValueSet(source_(run), run.threads); };
    const auto search = [&](const ValueSet& set) {
      return needles.is_constant() ? set.Contains(needles.Slice(0, 1)).Repeat(0, selection.size)
                                   : set.Contains(needles);
    };
    return remembers_ ? search(set_.Get(run, build)) : search(build());
  }

 private:
  EvaluatorPtr needle_;
  Source source_;
  bool remembers_;
  Lazy<ValueSet> set_;
};

InEvaluator::Source SubquerySource(ExprCompiler& compiler, const expr::Subquery& subquery) {
  return [runner = std::shared_ptr(compiler.CompileSubquery(subquery)),
          type = subquery.result.type](const RunContext& run) {
    std::vector<Column> parts;
    runner->Run({1}, run.random, true, [&](Batch rows) {
      parts.push_back(std::move(rows.columns[0]));
      return true;
    });
    return Concatenate(type, parts, TextPolicy::kShare, run.threads);
  };
}

InEvaluator::Source ListSource(ExprCompiler& compiler, const Expr& e) {
  const std::span items = std::span(e.arguments).subspan(1);
  // Constants, of which a list may have tens of thousands, need no evaluator.
  ColumnBuilder constants(e.arguments[0]->type);
  auto computed = std::make_shared<Evaluators>();
  const bool over_array = e.As<expr::In>()->over_array;
  for (const ExprPtr& item : items) {
    item->value() != nullptr && !over_array
        ? constants.AddValue(*item->value())
        : computed->push_back(compiler.Compile(*item, Layout()));
  }
  return [constants = constants.Finish(), computed, over_array](const RunContext& run) {
    std::vector<Column> parts{constants};
    for (const EvaluatorPtr& item : *computed) {
      const Column value = EvaluateOnce(*item, run);
      parts.push_back(over_array ? value.ElementsAt(0) : value);
    }
    return Concatenate(constants.type(), parts);
  };
}

}  // namespace

EvaluatorPtr CompileIn(ExprCompiler& compiler, const Expr& e, const Layout& layout) {
  const auto* subquery = e.As<expr::Subquery>();
  EvaluatorPtr needle = compiler.Compile(*e.arguments[0], layout);
  const bool remembers =
      std::all_of(e.arguments.begin() + 1, e.arguments.end(),
                  [&](const ExprPtr& item) { return compiler.MayRemember(*item); });
  return std::make_unique<InEvaluator>(
      std::move(needle),
      subquery != nullptr ? SubquerySource(compiler, *subquery) : ListSource(compiler, e),
      remembers);
}

}  // namespace bqemu
