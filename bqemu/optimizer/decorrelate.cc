#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"
#include "bqemu/optimizer/rules.h"

// The lowest operator that uses a parameter gets the rows of arguments joined to its input. From
// there up, every operator yields the parameters and a parent column, which becomes the leading
// key of whatever groups, sorts or counts rows. Pushing filters down then turns that cross join
// into a hash join.

namespace bqemu {
namespace {

using Parent = std::optional<ColumnId>;
using JoinKind = op::Join::Kind;

ExprPtr RefTo(ColumnId parent) { return MakeRef({parent}); }

class Decorrelator {
 public:
  Decorrelator(const PlanColumns& parameters, Plan& plan)
      : parameters_(parameters), ids_(IdsOf(parameters)), plan_(plan) {}

  Parent Visit(Operator& node) {
    CheckStack();
    std::vector<Parent> parents;
    parents.reserve(node.inputs.size());
    for (Operator& input : node.inputs) parents.push_back(Visit(input));
    bool correlated = std::ranges::any_of(parents, &Parent::has_value);
    ForEachExpr(node, [&](ExprPtr& e) { correlated = correlated || UsesAny(*e, ids_); });
    if (!correlated) return std::nullopt;
    if (node.As<op::Join>() != nullptr) return VisitJoin(node, parents[0], parents[1]);
    if (node.As<op::UnionAll>() != nullptr) return VisitUnion(node, parents);
    if (node.inputs.size() != 1) InternalError("an operator that cannot be correlated is");
    const ColumnId parent = parents[0] ? *parents[0] : JoinArguments(node.inputs[0]);
    AddParent(node, parent);
    return parent;
  }

 private:
  ColumnId JoinArguments(Operator& node) {
    const ColumnId parent = plan_.NewColumn({}).id;
    Operator arguments{op::Parameters{parent, parameters_}};
    const auto* values = node.As<op::Values>();
    const bool is_unit = values != nullptr && values->rows == 1 && values->columns.empty();
    node = is_unit ? std::move(arguments) : MakeJoin({}, std::move(arguments), std::move(node));
    return parent;
  }

  void AddParent(Operator& node, ColumnId parent) {
    bool loses_parameters = false;
    std::visit(
        Overloaded{[&](op::Project& project) {
                     loses_parameters = !project.keeps_input;
                     if (loses_parameters) project.assignments.push_back({parent, RefTo(parent)});
                   },
                   [&](op::Aggregate& aggregate) {
                     loses_parameters = true;
                     aggregate.per_parent = aggregate.keys.empty();
                     aggregate.keys.insert(aggregate.keys.begin(), {parent, RefTo(parent)});
                   },
                   [&](op::Window& window) {
                     window.partition_by.insert(window.partition_by.begin(), RefTo(parent));
                   },
                   [&](op::Sort& sort) { sort.keys.insert(sort.keys.begin(), {RefTo(parent)}); },
                   [&](op::Limit& limit) { limit.parent = parent; }, [](auto&) {}},
        node.node);
    if (loses_parameters) node.Stack(op::Parameters{parent, parameters_});
  }

  // Projects away the parameters, and adds `extra`.
  void DropParameters(Operator& node, std::vector<Assignment> extra = {}) const {
    for (const PlanColumn& column : OutputColumns(node)) {
      if (!ids_.contains(column.id)) extra.push_back({column.id, MakeRef(column)});
    }
    node.Stack(op::Project{std::move(extra)});
  }

  ColumnId VisitJoin(Operator& node, Parent left, Parent right) {
    op::Join& join = *node.As<op::Join>();
    // What depends on the arguments should probe, so that the other side is built just once.
    if (join.kind == JoinKind::kRight || (join.kind == JoinKind::kInner && !left && right)) {
      std::swap(node.inputs[0], node.inputs[1]);
      std::swap(left, right);
      if (join.kind == JoinKind::kRight) join.kind = JoinKind::kLeft;
    }
    if (!left) left = JoinArguments(node.inputs[0]);
    const bool is_full = join.kind == JoinKind::kFull;
    if (!right && !is_full) return *left;
    if (!right) right = JoinArguments(node.inputs[1]);
    DropParameters(node.inputs[1]);
    join.conjuncts.insert(join.conjuncts.begin(), MakeCall("=", {RefTo(*left), RefTo(*right)}));
    if (!is_full) return *left;
    const ColumnId parent = plan_.NewColumn({}).id;
    DropParameters(node, {{parent, MakeExpr({}, expr::Coalesce(), {RefTo(*left), RefTo(*right)})}});
    node.Stack(op::Parameters{parent, parameters_});
    return parent;
  }

  ColumnId VisitUnion(Operator& node, const std::vector<Parent>& parents) {
    op::UnionAll& all = *node.As<op::UnionAll>();
    for (size_t i = 0; i < parents.size(); ++i) {
      all.sources[i].push_back(parents[i] ? *parents[i] : JoinArguments(node.inputs[i]));
    }
    const ColumnId parent = all.columns.emplace_back(plan_.NewColumn({})).id;
    node.Stack(op::Parameters{parent, parameters_});
    return parent;
  }

  const PlanColumns& parameters_;
  ColumnSet ids_;
  Plan& plan_;
};

}  // namespace

std::optional<ColumnId> Decorrelate(Operator& root, const PlanColumns& parameters, Plan& plan) {
  return Decorrelator(parameters, plan).Visit(root);
}

// Projections and lookups do not change which parents have rows, so below them a join need only
// find one match for each.
void StopAtFirstMatch(Operator& root, ColumnId parent) {
  Operator* top = &root;
  while (top->As<op::Project>() == nullptr) {
    if (top->inputs.size() != 1) return;
    top = &top->inputs[0];
  }
  Operator* below = &top->inputs[0];
  while (below->As<op::Project>() != nullptr ||
         (below->As<op::Parameters>() != nullptr && !below->inputs.empty())) {
    below = &below->inputs[0];
  }
  auto* join = below->As<op::Join>();
  if (join == nullptr || join->kind != JoinKind::kInner ||
      !IdsOf(OutputColumns(below->inputs[0])).contains(parent))
    return;
  join->kind = JoinKind::kSemi;
  Operator semi = std::move(*below);
  top->inputs[0] = std::move(semi);
}

}  // namespace bqemu
