#include "bqemu/eval/compiler.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"
#include "bqemu/eval/filtering.h"
#include "bqemu/eval/nodes.h"

namespace bqemu {
namespace {

Column SelectRows(const Column& column, Selection selection) {
  return selection.rows == nullptr ? column.Decoded()
                                   : column.Gather({selection.rows, selection.size});
}

class ConstantEvaluator final : public Evaluator {
 public:
  explicit ConstantEvaluator(const Value& value) : value_(Column::Constant(value)) {}
  Column Evaluate(const Batch& /*batch*/, Selection selection,
                  EvalContext& /*context*/) const override {
    return value_.Slice(0, selection.size);
  }

 private:
  Column value_;
};

class ColumnEvaluator final : public Evaluator {
 public:
  explicit ColumnEvaluator(size_t position) : position_(position) {}
  Column Evaluate(const Batch& batch, Selection selection,
                  EvalContext& /*context*/) const override {
    return SelectRows(batch.columns[position_], selection);
  }

 private:
  size_t position_;
};

// A field of a STRUCT column, taken before the rows are, so that no other field is copied.
class PathEvaluator final : public Evaluator {
 public:
  PathEvaluator(size_t position, std::vector<size_t> path)
      : position_(position), path_(std::move(path)) {}
  Column Evaluate(const Batch& batch, Selection selection,
                  EvalContext& /*context*/) const override {
    Column column = batch.columns[position_].Field(path_[0]);
    for (const size_t index : std::span(path_).subspan(1)) column = column.Field(index);
    return SelectRows(column, selection);
  }

 private:
  size_t position_;
  std::vector<size_t> path_;
};

class FieldEvaluator final : public Evaluator {
 public:
  FieldEvaluator(EvaluatorPtr operand, size_t index)
      : operand_(std::move(operand)), index_(index) {}
  Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const override {
    return operand_->Evaluate(batch, selection, context).Field(index_);
  }

 private:
  EvaluatorPtr operand_;
  size_t index_;
};

class VariableEvaluator final : public Evaluator {
 public:
  explicit VariableEvaluator(VariableSlot slot) : slot_(slot) {}
  Column Evaluate(const Batch& /*batch*/, Selection selection,
                  EvalContext& context) const override {
    Column value = context.run().variables->Read(slot_);
    return selection.size == 1 ? std::move(value) : value.Repeat(0, selection.size);
  }

 private:
  VariableSlot slot_;
};

class StructEvaluator final : public Evaluator {
 public:
  StructEvaluator(Type type, Evaluators fields)
      : type_(std::move(type)), fields_(std::move(fields)) {}
  Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const override {
    return Column::Struct(type_, selection.size,
                          EvaluateAll(fields_, batch, selection, context).columns);
  }

 private:
  Type type_;
  Evaluators fields_;
};

class CallEvaluator final : public Evaluator {
 public:
  CallEvaluator(const Expr& e, const expr::Call& call, Evaluators arguments, uint64_t random_site)
      : site_(e.type, call.safe, call.collation),
        kernel_(call.overload->kernel),
        arguments_(std::move(arguments)),
        is_volatile_(call.function->has(Function::kVolatile)),
        is_light_(IsLightCondition(e)),
        random_site_(random_site) {}

  bool is_light() const override { return is_light_; }

  Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const override {
    CheckStack();
    absl::InlinedVector<Column, 2> arguments;
    arguments.reserve(arguments_.size());
    for (const EvaluatorPtr& argument : arguments_)
      arguments.push_back(argument->Evaluate(batch, selection, context));
    const bool once =
        selection.size > 1 && !is_volatile_ && std::ranges::all_of(arguments, &Column::is_constant);
    if (once) {
      for (Column& argument : arguments) argument = argument.Slice(0, 1);
    }
    Call call(site_, context.run().environment, arguments, once ? 1 : selection.size);
    if (is_volatile_)
      call.SetRandom(context.RandomFor(random_site_), context.Draw(random_site_, selection.size));
    return once ? kernel_(call).Repeat(0, selection.size) : kernel_(call);
  }

 private:
  CallSite site_;
  Kernel kernel_;
  Evaluators arguments_;
  bool is_volatile_;
  bool is_light_;
  uint64_t random_site_;
};

// The body gets a batch of its own: the bound values, then the outer columns that it uses.
class LetEvaluator final : public Evaluator {
 public:
  LetEvaluator(Evaluators inputs, EvaluatorPtr body)
      : inputs_(std::move(inputs)), body_(std::move(body)) {}
  Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const override {
    const Batch inner = EvaluateAll(inputs_, batch, selection, context);
    return body_->Evaluate(inner, inner, context);
  }

 private:
  Evaluators inputs_;
  EvaluatorPtr body_;
};

// Folds an invariant expression when a row first reaches it, so one that fails does no harm sooner.
class RememberingEvaluator final : public Evaluator {
 public:
  explicit RememberingEvaluator(EvaluatorPtr inner) : inner_(std::move(inner)) {}
  Column Evaluate(const Batch& /*batch*/, Selection selection,
                  EvalContext& context) const override {
    const RunContext& run = context.run();
    return value_.Get(run, [&] { return EvaluateOnce(*inner_, run); }).Repeat(0, selection.size);
  }

 private:
  EvaluatorPtr inner_;
  Lazy<Column> value_;
};

EvaluatorPtr CompileField(ExprCompiler& compiler, const Expr& e, const Layout& layout) {
  std::vector<size_t> path;
  const Expr* root = &e;
  for (; root->As<expr::GetField>() != nullptr; root = root->arguments[0].get()) {
    path.insert(path.begin(), root->As<expr::GetField>()->index);
  }
  if (const auto* column = root->As<expr::ColumnRef>()) {
    return std::make_unique<PathEvaluator>(layout.PositionOf(column->id), std::move(path));
  }
  return std::make_unique<FieldEvaluator>(compiler.Compile(*e.arguments[0], layout), path.back());
}

EvaluatorPtr CompileLet(ExprCompiler& compiler, const Expr& e, const Layout& layout) {
  const std::vector<ColumnId>& bound = e.As<expr::Let>()->ids;
  const Expr& body = *e.arguments.back();
  Evaluators inputs;
  std::vector<PlanColumn> inner;
  for (const ColumnId id : body.columns) {
    const size_t index = std::ranges::find(bound, id) - bound.begin();
    inputs.push_back(index < bound.size()
                         ? compiler.Compile(*e.arguments[index], layout)
                         : std::make_unique<ColumnEvaluator>(layout.PositionOf(id)));
    inner.push_back({id});
  }
  return std::make_unique<LetEvaluator>(std::move(inputs), compiler.Compile(body, Layout(inner)));
}

}  // namespace

Layout::Layout(std::span<const PlanColumn> columns) {
  positions_.reserve(columns.size());
  for (const PlanColumn& column : columns) positions_.emplace_back(column.id, positions_.size());
  std::ranges::sort(positions_);
}

size_t Layout::PositionOf(ColumnId id) const {
  const auto found = std::ranges::lower_bound(positions_, std::pair(id, 0U));
  if (found == positions_.end() || found->first != id)
    InternalError("a plan uses a column that its input lacks");
  return found->second;
}

std::unique_ptr<const SubqueryRunner> ExprCompiler::CompileSubquery(
    const expr::Subquery& /*subquery*/) {
  InternalError("a subquery needs the executor");
}

EvaluatorPtr ExprCompiler::Compile(const Expr& e, const Layout& layout) {
  CheckStack();
  const bool is_leaf = e.value() != nullptr || e.As<expr::Variable>() != nullptr;
  if (is_leaf || remembered_ != nullptr || !e.is_invariant() || !MayRemember(e))
    return CompileNode(e, layout);
  // Inside a subquery there are rows again, and so things worth remembering.
  remembered_ = e.has_subquery ? nullptr : &e;
  EvaluatorPtr inner = CompileNode(e, layout);
  remembered_ = nullptr;
  return std::make_unique<RememberingEvaluator>(std::move(inner));
}

Evaluators ExprCompiler::Compile(std::span<const ExprPtr> exprs, const Layout& layout) {
  Evaluators evaluators;
  evaluators.reserve(exprs.size());
  for (const ExprPtr& e : exprs) evaluators.push_back(Compile(*e, layout));
  return evaluators;
}

EvaluatorPtr ExprCompiler::CompileNode(const Expr& e, const Layout& layout) {
  const auto arguments = [&] { return Compile(e.arguments, layout); };
  return std::visit(
      Overloaded{[&](const expr::Constant& x) -> EvaluatorPtr {
                   return std::make_unique<ConstantEvaluator>(x.value);
                 },
                 [&](const expr::ColumnRef& x) -> EvaluatorPtr {
                   return std::make_unique<ColumnEvaluator>(layout.PositionOf(x.id));
                 },
                 [&](const expr::Variable& x) -> EvaluatorPtr {
                   return std::make_unique<VariableEvaluator>(x.slot);
                 },
                 [&](const expr::Call& x) -> EvaluatorPtr {
                   const uint64_t site = x.function->has(Function::kVolatile) ? NextSite() : 0;
                   return std::make_unique<CallEvaluator>(e, x, arguments(), site);
                 },
                 [&](const expr::MakeStruct&) -> EvaluatorPtr {
                   return std::make_unique<StructEvaluator>(e.type, arguments());
                 },
                 [&](const expr::GetField&) { return CompileField(*this, e, layout); },
                 [&](const expr::And&) { return MakeConnectiveEvaluator(false, arguments()); },
                 [&](const expr::Or&) { return MakeConnectiveEvaluator(true, arguments()); },
                 [&](const expr::Coalesce&) { return MakeCoalesceEvaluator(arguments()); },
                 [&](const expr::Case&) { return MakeCaseEvaluator(e.type, arguments()); },
                 [&](const expr::Let&) { return CompileLet(*this, e, layout); },
                 [&](const expr::In&) { return CompileIn(*this, e, layout); },
                 [&](const expr::Subquery&) { return CompileSubqueryExpr(*this, e, layout); }},
      e.node);
}

Batch EvaluateAll(std::span<const EvaluatorPtr> evaluators, const Batch& batch, Selection selection,
                  EvalContext& context) {
  CheckStack();
  Batch values{selection.size};
  values.columns.reserve(evaluators.size());
  for (const EvaluatorPtr& evaluator : evaluators)
    values.columns.push_back(evaluator->Evaluate(batch, selection, context));
  return values;
}

Column EvaluateOnce(const Evaluator& evaluator, const RunContext& run) {
  const Batch one_row{1};
  EvalContext context(run, run.random);
  return evaluator.Evaluate(one_row, one_row, context);
}

Value EvaluateToValue(const Expr& e, const RunContext& run) {
  if (const Value* value = e.value()) return *value;
  return EvaluateOnce(*ExprCompiler().Compile(e, Layout()), run).WithType(e.type).GetValue(0);
}

}  // namespace bqemu
