#include <algorithm>
#include <array>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/functions/sums.h"
#include "bqemu/optimizer/rules.h"

namespace bqemu {
namespace {

bool Counts(const AggregateCall& call) {
  return call.function->name == "COUNT" || call.function->name == "COUNTIF";
}

// Whether it gives NULL or 0 for no rows, and its inputs are safe on rows that nobody asked about.
bool MayRunOnAllRows(const AggregateCall& call, const ColumnSet& table) {
  constexpr std::array kNullForNoRows = {"ANY_VALUE", "AVG", "MAX", "MIN", "SUM"};
  return (Counts(call) || std::ranges::contains(kNullForNoRows, call.function->name)) &&
         call.filter == nullptr && std::ranges::all_of(call.inputs, [&](const ExprPtr& e) {
           return UsesOnly(*e, table) && !e->can_fail && !e->is_volatile;
         });
}

// Returns the call's value after the join, where a row may have found no group.
ExprPtr AddCall(AggregateCall call, op::Aggregate& by_key, Plan& plan) {
  const Type type = call.result.type;
  const auto add = [&] {
    call.result = plan.NewColumn(type);
    return MakeRef(by_key.calls.emplace_back(call).result);
  };
  if (Counts(call)) return MakeExpr(type, expr::Coalesce(), {add(), MakeConstant(Value(0))});
  if (call.function->name != "SUM" || std::exchange(call.safe, true)) return add();

  // A sum that overflows must fail only if a row asks for it: it is then NULL, though MAX is not.
  const ExprPtr sum = add();
  call.function = &BuiltinFunction("MAX");
  call.overload = call.function->overloads.data();
  const ExprPtr fits =
      MakeOr({MakeCall("NOT", {MakeCall("IS NULL", {sum})}), MakeCall("IS NULL", {add()})});
  const ExprPtr error = MakeCall("ERROR", {MakeConstant(Value(SumOverflowMessage(type.kind())))});
  return MakeIf(fits, sum, MakeExpr(type, error->node, error->arguments));
}

bool IsLookupInOneTable(const Operator& node) {
  const auto* join = node.As<op::Join>();
  if (join == nullptr || join->kind != op::Join::Kind::kInner || join->keys.empty() ||
      !join->conjuncts.empty())
    return false;
  bool is_correlated = false;
  ForEachOperator(node.inputs[1], [&](const Operator& each) {
    is_correlated |= each.As<op::Parameters>() != nullptr;
  });
  return !is_correlated && node.inputs[0].As<op::Parameters>() != nullptr &&
         node.inputs[0].inputs.empty();
}

}  // namespace

void GroupBeforeJoin(Operator& root, Plan& plan) {
  CheckStack();
  for (Operator& input : root.inputs) GroupBeforeJoin(input, plan);
  auto* aggregate = root.As<op::Aggregate>();
  if (aggregate == nullptr || !aggregate->per_parent || !IsLookupInOneTable(root.inputs[0])) return;
  Operator& lookup = root.inputs[0];
  const ColumnSet table = IdsOf(OutputColumns(lookup.inputs[1]));
  if (!std::ranges::all_of(aggregate->calls,
                           [&](const AggregateCall& call) { return MayRunOnAllRows(call, table); }))
    return;

  op::Join& join = *lookup.As<op::Join>();
  join.kind = op::Join::Kind::kLeft;
  op::Aggregate by_key;
  for (op::Join::Key& key : join.keys) {
    const PlanColumn grouped = plan.NewColumn(key.right->type);
    by_key.keys.push_back({grouped.id, std::exchange(key.right, MakeRef(grouped))});
  }
  op::Project results{std::move(aggregate->keys)};
  for (AggregateCall& call : aggregate->calls) {
    const ColumnId result = call.result.id;
    results.assignments.push_back({result, AddCall(std::move(call), by_key, plan)});
  }
  lookup.inputs[1].Stack(std::move(by_key));
  root.node = std::move(results);
}

}  // namespace bqemu
