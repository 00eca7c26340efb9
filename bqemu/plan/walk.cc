#include "bqemu/plan/walk.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"

namespace bqemu {
namespace {

void ForEachSubqueryOperator(const Expr& e, absl::FunctionRef<void(const Operator&)> visit) {
  if (!e.has_subquery) return;
  CheckStack();
  if (const auto* subquery = e.As<expr::Subquery>()) ForEachOperator(*subquery->plan, visit);
  for (const ExprPtr& argument : e.arguments) ForEachSubqueryOperator(*argument, visit);
}

void AppendOutputs(const Operator& node, PlanColumns& out) {
  CheckStack();
  const auto add = [&](const PlanColumns& columns) { out.append_range(columns); };
  const auto add_input = [&](size_t index = 0) { AppendOutputs(node.inputs[index], out); };
  const auto add_assigned = [&](const std::vector<Assignment>& assignments) {
    for (const Assignment& assignment : assignments) out.push_back(assignment.column());
  };
  std::visit(Overloaded{[&](const op::Scan& scan) {
                          add(scan.columns);
                          if (scan.location) out.push_back({*scan.location});
                        },
                        [&](const op::Project& project) {
                          if (project.keeps_input) add_input();
                          add_assigned(project.assignments);
                        },
                        [&](const op::Unnest& unnest) {
                          add_input();
                          out.push_back(unnest.element);
                          if (unnest.offset) out.push_back({*unnest.offset});
                        },
                        [&](const op::Join& join) {
                          add_input();
                          if (join.kind != op::Join::Kind::kSemi) add_input(1);
                        },
                        [&](const op::Aggregate& aggregate) {
                          add_assigned(aggregate.keys);
                          for (const AggregateCall& call : aggregate.calls)
                            out.push_back(call.result);
                        },
                        [&](const op::Window& window) {
                          add_input();
                          for (const WindowCall& each : window.calls)
                            out.push_back(each.call.result);
                        },
                        [&](const op::Recursion& recursion) { add(recursion.all.columns); },
                        [&](const op::Parameters& parameters) {
                          node.inputs.empty() ? out.push_back({parameters.parent}) : add_input();
                          add(parameters.columns);
                        },
                        [&](const auto& other) {
                          if constexpr (requires { other.columns; }) {
                            add(other.columns);
                          } else {
                            add_input();
                          }
                        }},
             node.node);
}

}  // namespace

void Operator::Stack(decltype(node) above) {
  Operator below = std::exchange(*this, {std::move(above)});
  inputs.push_back(std::move(below));
}

void Operator::Unstack() {
  Operator below = std::move(inputs[0]);
  *this = std::move(below);
}

Operator MakeJoin(op::Join join, Operator left, Operator right) {
  left.Stack(std::move(join));
  left.inputs.push_back(std::move(right));
  return left;
}

void ForEachExpr(Operator& node, absl::FunctionRef<void(ExprPtr&)> visit) {
  const auto each = [&](Exprs& exprs) { std::ranges::for_each(exprs, visit); };
  const auto each_value = [&](auto& items) {
    for (auto& item : items) visit(item.value);
  };
  const auto each_input = [&](AggregateCall& call) {
    each(call.inputs);
    if (call.filter != nullptr) visit(call.filter);
  };
  std::visit(Overloaded{[&](op::Values& values) { each(values.cells); },
                        [&](op::Filter& filter) { each(filter.conjuncts); },
                        [&](op::Project& project) { each_value(project.assignments); },
                        [&](op::Unnest& unnest) {
                          visit(unnest.array);
                          each(unnest.conjuncts);
                        },
                        [&](op::Join& join) {
                          each(join.conjuncts);
                          for (op::Join::Key& key : join.keys) {
                            visit(key.left);
                            visit(key.right);
                          }
                        },
                        [&](op::Aggregate& aggregate) {
                          each_value(aggregate.keys);
                          std::ranges::for_each(aggregate.calls, each_input);
                        },
                        [&](op::Window& window) {
                          each(window.partition_by);
                          each_value(window.order_by);
                          std::ranges::for_each(window.calls, each_input, &WindowCall::call);
                        },
                        [&](op::Sort& sort) { each_value(sort.keys); }, [](auto&) {}},
             node.node);
}

void ForEachExpr(const Operator& node, absl::FunctionRef<void(const ExprPtr&)> visit) {
  ForEachExpr(const_cast<Operator&>(node), [&](ExprPtr& e) { visit(e); });
}

void ForEachOperator(const Operator& root, absl::FunctionRef<void(const Operator&)> visit) {
  CheckStack();
  visit(root);
  ForEachExpr(root, [&](const ExprPtr& e) { ForEachSubqueryOperator(*e, visit); });
  for (const Operator& input : root.inputs) ForEachOperator(input, visit);
}

PlanColumns OutputColumns(const Operator& node) {
  PlanColumns columns;
  AppendOutputs(node, columns);
  return columns;
}

ColumnSet IdsOf(const PlanColumns& columns) {
  ColumnSet ids(columns.size());
  for (const PlanColumn& column : columns) ids.insert(column.id);
  return ids;
}

std::vector<Assignment> PassThrough(const PlanColumns& columns) {
  std::vector<Assignment> assignments;
  assignments.reserve(columns.size());
  for (const PlanColumn& column : columns) assignments.push_back({column.id, MakeRef(column)});
  return assignments;
}

}  // namespace bqemu
