#include <algorithm>
#include <array>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"
#include "bqemu/eval/filtering.h"
#include "bqemu/optimizer/rules.h"

// Moves each condition as far down as it may go. A volatile one stays, and so does one that could
// fail on rows that it would not have met. A copy of one that stays still travels on as a hint,
// which no operator evaluates but by which a scan can skip partitions.

namespace bqemu {
namespace {

// How many of its operations depend on the row.
size_t StepsForEachRow(const Expr& e) {
  CheckStack();
  size_t steps = 0;
  for (const ExprPtr& argument : e.arguments) {
    if (!argument->is_invariant()) steps += StepsForEachRow(*argument);
  }
  return e.arguments.empty() ? 0 : steps + 1;
}

using JoinKind = op::Join::Kind;

struct Conditions {
  Exprs filters;
  Exprs hints;
};

// The condition in terms of an operator's input, or null if it cannot be put so.
using Translate = absl::FunctionRef<ExprPtr(const ExprPtr&)>;

// Takes out of `above` what can move to an input. With `same_rows`, a condition would see no value
// there that it does not see now, provided that those before it move too.
Conditions Descend(Conditions& above, bool same_rows, Translate translate) {
  Conditions below;
  for (const ExprPtr& hint : above.hints) {
    if (ExprPtr translated = translate(hint)) below.hints.push_back(std::move(translated));
  }
  Exprs staying;
  for (const ExprPtr& filter : above.filters) {
    ExprPtr translated = filter->is_volatile ? nullptr : translate(filter);
    const bool moves =
        translated != nullptr && ((same_rows && staying.empty()) || !FailsByRow(*filter));
    if (translated != nullptr)
      (moves ? below.filters : below.hints).push_back(std::move(translated));
    if (!moves) staying.push_back(filter);
  }
  above.filters = std::move(staying);
  return below;
}

Conditions DescendIfAmong(Conditions& above, const ColumnSet& columns, bool same_rows = false) {
  return Descend(above, same_rows,
                 [&](const ExprPtr& e) { return UsesOnly(*e, columns) ? e : nullptr; });
}

Conditions DescendInto(Conditions& above, const Operator& input) {
  if (above.filters.empty() && above.hints.empty()) return {};
  return DescendIfAmong(above, IdsOf(OutputColumns(input)));
}

// Columns that are not `defined` pass as they are if `others_pass`.
Conditions DescendThrough(Conditions& above, const std::vector<Assignment>& defined,
                          bool others_pass) {
  if (above.filters.empty() && above.hints.empty()) return {};
  Substitutions values;
  for (const Assignment& assignment : defined) values[assignment.id] = assignment.value;
  return Descend(above, true, [&](const ExprPtr& e) -> ExprPtr {
    constexpr size_t kMostRecomputed = 12;
    for (const ColumnId id : e->columns) {
      const auto value = values.find(id);
      if (value == values.end() ? !others_pass
                                : value->second->is_volatile || value->second->has_subquery)
        return nullptr;
    }
    ExprPtr translated = Substitute(e, values);
    return translated->size <= e->size || StepsForEachRow(*translated) <= kMostRecomputed
               ? translated
               : nullptr;
  });
}

// Whether `condition` cannot hold for the NULLs that an outer join puts in `columns`.
bool RejectsNulls(const Expr& condition, const ColumnSet& columns) {
  const auto is_padded = [&](const ExprPtr& e) {
    return e->As<expr::ColumnRef>() != nullptr && UsesAny(*e, columns);
  };
  if (condition.IsCallOf("NOT") && condition.arguments[0]->IsCallOf("IS NULL")) {
    return is_padded(condition.arguments[0]->arguments[0]);
  }
  if (condition.As<expr::In>() != nullptr) return is_padded(condition.arguments[0]);
  return condition.IsComparison() && std::ranges::any_of(condition.arguments, is_padded);
}

void Append(Conditions& to, const Conditions& more) {
  to.filters.append_range(more.filters);
  to.hints.append_range(more.hints);
}

class FilterPusher {
 public:
  explicit FilterPusher(const RunContext& run) : run_(run) {}

  void Push(Operator& node, Conditions above) {
    CheckStack();
    while (auto* filter = node.As<op::Filter>()) {
      Conditions own{Simplified(filter->conjuncts)};
      Append(own, above);
      above = std::move(own);
      node.Unstack();
    }
    std::vector<Conditions> below = Distribute(node, above);
    below.resize(node.inputs.size());
    for (size_t i = 0; i < below.size(); ++i) Push(node.inputs[i], std::move(below[i]));
    if (above.filters.empty()) return;
    if (std::ranges::none_of(above.filters, &Expr::is_volatile)) {
      std::ranges::stable_partition(
          above.filters, [](const ExprPtr& e) { return !e->can_fail && IsLightCondition(*e); });
    }
    node.Stack(op::Filter{std::move(above.filters)});
  }

 private:
  using ForInputs = std::vector<Conditions>;

  Exprs Simplified(const Exprs& conditions) const {
    Exprs conjuncts;
    for (const ExprPtr& condition : conditions) SimplifyCondition(condition, run_, conjuncts);
    AddImpliedConjuncts(conjuncts);
    return conjuncts;
  }

  // Leaves in `above` the filters that stay above `node`.
  [[gnu::noinline]] ForInputs Distribute(Operator& node, Conditions& above) const {
    return std::visit(
        Overloaded{[&](op::Scan& scan) -> ForInputs {
                     for (const Exprs* known : {&above.filters, &above.hints}) {
                       for (const ExprPtr& e : *known) SplitConjuncts(e, scan.conditions);
                     }
                     return {};
                   },
                   [&](op::Project& project) -> ForInputs {
                     return {DescendThrough(above, project.assignments, true)};
                   },
                   [&](op::Aggregate& aggregate) -> ForInputs {
                     // Without keys there is a row even if no input is.
                     if (aggregate.keys.empty() || aggregate.per_parent) return {};
                     // A condition must take a group's rows all or none.
                     std::vector<Assignment> keys = aggregate.keys;
                     std::erase_if(keys, [](const Assignment& key) {
                       return !EqualMeansIdentical(key.value->type);
                     });
                     return {DescendThrough(above, keys, false)};
                   },
                   [&](op::Window& window) -> ForInputs {
                     ColumnSet keys;
                     for (const ExprPtr& key : window.partition_by) {
                       const auto* column = key->As<expr::ColumnRef>();
                       if (column != nullptr && EqualMeansIdentical(key->type))
                         keys.insert(column->id);
                     }
                     return {DescendIfAmong(above, keys, true)};
                   },
                   [&](op::Sort&) -> ForInputs {
                     return {Descend(above, true, [](const ExprPtr& e) { return e; })};
                   },
                   [&](op::Unnest& unnest) -> ForInputs {
                     unnest.conjuncts = Simplified(unnest.conjuncts);
                     return {DescendInto(above, node.inputs[0])};
                   },
                   [&](op::Parameters&) {
                     return node.inputs.empty() ? ForInputs()
                                                : ForInputs{DescendInto(above, node.inputs[0])};
                   },
                   [&](op::UnionAll& all) { return DistributeOverUnion(all, above); },
                   [&](op::Join& join) { return DistributeOverJoin(node, join, above); },
                   [](auto&) -> ForInputs { return {}; }},
        node.node);
  }

  static ForInputs DistributeOverUnion(const op::UnionAll& all, Conditions& above) {
    if (above.filters.empty() && above.hints.empty()) return {};
    ForInputs below;
    Conditions staying;
    for (const std::vector<ColumnId>& sources : all.sources) {
      Substitutions renamed;
      for (size_t i = 0; i < sources.size(); ++i)
        renamed[all.columns[i].id] = MakeRef({sources[i], all.columns[i].type});
      staying = above;
      // A copy of a subquery in every branch would run in every branch.
      below.push_back(Descend(staying, true, [&](const ExprPtr& e) {
        return e->has_subquery ? nullptr : Substitute(e, renamed);
      }));
    }
    above = std::move(staying);
    return below;
  }

  ForInputs DistributeOverJoin(const Operator& node, op::Join& join, Conditions& above) const {
    const std::array sides = {IdsOf(OutputColumns(node.inputs[0])),
                              IdsOf(OutputColumns(node.inputs[1]))};
    const auto padding_survives = [&](size_t side) {
      return std::ranges::none_of(above.filters,
                                  [&](const ExprPtr& e) { return RejectsNulls(*e, sides[side]); });
    };
    const bool is_full = join.kind == JoinKind::kFull;
    const std::array keeps = {(is_full || join.kind == JoinKind::kLeft) && padding_survives(1),
                              (is_full || join.kind == JoinKind::kRight) && padding_survives(0)};
    join.kind = keeps[0]   ? (keeps[1] ? JoinKind::kFull : JoinKind::kLeft)
                : keeps[1] ? JoinKind::kRight
                           : JoinKind::kInner;

    Conditions own{Simplified(join.conjuncts)};
    if (join.kind == JoinKind::kInner) Append(own, std::exchange(above, {}));
    // A condition on no column holds for both sides, though only one need test it.
    for (const ExprPtr& e : own.filters) {
      if (e->is_invariant()) own.hints.push_back(e);
    }
    ForInputs below(2);
    for (size_t side = 0; side < 2; ++side) {
      if (!keeps[side]) below[side] = DescendIfAmong(own, sides[side]);
      if (!keeps[1 - side]) Append(below[side], DescendIfAmong(above, sides[side]));
    }
    for (size_t side = 0; side < 2; ++side) {
      for (const ExprPtr& e : own.filters) {
        if (ExprPtr implied = keeps[side] ? nullptr : ImpliedOf(*e, sides[side]))
          below[side].filters.push_back(std::move(implied));
      }
    }
    join.conjuncts = std::move(own.filters);
    return below;
  }

  const RunContext& run_;
};

}  // namespace

void PushFilters(Operator& root, const RunContext& run) { FilterPusher(run).Push(root, {}); }

}  // namespace bqemu
