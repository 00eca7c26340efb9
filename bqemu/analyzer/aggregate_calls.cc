#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"

namespace bqemu::analysis {
namespace {

void CheckModifiersAllowed(const Function& function, const ast::Call& call, Position position) {
  const std::string& name = function.name;
  if (call.star != (name == "COUNT" && call.arguments.empty())) {
    FailAt(position, "%s",
           call.star ? "Argument * can only be used in COUNT(*)"
                     : "No matching signature for aggregate function COUNT with no arguments");
  }
  if (call.distinct && (call.star || !function.has(Function::kDistinct)))
    FailAt(position, "%s does not support DISTINCT in arguments", name);
  if (call.ignore_nulls && !function.has(Function::kNullHandling))
    FailAt(position, "IGNORE NULLS and RESPECT NULLS are not supported by %s", name);
  if ((!call.order_by.empty() || call.limit != nullptr) &&
      !function.has(Function::kOrderAndLimit)) {
    FailAt(position, "%s does not support %s in arguments", name,
           call.limit != nullptr ? "LIMIT" : "ORDER BY");
  }
}

// ANY_VALUE(x HAVING MAX y) need keep only the best row so far. That fails for FLOAT64, where MAX
// prefers NaN though it sorts first.
void PreferSingleBestRow(AggregateCall& call) {
  if (call.function->name != "ANY_VALUE" || !call.modifiers.having_max || call.modifiers.distinct)
    return;
  const ExprPtr value = call.inputs[0];
  const ExprPtr key = call.inputs[1];
  if (key->type.is(TypeKind::kFloat64) || value->is_volatile || key->is_volatile || value->can_fail)
    return;
  call.inputs = {MakeIf(MakeCall("IS NULL", {key}), MakeConstant(Value::Null(value->type)), value),
                 key, MakeCall("IS NULL", {value})};
  call.modifiers = {.order = {{*call.modifiers.having_max, false}, {}}, .limit = 1};
}

bool SameCall(const AggregateCall& a, const AggregateCall& b) {
  return a.overload == b.overload && a.filter == b.filter && a.safe == b.safe &&
         a.modifiers == b.modifiers && std::ranges::equal(a.inputs, b.inputs, SameExprEqual());
}

Aggregation& AggregationOf(const Context& context, std::string_view function, Position position) {
  if (context.aggregation == nullptr)
    FailAt(position, "Aggregate function %s not allowed in %s", function, context.clause);
  return *context.aggregation;
}

}  // namespace

SortKey MakeSortKey(const ExprPtr& value, const ast::OrderItem& item) {
  if (!value->type.SupportsOrdering()) {
    FailAt(item.expr->position, "ORDER BY does not support expressions of type %s",
           value->type.ToString());
  }
  if (item.collation != nullptr && !value->type.is(TypeKind::kString)) {
    FailAt(item.collation->position,
           "COLLATE can only be applied to expressions of type STRING, but was used with %s",
           value->type.ToString());
  }
  return {item.collation != nullptr
              ? CollationKey(value, value->type.WithCollation(ResolveCollation(*item.collation)))
              : CollationKey(value),
          {item.descending, item.nulls_first.value_or(!item.descending)}};
}

AggregateCall ResolveCallAndModifiers(const Context& context, const Function& function,
                                      const ast::Call& call, Position position) {
  CheckModifiersAllowed(function, call, position);
  BoundArguments bound = BindArguments(context.analyzer, function,
                                       ResolveArguments(context, function, call), position);
  AggregateCall planned{{0, bound.result}, &function, bound.overload, std::move(bound.values), {},
                        nullptr,           call.safe};
  AggregateModifiers& modifiers = planned.modifiers;
  Exprs& inputs = planned.inputs;
  if (call.where != nullptr) planned.filter = ResolveCondition(context, *call.where);
  if (call.having != nullptr) {
    const ExprPtr key = Resolve(context, *call.having);
    if (!key->type.SupportsOrdering())
      FailAt(call.having->position, "HAVING modifier does not support expressions of type %s",
             key->type.ToString());
    modifiers.having_max = call.having_max;
    inputs.push_back(CollationKey(key));
  }
  if (call.distinct) {
    const Type& type = inputs[0]->type;
    if (!type.SupportsOrdering())
      FailAt(position, "Aggregate functions with DISTINCT cannot be used with arguments of type %s",
             KindName(type.kind()));
    modifiers.distinct = true;
    inputs.push_back(CollationKey(inputs[0]));
  }
  for (const ast::OrderItem& item : call.order_by) {
    const ExprPtr value = Resolve(context, *item.expr);
    if (call.distinct && !SameExpr(*value, *inputs[0])) {
      FailAt(item.expr->position,
             "An aggregate function that has both DISTINCT and ORDER BY arguments can only ORDER "
             "BY expressions that are arguments to the function");
    }
    const SortKey key = MakeSortKey(value, item);
    inputs.push_back(key.value);
    modifiers.order.push_back(key.order);
  }
  if (call.limit != nullptr) modifiers.limit = ResolveCount(context, *call.limit, "LIMIT");
  // Functions that always skip NULLs do so themselves, but a LIMIT must not count them.
  modifiers.ignore_nulls =
      function.has(Function::kNullHandling)
          ? call.ignore_nulls.value_or(function.has(Function::kIgnoresNullsByDefault))
          : call.limit != nullptr;
  if (!bound.collation.empty() && (function.name == "MIN" || function.name == "MAX")) {
    planned.function = &BuiltinFunction("$COLLATED_" + function.name);
    planned.overload = planned.function->overloads.data();
  }
  for (const ExprPtr& input : inputs) {
    if (UsesAny(*input, context.analyzer.with_variables))
      FailAt(position,
             "WITH variables cannot be used in the arguments of aggregate or analytic functions");
  }
  return planned;
}

ExprPtr ResolveAggregateCall(const Context& context, const Function& function,
                             const ast::Call& call, Position position) {
  Aggregation& aggregation = AggregationOf(context, function.name, position);
  AggregateCall planned = ResolveCallAndModifiers(context, function, call, position);
  Exprs used = planned.inputs;
  if (planned.filter != nullptr) used.push_back(planned.filter);
  for (const ExprPtr& input : used) {
    if (UsesAny(*input, aggregation.results))
      FailAt(position, "Aggregations of aggregations are not allowed");
    if (context.windowing != nullptr && UsesAny(*input, context.windowing->results)) {
      FailAt(position, "Analytic functions cannot be arguments to aggregate functions");
    }
  }
  if (aggregation.filter != nullptr)
    planned.filter = planned.filter != nullptr ? MakeAnd({aggregation.filter, planned.filter})
                                               : aggregation.filter;
  PreferSingleBestRow(planned);
  const auto same = std::ranges::find_if(
      aggregation.calls, [&](const AggregateCall& other) { return SameCall(planned, other); });
  if (same != aggregation.calls.end()) return MakeRef(same->result, position);
  planned.result = context.analyzer.NewColumn(planned.result.type);
  aggregation.results.insert(planned.result.id);
  return MakeRef(aggregation.calls.emplace_back(std::move(planned)).result, position);
}

ExprPtr ResolveExtremeBy(const Context& context, const ast::Call& call, bool max,
                         Position position) {
  const std::string_view name = max ? "MAX_BY" : "MIN_BY";
  RejectModifiers(call, name, position);
  AggregationOf(context, name, position);
  if (call.arguments.size() != 2)
    FailAt(position, "No matching signature for aggregate function %s\n  Signature: %s(ANY, ANY)",
           name, name);
  const ast::Call any_value{
      .arguments = {call.arguments[0]}, .having = call.arguments[1].expr, .having_max = max};
  return ResolveAggregateCall(context, BuiltinFunction("ANY_VALUE"), any_value, position);
}

ExprPtr ResolveGroupingCall(const Context& context, const ast::Call& call, Position position) {
  RejectModifiers(call, "GROUPING", position);
  Aggregation& aggregation = AggregationOf(context, "GROUPING", position);
  if (call.arguments.size() != 1)
    FailAt(position, "GROUPING can only have a single expression argument");
  const ExprPtr key = Resolve(context, *call.arguments[0].expr);
  const PlanColumn result = context.analyzer.NewColumn(TypeKind::kInt64);
  aggregation.groupings.push_back({result.id, key});
  aggregation.results.insert(result.id);
  return MakeRef(result, position);
}

}  // namespace bqemu::analysis
