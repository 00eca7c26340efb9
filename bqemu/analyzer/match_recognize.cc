#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/grouping.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/plan/walk.h"

// MATCH_RECOGNIZE is a window function that lists the matches of each row, an UNNEST of that list,
// and a GROUP BY of the partition and the match.

namespace bqemu::analysis {
namespace {

using enum TypeKind;

// The window in which $MATCH runs, with any that PREV and NEXT need already on `input`.
op::Window PlanMatching(Analyzer& analyzer, Relation& input, const ast::MatchRecognize& match,
                        const Scope& scope) {
  const Scope rows(scope, &input.names, analyzer.level());
  const Context constant{analyzer, scope, "MATCH_RECOGNIZE"};
  ExprPtr longest = match.use_longest_match != nullptr
                        ? ResolveCondition(constant, *match.use_longest_match)
                        : MakeConstant(Value(false));
  if (!longest->is_invariant()) FailAt(longest->position, "use_longest_match must be a constant");
  Exprs arguments{MakeConstant(CompileRowPattern(constant, match)),
                  MakeConstant(Value(match.overlaps)), std::move(longest)};
  Windowing windowing{.of_match = match.window};
  const Context defining{analyzer, rows, "DEFINE", nullptr, &windowing};
  for (const ast::NamedExpr& definition : match.definitions)
    arguments.push_back(ResolveCondition(defining, *definition.expr));
  for (op::Window& navigation : windowing.windows) input.plan.Stack(std::move(navigation));

  op::Window window = ResolveWindow({analyzer, rows, "MATCH_RECOGNIZE"}, *match.window);
  const Function& function = BuiltinFunction("$MATCH");
  window.calls.push_back({{analyzer.NewColumn(function.overloads[0].result.type), &function,
                           function.overloads.data(), std::move(arguments)}});
  return window;
}

// Each symbol is a range variable over copies of the columns, so that a use of it can be told.
std::vector<ColumnSet> AddSymbols(Analyzer& analyzer, Relation& input,
                                  const ast::MatchRecognize& match) {
  std::vector<ColumnSet> symbols;
  op::Project copies{.keeps_input = true};
  Names variables;
  for (const ast::NamedExpr& definition : match.definitions) {
    ColumnSet& ids = symbols.emplace_back();
    RangeVariable& variable = variables.ranges.emplace_back(RangeVariable{definition.name.name});
    for (const NamedColumn& column : input.names.columns) {
      const PlanColumn copy = analyzer.NewColumn(column.value->type);
      copies.assignments.push_back({copy.id, column.value});
      variable.columns.push_back({column.name, MakeRef(copy), column.hidden});
      ids.insert(copy.id);
    }
  }
  AppendNames(input.names, std::move(variables), match.definitions[0].name.position);
  input.plan.Stack(std::move(copies));
  return symbols;
}

// Makes an aggregate see just the rows of the symbol that it names, in the order of the match.
void Restrict(AggregateCall& call, std::span<const ColumnSet> symbols, const ColumnSet& unqualified,
              const ExprPtr& symbol, const ExprPtr& row_number) {
  const auto uses = [&](const ColumnSet& columns) {
    return std::ranges::any_of(call.inputs, [&](const ExprPtr& e) { return UsesAny(*e, columns); });
  };
  const auto named = std::ranges::find_if(symbols, uses);
  if (std::ranges::count_if(symbols, uses) + (uses(unqualified) ? 1 : 0) > 1) {
    FailAt(call.inputs[0]->position,
           "An aggregation in MEASURES cannot use columns of different pattern variables, or mix "
           "them with unqualified columns");
  }
  const ExprPtr wanted = named != symbols.end()
                             ? MakeCall("=", {symbol, MakeConstant(Value(named - symbols.begin()))})
                             : MakeCall(">=", {symbol, MakeConstant(Value(0))});
  call.filter = call.filter != nullptr ? MakeAnd({wanted, call.filter}) : wanted;
  if (call.function->has(Function::kOrderAndLimit) && !call.modifiers.distinct &&
      call.modifiers.order.empty()) {
    call.inputs.push_back(row_number);
    call.modifiers.order.emplace_back();
  }
}

ExprPtr ResolveFirstOrLast(const Context& context, bool last, const ast::Call& call,
                           Position position) {
  const ExprPtr value =
      Resolve({context.analyzer, context.scope, "FIRST or LAST", context.aggregation},
              *call.arguments[0].expr);
  Aggregation& aggregation = *context.aggregation;
  if (UsesAny(*value, aggregation.results))
    FailAt(position, "Aggregations of aggregations are not allowed");
  const Function& any_value = BuiltinFunction("ANY_VALUE");
  const PlanColumn result = context.analyzer.NewColumn(value->type);
  aggregation.results.insert(result.id);
  aggregation.calls.push_back({result,
                               &any_value,
                               any_value.overloads.data(),
                               {value, aggregation.match->row_number},
                               {.order = {{last, false}}, .limit = 1}});
  return MakeRef(result, position);
}

}  // namespace

ExprPtr TryResolveMatchFunction(const Context& context, std::string_view name,
                                const ast::Call& call, Position position) {
  if (context.windowing != nullptr && context.windowing->of_match != nullptr &&
      (name == "PREV" || name == "NEXT")) {
    RejectModifiers(call, name, position);
    if (call.arguments.size() > 2) FailAt(position, "No matching signature for function %s", name);
    return ResolveWindowCall(context, BuiltinFunction(name == "PREV" ? "LAG" : "LEAD"),
                             {.arguments = call.arguments, .over = context.windowing->of_match},
                             position);
  }
  if (context.aggregation == nullptr || context.aggregation->match == nullptr) return nullptr;
  const MatchColumns& match = *context.aggregation->match;
  ExprPtr column = name == "MATCH_NUMBER"       ? match.match_number
                   : name == "MATCH_ROW_NUMBER" ? match.row_number
                   : name == "CLASSIFIER"       ? match.classifier
                                                : nullptr;
  if (column == nullptr && name != "FIRST" && name != "LAST") return nullptr;
  RejectModifiers(call, name, position);
  if (call.arguments.size() != (column == nullptr ? 1U : 0U))
    FailAt(position, "No matching signature for function %s", name);
  return column != nullptr ? column : ResolveFirstOrLast(context, name == "LAST", call, position);
}

Relation ResolveMatchRecognize(Analyzer& analyzer, Relation input, const ast::MatchRecognize& match,
                               const Scope& scope) {
  const ColumnSet unqualified = IdsOf(OutputColumns(input.plan));
  GroupKeys keys;
  NamedColumns outputs;
  for (const ast::Expr* written : match.window->partition_by) {
    const ExprPtr key =
        Resolve({analyzer, Scope(scope, &input.names, analyzer.level()), "PARTITION BY"}, *written);
    if (key->is_invariant())
      FailAt(written->position, "PARTITION BY in MATCH_RECOGNIZE cannot have a constant");
    outputs.push_back(
        {ImplicitAlias(*written), keys.keys[keys.Add(key, "Partitioning by", written->position)]});
  }
  op::Window window = PlanMatching(analyzer, input, match, scope);
  const ExprPtr matches = MakeRef(window.calls[0].call.result);
  const PlanColumn member = analyzer.NewColumn(matches->type.element());
  input.plan.Stack(std::move(window));
  input.plan.Stack(op::Unnest{matches, member});
  const auto field = [&](size_t index) {
    return Extend(analyzer, input.plan, MakeGetField(MakeRef(member), index));
  };
  MatchColumns columns{field(0), field(1), MakeConstant(Value::Null(kString))};
  const ExprPtr symbol = field(2);
  for (size_t i = 0; i < match.definitions.size(); ++i) {
    columns.classifier =
        MakeIf(MakeCall("=", {symbol, MakeConstant(Value(static_cast<int64_t>(i)))}),
               MakeConstant(Value(match.definitions[i].name.name)), columns.classifier);
  }
  keys.Add(columns.match_number, "Grouping by", match.window->position);

  const std::vector<ColumnSet> symbols = AddSymbols(analyzer, input, match);
  const Scope rows(scope, &input.names, analyzer.level());
  Aggregation aggregation{.match = &columns};
  for (const ast::NamedExpr& measure : match.measures)
    outputs.push_back(
        {measure.name.name, Resolve({analyzer, rows, "MEASURES", &aggregation}, *measure.expr)});
  for (AggregateCall& call : aggregation.calls)
    Restrict(call, symbols, unqualified, symbol, columns.row_number);
  const Restater restater = Group(analyzer, input.plan, input.names, keys, std::move(aggregation));
  for (NamedColumn& output : outputs) output.value = restater.Apply(output.value, "MEASURES");
  return Project(analyzer, std::move(input.plan), std::move(outputs));
}

}  // namespace bqemu::analysis
