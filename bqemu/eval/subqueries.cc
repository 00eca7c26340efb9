#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "bqemu/column/compare.h"
#include "bqemu/column/grouped_rows.h"
#include "bqemu/column/key_table.h"
#include "bqemu/eval/filtering.h"
#include "bqemu/eval/nodes.h"

// Subqueries run once for a whole batch. Their rows say which row of the batch they belong to, and
// are gathered here into one value for each.

namespace bqemu {
namespace {

using Kind = expr::Subquery::Kind;

// The results for the first so many distinct arguments. Threads share it.
class Memo {
 public:
  Memo(std::span<const Type> arguments, const Type& result)
      : arguments_(arguments, kCapacity),
        builder_(result, TextPolicy::kCopy),
        results_(builder_.Finish()) {}

  // Returns the results so far, and writes where each row's is, or kNoRow.
  Column Find(const Batch& arguments, RowIndex* ids) {
    const std::shared_lock lock(mutex_);
    arguments_.Find(arguments.columns, arguments.size, ids);
    return results_;
  }

  void Add(const Batch& arguments, const Column& results) {
    const std::lock_guard lock(mutex_);
    if (arguments_.size() >= kCapacity) return;
    Vector<RowIndex> ids(arguments.size);
    builder_.AppendRows(results, arguments_.Insert(arguments.columns, arguments.size, ids.data()));
    results_ = builder_.Finish();
  }

 private:
  static constexpr size_t kCapacity = size_t{1} << 17;

  std::shared_mutex mutex_;
  KeyTable arguments_;
  ColumnBuilder builder_;
  Column results_;
};

// What the runner needs besides the arguments.
struct Occasion {
  RandomKey random;
  bool is_only;
};

class SubqueryEvaluator final : public Evaluator {
 public:
  SubqueryEvaluator(ExprCompiler& compiler, const Expr& e, const expr::Subquery& subquery,
                    const Layout& layout)
      : kind_(subquery.kind),
        type_(e.type),
        correlated_(subquery.parent.has_value()),
        site_(compiler.NextSite()),
        arguments_(compiler.Compile(e.arguments, layout)),
        runner_(compiler.CompileSubquery(subquery)) {
    if (correlated_ && subquery.reads_tables && !subquery.is_volatile && kind_ != Kind::kExists &&
        std::ranges::all_of(subquery.parameters, EqualMeansIdentical, &PlanColumn::type)) {
      std::vector<Type> types;
      for (const PlanColumn& parameter : subquery.parameters) types.push_back(parameter.type);
      memo_ = std::make_unique<Memo>(types, type_);
    }
  }

  Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const override {
    const Occasion occasion{context.RandomFor(site_).Derive(context.Draw(site_, selection.size)),
                            context.has_all_rows()};
    if (!correlated_) return Run({1}, occasion).Repeat(0, selection.size);
    const Batch arguments = EvaluateAll(arguments_, batch, selection, context);
    if (memo_ == nullptr) return Run(arguments, occasion);
    KeyTable distinct(TypesOf(arguments.columns), arguments.size);
    Vector<RowIndex> ids(arguments.size);
    distinct.Insert(arguments.columns, arguments.size, ids.data());
    return RunOrRecall({distinct.size(), distinct.keys()}, occasion).Gather(ids);
  }

 private:
  // Few distinct arguments may each stand for many rows of a table, in batch after batch.
  Column RunOrRecall(const Batch& arguments, Occasion occasion) const {
    Vector<RowIndex> ids(arguments.size);
    const Column known = memo_->Find(arguments, ids.data());
    Vector<RowIndex> missing;
    for (RowIndex row = 0; row < ids.size(); ++row) {
      if (ids[row] == kNoRow) missing.push_back(row);
    }
    if (missing.empty()) return known.Gather(ids);
    const Batch fresh = arguments.Gather(missing);
    Placement computed{Run(fresh, occasion), std::move(missing)};
    memo_->Add(fresh, computed.column);
    return Overwrite(known.GatherOrNull(ids), {&computed, 1});
  }
  Column Run(const Batch& arguments, Occasion occasion) const {
    return kind_ == Kind::kExists || kind_ == Kind::kAny ? Test(arguments, occasion)
                                                         : Collect(arguments, occasion);
  }

  Column Parents(const Batch& rows) const {
    return correlated_ ? rows.columns[1].Decoded() : Column::Constant(Value(0), rows.size);
  }

  Column Test(const Batch& arguments, Occasion occasion) const {
    Vector<bool> holds(arguments.size, false);
    Vector<uint8_t> unknown(kind_ == Kind::kAny ? arguments.size : 0, 0);
    runner_->Run(arguments, occasion.random, occasion.is_only, [&](const Batch& rows) {
      const Column parents = Parents(rows);
      const CellReader<int64_t> parent = parents.Read<int64_t>();
      const Column& result = rows.columns[0];
      for (size_t row = 0; row < rows.size; ++row) {
        if (kind_ == Kind::kAny && result.IsNull(row)) {
          unknown[parent[row]] = 1;
        } else if (kind_ == Kind::kExists || result.Get<bool>(row)) {
          holds[parent[row]] = true;
        }
      }
      return arguments.size > 1 || !holds[0];
    });
    for (size_t row = 0; row < unknown.size(); ++row) unknown[row] &= holds[row] ? 0 : 1;
    return Column::Of(TypeKind::kBool, holds, unknown.buffer());
  }

  Column Collect(const Batch& arguments, Occasion occasion) const {
    std::vector<Column> parts;
    Vector<RowIndex> owners;
    runner_->Run(arguments, occasion.random, occasion.is_only, [&](Batch rows) {
      const Column parents = Parents(rows);
      const CellReader<int64_t> parent = parents.Read<int64_t>();
      RowIndex* out = owners.Extend(rows.size);
      for (size_t row = 0; row < rows.size; ++row) out[row] = static_cast<RowIndex>(parent[row]);
      parts.push_back(std::move(rows.columns[0]));
      return kind_ == Kind::kArray || owners.size() <= arguments.size;
    });
    const Column values = Concatenate(kind_ == Kind::kArray ? type_.element() : type_, parts);
    if (kind_ == Kind::kArray) {
      const GroupedRows grouped = GroupRows(owners, arguments.size);
      return Column::Array(type_, arguments.size, grouped.groups.buffer(),
                           std::ranges::is_sorted(owners) ? values : values.Gather(grouped.rows));
    }
    Vector<RowIndex> sources(arguments.size, kNoRow);
    for (RowIndex row = 0; row < owners.size(); ++row) {
      if (std::exchange(sources[owners[row]], row) != kNoRow)
        Fail("Scalar subquery produced more than one element");
    }
    return values.GatherOrNull(sources);
  }

  Kind kind_;
  Type type_;
  bool correlated_;
  std::unique_ptr<Memo> memo_;  // If rows with the same arguments may share a result.
  uint64_t site_;
  Evaluators arguments_;
  std::unique_ptr<const SubqueryRunner> runner_;
};

}  // namespace

EvaluatorPtr CompileSubqueryExpr(ExprCompiler& compiler, const Expr& e, const Layout& layout) {
  const expr::Subquery& subquery = *e.As<expr::Subquery>();
  if (subquery.kind == Kind::kIn) return CompileIn(compiler, e, layout);
  return std::make_unique<SubqueryEvaluator>(compiler, e, subquery, layout);
}

}  // namespace bqemu
