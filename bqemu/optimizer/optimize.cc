#include "bqemu/optimizer/optimize.h"

#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/optimizer/rules.h"

namespace bqemu {
namespace {

class Optimizer {
 public:
  Optimizer(Plan& plan, const OptimizerSettings& settings)
      : plan_(plan),
        settings_(settings),
        inlined_(ChooseInlinedCtes(plan)),
        cte_columns_(plan.ctes.size()) {}

  void Run() {
    InlineCtes(plan_.root, plan_, inlined_);
    Improve(plan_.root, IdsOf(plan_.outputs));
    // From the last, so that all readers of a CTE have said what they need.
    for (size_t i = plan_.ctes.size(); i-- > 0;) {
      Operator& root = plan_.ctes[i].root;
      if (!cte_columns_[i].contains(kCteIsRead)) {
        root = {};
        continue;
      }
      InlineCtes(root, plan_, inlined_);
      Improve(root, cte_columns_[i]);
    }
  }

 private:
  void Improve(Operator& root, ColumnSet needed, std::optional<ColumnId> existence_of = {}) {
    if (settings_.enabled) {
      PushFilters(root, settings_.run);
      OrderJoins(root, settings_);
      ChooseJoinKeys(root);
      IsolateLookups(root);
      GroupBeforeJoin(root, plan_);
      if (existence_of) StopAtFirstMatch(root, *existence_of);
    }
    PruneColumns(root, std::move(needed), cte_columns_);
    if (settings_.enabled) ShortenSorts(root, plan_);
    ImproveSubqueries(root);
  }

  void ImproveSubqueries(Operator& node) {
    CheckStack();
    ForEachExpr(node, [&](ExprPtr& e) { e = ImproveSubqueries(e); });
    for (Operator& input : node.inputs) ImproveSubqueries(input);
  }

  ExprPtr ImproveSubqueries(const ExprPtr& original) {
    if (!original->has_subquery) return original;
    ExprPtr e = MapArguments(original,
                             [&](const ExprPtr& argument) { return ImproveSubqueries(argument); });
    if (e->As<expr::Subquery>() == nullptr) return e;

    expr::Subquery subquery = *e->As<expr::Subquery>();
    Operator root = *subquery.plan;
    InlineCtes(root, plan_, inlined_);

    if (!subquery.parameters.empty())
      subquery.parent = Decorrelate(root, subquery.parameters, plan_);
    ColumnSet needed{subquery.result.id};
    if (subquery.parent) needed.insert(*subquery.parent);
    Improve(root, std::move(needed),
            subquery.kind == expr::Subquery::Kind::kExists ? subquery.parent : std::nullopt);
    subquery.plan = std::make_shared<const Operator>(std::move(root));
    return MakeExpr(e->type, std::move(subquery), e->arguments, e->position);
  }

  Plan& plan_;
  const OptimizerSettings& settings_;
  std::vector<bool> inlined_;
  std::vector<ColumnSet> cte_columns_;
};

}  // namespace

void Optimize(Plan& plan, const OptimizerSettings& settings) { Optimizer(plan, settings).Run(); }

}  // namespace bqemu
