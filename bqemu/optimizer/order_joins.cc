#include <algorithm>
#include <cmath>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"
#include "bqemu/optimizer/rules.h"
#include "bqemu/optimizer/selectivity.h"

// Regroups inner joins greedily, always making next the join with the fewest estimated rows, and
// puts the smaller side of each join on the right, where its hash table is built. Small joins stay
// as they were written, and with them the order of their rows.

namespace bqemu {
namespace {

using JoinKind = op::Join::Kind;

constexpr double kSmall = 2'000;
constexpr size_t kMostRegrouped = 64;

struct Estimate {
  double rows = 1;
  bool varies = false;  // From one batch of a subquery, or one turn of a recursion, to the next.
};

struct Relation {
  Operator root;
  Estimate estimate;
  ColumnSet columns;
};

// A side that varies should probe, so that the other is built just once.
bool ShouldSwap(Estimate left, Estimate right) {
  if (left.varies != right.varies) return right.varies;
  return right.rows > std::max(left.rows, kSmall);
}

bool IsInnerJoin(const Operator& node) {
  return node.As<op::Join>() != nullptr && node.As<op::Join>()->kind == JoinKind::kInner;
}

// The conjunct as an equality of something of `a`, on the left, and something of `b`.
std::optional<op::Join::Key> KeyBetween(const Expr& conjunct, const ColumnSet& a,
                                        const ColumnSet& b) {
  std::optional<op::Join::Key> key = AsEquality(conjunct);
  if (!key || key->left->columns.empty() || key->right->columns.empty()) return std::nullopt;
  if (!UsesOnly(*key->left, a)) std::swap(key->left, key->right);
  return UsesOnly(*key->left, a) && UsesOnly(*key->right, b) ? key : std::nullopt;
}

class JoinOrderer {
 public:
  JoinOrderer(const Operator& root, const OptimizerSettings& settings) : settings_(settings) {
    ForEachOperator(root, [&](const Operator& node) {
      const TablePtr table = TableOf(node);
      is_worth_sampling_ |= table != nullptr && table->data.row_count() > kChunkRows;
    });
  }

  Estimate Visit(Operator& node) {
    CheckStack();
    if (IsInnerJoin(node)) return VisitInnerJoins(node);
    Estimate total{0};
    std::vector<Estimate> inputs;
    for (Operator& input : node.inputs) {
      const Estimate estimate = inputs.emplace_back(Visit(input));
      total = {total.rows + estimate.rows, total.varies || estimate.varies};
    }
    if (auto* join = node.As<op::Join>(); join != nullptr && ShouldSwap(inputs[0], inputs[1])) {
      std::swap(node.inputs[0], node.inputs[1]);
      if (join->kind != JoinKind::kFull)
        join->kind = join->kind == JoinKind::kLeft ? JoinKind::kRight : JoinKind::kLeft;
    }
    total.varies |= node.As<op::Parameters>() != nullptr || node.As<op::LastTurn>() != nullptr;
    total.rows = std::max(RowsOf(node, total.rows), 1.0);
    return total;
  }

 private:
  // Null unless `node` scans a stored table.
  TablePtr TableOf(const Operator& node) const {
    const auto* scan = node.As<op::Scan>();
    return scan != nullptr ? settings_.workspace.FindTable(scan->table->name) : nullptr;
  }

  double SelectivityOf(const op::Filter& filter, const Operator& input) const {
    const TablePtr table = is_worth_sampling_ ? TableOf(input) : nullptr;
    return table != nullptr ? SampleSelectivity(filter.conjuncts, *input.As<op::Scan>(),
                                                table->data, settings_.run)
                            : GuessSelectivity(filter.conjuncts);
  }

  double RowsOf(const Operator& node, double input) {
    return std::visit(
        Overloaded{
            [&](const op::Scan& scan) { return VisitScan(scan, TableOf(node)); },
            [](const op::Values& values) { return static_cast<double>(values.rows); },
            [&](const op::Filter& filter) { return input * SelectivityOf(filter, node.inputs[0]); },
            [&](const op::Project& project) {
              for (const Assignment& each : project.assignments) {
                if (const double distinct = DistinctValues(*each.value, 0); distinct > 0)
                  distinct_[each.id] = distinct;
              }
              return input;
            },
            [&](const op::Unnest&) { return input * 10; },
            [&](const op::Aggregate& aggregate) { return aggregate.keys.empty() ? 1 : input / 2; },
            [&](const op::Limit& limit) {
              return std::min(input, static_cast<double>(limit.count));
            },
            [&](const auto&) { return node.inputs.empty() ? kSmall : input; }},
        node.node);
  }

  double VisitScan(const op::Scan& scan, const TablePtr& table) {
    if (table == nullptr) return kSmall;
    const TableData& data = table->data;
    const auto rows = static_cast<double>(data.row_count());
    for (size_t i = 0; i < scan.columns.size(); ++i) {
      // An integer column has no more values than its range, which its first and last chunks show.
      double distinct = rows;
      if (rows > 0) {
        const StoredColumn* first = data.partition(0)->chunks.front()->Find(scan.slots[i]);
        const StoredColumn* last =
            data.partition(data.partition_count() - 1)->chunks.back()->Find(scan.slots[i]);
        if (first != nullptr && last != nullptr && first->bounds && last->bounds) {
          distinct = static_cast<double>(std::max(first->bounds->second, last->bounds->second)) -
                     static_cast<double>(std::min(first->bounds->first, last->bounds->first)) + 1;
        }
      }
      distinct_[scan.columns[i].id] = std::clamp(distinct, 1.0, std::max(rows, 1.0));
    }
    return rows;
  }

  double DistinctValues(const Expr& e, double otherwise) const {
    const auto found =
        e.As<expr::ColumnRef>() != nullptr ? distinct_.find(e.columns[0]) : distinct_.end();
    return found != distinct_.end() ? found->second : otherwise;
  }

  // Empty if no equality connects the two.
  std::optional<double> JoinedRows(const Relation& a, const Relation& b,
                                   const Exprs& conjuncts) const {
    std::optional<double> divisor;
    for (const ExprPtr& conjunct : conjuncts) {
      const std::optional<op::Join::Key> key = KeyBetween(*conjunct, a.columns, b.columns);
      if (!key) continue;
      const double distinct = std::min(DistinctValues(*key->left, a.estimate.rows),
                                       DistinctValues(*key->right, b.estimate.rows));
      // Further keys are seldom independent of the first, and make no more values than rows.
      const double most = std::max(divisor.value_or(1), distinct);
      const double together = most * std::sqrt(std::min(divisor.value_or(1), distinct));
      divisor = std::max(most, std::min({together, a.estimate.rows, b.estimate.rows}));
    }
    if (!divisor) return std::nullopt;
    return std::max(a.estimate.rows * b.estimate.rows / *divisor, 1.0);
  }

  void Flatten(Operator node, std::vector<Relation>& relations, Exprs& conjuncts, bool is_top) {
    CheckStack();
    if (!IsInnerJoin(node) || !is_top) {
      const Estimate estimate = Visit(node);
      ColumnSet columns = IdsOf(OutputColumns(node));
      relations.push_back({std::move(node), estimate, std::move(columns)});
      return;
    }
    // What is joined to a subquery's arguments stays together, to be built once.
    const bool descends = node.inputs[0].As<op::Parameters>() == nullptr;
    Flatten(std::move(node.inputs[0]), relations, conjuncts, true);
    Flatten(std::move(node.inputs[1]), relations, conjuncts, descends);
    const Exprs& own = node.As<op::Join>()->conjuncts;
    conjuncts.append_range(own);
  }

  // Which two relations to join next.
  std::pair<size_t, size_t> ChoosePair(const std::vector<Relation>& relations,
                                       const Exprs& conjuncts) const {
    std::pair<size_t, size_t> best(0, 1);
    if (relations.size() == 2 || relations.size() > kMostRegrouped) return best;
    double fewest = HUGE_VAL;
    for (size_t i = 0; i < relations.size(); ++i) {
      for (size_t j = i + 1; j < relations.size(); ++j) {
        const std::optional<double> rows = JoinedRows(relations[i], relations[j], conjuncts);
        if (rows && std::max(*rows, kSmall) < fewest) {
          fewest = std::max(*rows, kSmall);
          best = {i, j};
          if (fewest == kSmall) return best;
        }
      }
    }
    return best;
  }

  [[gnu::noinline]] Estimate VisitInnerJoins(Operator& node) {
    std::vector<Relation> relations;
    Exprs conjuncts;
    Flatten(std::move(node), relations, conjuncts, true);
    while (relations.size() > 1) {
      const auto [i, j] = ChoosePair(relations, conjuncts);
      Relation& left = relations[i];
      Relation right = std::move(relations[j]);
      relations.erase(relations.begin() + static_cast<ptrdiff_t>(j));
      const double rows =
          JoinedRows(left, right, conjuncts).value_or(left.estimate.rows * right.estimate.rows);
      if (ShouldSwap(left.estimate, right.estimate)) std::swap(left, right);
      left.columns.merge(right.columns);
      op::Join join;
      std::erase_if(conjuncts, [&](const ExprPtr& e) {
        // One that could fail waits until all joins have had their say, unless it is a key.
        const bool waits =
            (e->is_volatile || FailsByRow(*e)) && !(AsEquality(*e) && e->columns.size() > 1);
        const bool applies = relations.size() == 1 || (!waits && UsesOnly(*e, left.columns));
        if (applies) join.conjuncts.push_back(e);
        return applies;
      });
      left.root = MakeJoin(std::move(join), std::move(left.root), std::move(right.root));
      left.estimate = {std::min(rows, 1e30), left.estimate.varies || right.estimate.varies};
    }
    node = std::move(relations[0].root);
    return relations[0].estimate;
  }

  const OptimizerSettings& settings_;
  bool is_worth_sampling_ = false;
  absl::flat_hash_map<ColumnId, double> distinct_;
};

bool HasJoin(const Operator& node) {
  CheckStack();
  return node.As<op::Join>() != nullptr || std::ranges::any_of(node.inputs, HasJoin);
}

}  // namespace

void OrderJoins(Operator& root, const OptimizerSettings& settings) {
  if (HasJoin(root)) JoinOrderer(root, settings).Visit(root);
}

// An equality between the two sides becomes a key of the hash table.
void ChooseJoinKeys(Operator& root) {
  CheckStack();
  for (Operator& input : root.inputs) ChooseJoinKeys(input);
  auto* join = root.As<op::Join>();
  if (join == nullptr || join->conjuncts.empty()) return;
  const ColumnSet left = IdsOf(OutputColumns(root.inputs[0]));
  const ColumnSet right = IdsOf(OutputColumns(root.inputs[1]));
  std::erase_if(join->conjuncts, [&](const ExprPtr& conjunct) {
    std::optional<op::Join::Key> key = KeyBetween(*conjunct, left, right);
    if (!key) return false;
    join->keys.push_back(*std::move(key));
    return true;
  });
}

}  // namespace bqemu
