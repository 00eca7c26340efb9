#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"
#include "bqemu/optimizer/rules.h"

// Removes the columns that nothing above uses, and whatever only computes those.

namespace bqemu {
namespace {

// Keeps the items of `items` at which `keep` is set.
template <typename Item>
void KeepWhere(std::vector<Item>& items, const std::vector<bool>& keep) {
  size_t index = 0;
  std::erase_if(items, [&](const Item&) { return !keep[index++]; });
}

std::vector<bool> Needed(const PlanColumns& columns, const ColumnSet& needed) {
  std::vector<bool> keep;
  keep.reserve(columns.size());
  for (const PlanColumn& column : columns) keep.push_back(needed.contains(column.id));
  return keep;
}

class ColumnPruner {
 public:
  explicit ColumnPruner(std::vector<ColumnSet>& cte_columns) : cte_columns_(cte_columns) {}

  // Adds to `needed` as it goes down.
  void Prune(Operator& node, ColumnSet& needed) {
    CheckStack();
    while (!DropUnneeded(node, needed)) node.Unstack();
    if (const op::UnionAll* all = UnionOf(node)) {
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        ColumnSet sources(all->sources[i].begin(), all->sources[i].end());
        Prune(node.inputs[i], sources);
      }
      return;
    }
    const auto* project = node.As<op::Project>();
    const bool hides_input =
        node.As<op::Aggregate>() != nullptr || (project != nullptr && !project->keeps_input);
    ColumnSet own;
    ColumnSet& below = hides_input ? own : needed;
    ForEachExpr(node, [&](ExprPtr& e) { below.insert(e->columns.begin(), e->columns.end()); });
    if (node.As<op::Sort>() || node.As<op::Window>() || node.As<op::Aggregate>() ||
        node.As<op::Join>()) {
      for (Operator& input : node.inputs) Narrow(input, below);
    }
    for (Operator& input : node.inputs) Prune(input, below);
  }

 private:
  static const op::UnionAll* UnionOf(const Operator& node) {
    return node.As<op::Recursion>() != nullptr ? &node.As<op::Recursion>()->all
                                               : node.As<op::UnionAll>();
  }

  // Keeps columns that only served further down out of an operator that copies its input.
  static void Narrow(Operator& input, const ColumnSet& needed) {
    if (!input.As<op::Filter>() && !input.As<op::Join>() && !input.As<op::Unnest>() &&
        !input.As<op::Window>() &&
        !(input.As<op::Project>() && input.As<op::Project>()->keeps_input)) {
      return;
    }
    PlanColumns columns = OutputColumns(input);
    if (std::erase_if(columns,
                      [&](const PlanColumn& column) { return !needed.contains(column.id); }) > 0) {
      input.Stack(op::Project{PassThrough(columns)});
    }
  }

  // Returns false if nothing is left for the operator to do.
  [[gnu::noinline]] bool DropUnneeded(Operator& node, ColumnSet& needed) {
    const auto unneeded = [&](ColumnId id) { return !needed.contains(id); };
    bool useful = true;
    std::visit(Overloaded{[&](op::Scan& scan) {
                            const std::vector<bool> keep = Needed(scan.columns, needed);
                            KeepWhere(scan.columns, keep);
                            KeepWhere(scan.slots, keep);
                          },
                          [&](op::Project& project) {
                            std::erase_if(project.assignments, [&](const Assignment& each) {
                              return unneeded(each.id);
                            });
                            useful = !project.keeps_input || !project.assignments.empty();
                          },
                          [&](op::Unnest& unnest) {
                            const auto tests_offset = [&](const ExprPtr& e) {
                              return std::ranges::contains(e->columns, unnest.offset);
                            };
                            if (unnest.offset && unneeded(*unnest.offset) &&
                                std::ranges::none_of(unnest.conjuncts, tests_offset)) {
                              unnest.offset.reset();
                            }
                          },
                          [&](op::Aggregate& aggregate) {
                            std::erase_if(aggregate.calls, [&](const AggregateCall& call) {
                              return unneeded(call.result.id);
                            });
                          },
                          [&](op::Window& window) {
                            std::erase_if(window.calls, [&](const WindowCall& each) {
                              return unneeded(each.call.result.id);
                            });
                            useful = !window.calls.empty();
                          },
                          [&](op::Limit& limit) {
                            if (limit.parent) needed.insert(*limit.parent);
                          },
                          [&](op::UnionAll& all) {
                            const std::vector<bool> keep = Needed(all.columns, needed);
                            KeepWhere(all.columns, keep);
                            for (std::vector<ColumnId>& sources : all.sources)
                              KeepWhere(sources, keep);
                          },
                          [&](op::CteScan& scan) {
                            const std::vector<bool> keep = Needed(scan.columns, needed);
                            KeepWhere(scan.columns, keep);
                            KeepWhere(scan.sources, keep);
                            cte_columns_[scan.cte].insert(scan.sources.begin(), scan.sources.end());
                            cte_columns_[scan.cte].insert(kCteIsRead);
                          },
                          [&](op::Parameters& parameters) {
                            KeepWhere(parameters.columns, Needed(parameters.columns, needed));
                            useful = node.inputs.empty() || !parameters.columns.empty();
                            if (useful) needed.insert(parameters.parent);
                          },
                          [](auto&) {}},
               node.node);
    return useful;
  }

  std::vector<ColumnSet>& cte_columns_;
};

}  // namespace

void PruneColumns(Operator& root, ColumnSet needed, std::vector<ColumnSet>& cte_columns) {
  ColumnPruner(cte_columns).Prune(root, needed);
}

}  // namespace bqemu
