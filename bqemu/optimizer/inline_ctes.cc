#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/optimizer/rules.h"

// A CTE means one evaluation for each reference. A copy in each place lets filters and unused
// columns reach its scans; sharing saves work, and keeps a chain of CTEs from growing
// exponentially.

namespace bqemu {
namespace {

// Counted in operators, with inlined CTEs.
constexpr size_t kMostCopied = 500;
constexpr size_t kMostCopiedToPrune = 5'000;
constexpr size_t kMostCopiedOfVolatile = 200'000;
constexpr size_t kLongestChain = 1'000;

struct Shape {
  size_t size = 0;
  size_t chain = 0;  // Of CTEs inlined in one another.
  bool costly = false;
  bool partitioned = false;
};

}  // namespace

std::vector<bool> ChooseInlinedCtes(const Plan& plan) {
  std::vector<bool> inlined;
  std::vector<Shape> shapes;
  for (const Cte& cte : plan.ctes) {
    Shape shape;
    size_t own_size = 0;
    ForEachOperator(cte.root, [&](const Operator& node) {
      ++own_size;
      shape.costly |= node.As<op::Join>() || node.As<op::Aggregate>() || node.As<op::Window>() ||
                      node.As<op::Recursion>();
      if (const auto* scan = node.As<op::Scan>())
        shape.partitioned |= scan->table->partitioning.has_value();
      if (const auto* read = node.As<op::CteScan>(); read != nullptr && inlined[read->cte]) {
        const Shape& inner = shapes[read->cte];
        shape = {shape.size + inner.size, std::max(shape.chain, inner.chain),
                 shape.costly || inner.costly, shape.partitioned || inner.partitioned};
      }
    });
    shape.size += own_size;
    shape.chain += std::min<size_t>(own_size, 10);
    const size_t copied = shape.size * cte.references;
    if (cte.is_volatile && (copied > kMostCopiedOfVolatile || shape.chain > 4 * kLongestChain)) {
      FailAs(Reason::kResourcesExceeded,
             "Resources exceeded during query execution: Not enough resources "
             "for query planning - too many subqueries or query is too complex.");
    }
    const bool worthwhile =
        cte.references == 1 ||
        (shape.partitioned ? copied <= kMostCopiedToPrune : !shape.costly && copied <= kMostCopied);
    inlined.push_back(cte.is_volatile || (worthwhile && shape.chain <= kLongestChain));
    shapes.push_back(shape);
  }
  return inlined;
}

void InlineCtes(Operator& root, const Plan& plan, const std::vector<bool>& inlined) {
  if (plan.ctes.empty()) return;
  CheckStack();
  if (const auto* read = root.As<op::CteScan>(); read != nullptr && inlined[read->cte]) {
    // Copies have the same ids inside, which this hides from one another.
    op::Project renaming;
    for (size_t i = 0; i < read->columns.size(); ++i) {
      renaming.assignments.push_back(
          {read->columns[i].id, MakeRef({read->sources[i], read->columns[i].type})});
    }
    root = Operator(plan.ctes[read->cte].root);
    root.Stack(std::move(renaming));
  }
  for (Operator& input : root.inputs) InlineCtes(input, plan, inlined);
}

}  // namespace bqemu
