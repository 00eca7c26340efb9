#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/optimizer/rules.h"

// Where only the first rows of an order are wanted, the rest need not be sorted.

namespace bqemu {
namespace {

// Limit(Sort(input)) tells the sort how many rows will be read.
void BoundSort(Operator& node, const op::Limit& limit) {
  Operator* below = &node.inputs[0];
  while (below->As<op::Project>() != nullptr) below = &below->inputs[0];
  auto* sort = below->As<op::Sort>();
  if (sort != nullptr && !limit.parent) sort->wanted = limit.count + limit.offset;
}

bool KeepsOnlyFirst(const Expr& condition, ColumnId row_number) {
  const auto is = [&](const char* name, size_t side, int bound) {
    return condition.IsCallOf(name) &&
           condition.arguments[side]->As<expr::ColumnRef>() != nullptr &&
           condition.arguments[side]->columns[0] == row_number &&
           condition.arguments[1 - side]->value() != nullptr &&
           *condition.arguments[1 - side]->value() == Value(bound);
  };
  return is("=", 0, 1) || is("=", 1, 1) || is("<=", 0, 1) || is(">=", 1, 1) || is("<", 0, 2) ||
         is(">", 1, 2);
}

// ROW_NUMBER() OVER (PARTITION BY k ORDER BY t) = 1 is ANY_VALUE(row ORDER BY t LIMIT 1) grouped by
// k, which keeps one row for each key and sorts nothing.
void KeepFirstRowOfEachKey(Operator& node, const op::Filter& filter, Plan& plan) {
  Operator& numbered = node.inputs[0];
  const auto* window = numbered.As<op::Window>();
  if (window == nullptr || window->partition_by.empty() || window->calls.size() != 1) return;
  const AggregateCall& numbering = window->calls[0].call;
  const auto keeps_first = [&](const ExprPtr& e) {
    return KeepsOnlyFirst(*e, numbering.result.id);
  };
  if (numbering.function->name != "ROW_NUMBER" ||
      std::ranges::none_of(filter.conjuncts, keeps_first))
    return;

  op::Aggregate aggregate;
  op::Project restore{{{numbering.result.id, MakeConstant(Value(1))}}};
  PlanColumns carried = OutputColumns(numbered.inputs[0]);
  for (const ExprPtr& key : window->partition_by) {
    aggregate.keys.push_back({plan.NewColumn(key->type).id, key});
    // Equal intervals may be written differently.
    if (key->As<expr::ColumnRef>() != nullptr && !key->type.is(TypeKind::kInterval) &&
        std::erase_if(carried,
                      [&](const PlanColumn& column) { return column.id == key->columns[0]; }) > 0) {
      restore.assignments.push_back({key->columns[0], MakeRef(aggregate.keys.back().column())});
    }
  }
  if (!carried.empty()) {
    std::vector<Field> fields;
    Exprs values;
    for (const PlanColumn& column : carried) {
      fields.push_back({"", column.type});
      values.push_back(MakeRef(column));
    }
    const Function& any_value = BuiltinFunction("ANY_VALUE");
    AggregateCall call{plan.NewColumn(Type::Struct(std::move(fields))), &any_value,
                       any_value.overloads.data()};
    call.inputs.push_back(MakeExpr(call.result.type, expr::MakeStruct(), std::move(values)));
    for (const SortKey& key : window->order_by) {
      call.inputs.push_back(key.value);
      call.modifiers.order.push_back(key.order);
      call.modifiers.limit = 1;
    }
    const ExprPtr row = MakeRef(call.result);
    for (size_t i = 0; i < carried.size(); ++i)
      restore.assignments.push_back({carried[i].id, MakeGetField(row, i)});
    aggregate.calls.push_back(std::move(call));
  }
  numbered.node = std::move(aggregate);
  numbered.Stack(std::move(restore));
}

}  // namespace

void ShortenSorts(Operator& root, Plan& plan) {
  CheckStack();
  if (const auto* limit = root.As<op::Limit>()) BoundSort(root, *limit);
  if (const auto* filter = root.As<op::Filter>()) KeepFirstRowOfEachKey(root, *filter, plan);
  for (Operator& input : root.inputs) ShortenSorts(input, plan);
}

}  // namespace bqemu
