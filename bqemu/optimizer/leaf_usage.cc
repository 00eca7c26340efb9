#include "bqemu/optimizer/leaf_usage.h"

#include <algorithm>
#include <ranges>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"
#include "bqemu/plan/walk.h"

namespace bqemu {

LeafUsage::LeafUsage(const Plan& plan, std::span<const ScanInput> inputs) {
  const auto reads_struct = [](const ScanInput& input) {
    return std::ranges::any_of(input.scan->columns, [](const PlanColumn& column) {
      return column.type.Contains(TypeKind::kStruct);
    });
  };
  if (std::ranges::none_of(inputs, reads_struct)) return;
  for (const PlanColumn& column : plan.outputs) Use(column);
  Visit(plan.root);
  for (const Cte& cte : std::views::reverse(plan.ctes)) Visit(cte.root);
}

bool LeafUsage::Uses(ColumnId column, size_t leaf) const {
  const auto found = used_.find(column);
  return found == used_.end() || found->second[leaf];
}

LeafUsage::Leaves LeafUsage::LeavesOf(ColumnId column) const {
  const auto found = used_.find(column);
  return found == used_.end() ? Leaves() : found->second;
}

void LeafUsage::Use(const PlanColumn& column, const Leaves& leaves) {
  if (!column.type.Contains(TypeKind::kStruct)) return;
  Leaves& used = used_[column.id];
  used.resize(CountLeaves(column.type));
  for (size_t i = 0; i < used.size(); ++i) used[i] = used[i] || leaves.empty() || leaves[i];
}

void LeafUsage::Use(const Expr& e, const Leaves& leaves) {
  CheckStack();
  if (const auto* column = e.As<expr::ColumnRef>())
    return Use(PlanColumn{column->id, e.type}, leaves);
  if (const auto* field = e.As<expr::GetField>()) {
    const Type& whole = e.arguments[0]->type;
    Leaves within;
    for (const Field& before : whole.fields().first(field->index))
      within.resize(within.size() + CountLeaves(before.type));
    for (size_t i = 0; i < CountLeaves(e.type); ++i) within.push_back(leaves.empty() || leaves[i]);
    within.resize(CountLeaves(whole));
    return Use(*e.arguments[0], within);
  }
  const auto* subquery = e.As<expr::Subquery>();
  if (subquery != nullptr) {
    Use(subquery->result);
    Visit(*subquery->plan);
  }
  for (size_t i = 0; i < e.arguments.size(); ++i) {
    if (subquery != nullptr && i < subquery->parameters.size()) {
      Use(*e.arguments[i], LeavesOf(subquery->parameters[i].id));
    } else {
      Use(*e.arguments[i],
          i == 0 && (e.IsCallOf("$OFFSET") || e.IsCallOf("$ORDINAL")) ? leaves : Leaves());
    }
  }
}

// From the top down, so that what is wanted of a column is known before what makes it is met.
void LeafUsage::Visit(const Operator& node) {
  CheckStack();
  const auto use_sources = [&](const PlanColumns& columns, const std::vector<ColumnId>& sources,
                               bool whole) {
    for (size_t i = 0; i < columns.size(); ++i) {
      Use(PlanColumn{sources[i], columns[i].type}, whole ? Leaves() : LeavesOf(columns[i].id));
    }
  };
  std::visit(
      Overloaded{[&](const op::Project& project) {
                   for (const Assignment& each : project.assignments)
                     Use(*each.value, LeavesOf(each.id));
                 },
                 [&](const op::Unnest& unnest) {
                   for (const ExprPtr& conjunct : unnest.conjuncts) Use(*conjunct);
                   Use(*unnest.array, LeavesOf(unnest.element.id));
                 },
                 [&](const op::UnionAll& all) {
                   for (const auto& sources : all.sources) use_sources(all.columns, sources, false);
                 },
                 [&](const op::Recursion& recursion) {
                   for (const auto& sources : recursion.all.sources)
                     use_sources(recursion.all.columns, sources, true);
                 },
                 [&](const op::CteScan& scan) { use_sources(scan.columns, scan.sources, false); },
                 [&](const auto&) { ForEachExpr(node, [&](const ExprPtr& e) { Use(*e); }); }},
      node.node);
  for (const Operator& input : node.inputs) Visit(input);
}

}  // namespace bqemu
