#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/eval/filtering.h"
#include "bqemu/optimizer/rules.h"

namespace bqemu {

void IsolateLookups(Operator& root) {
  CheckStack();
  for (Operator& input : root.inputs) IsolateLookups(input);
  auto* filter = root.As<op::Filter>();
  auto* join = root.As<op::Join>();
  if (filter == nullptr && (join == nullptr || join->kind != op::Join::Kind::kInner)) return;
  Exprs& conjuncts = filter != nullptr ? filter->conjuncts : join->conjuncts;
  const auto first =
      std::ranges::find_if(conjuncts, [](const ExprPtr& e) { return LooksUpTables(*e); });
  if (first == conjuncts.end() || (filter != nullptr && first == conjuncts.begin())) return;
  op::Filter lookups{{first, conjuncts.end()}};
  conjuncts.erase(first, conjuncts.end());
  root.Stack(std::move(lookups));
}

}  // namespace bqemu
