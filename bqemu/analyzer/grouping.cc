#include "bqemu/analyzer/grouping.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/plan/walk.h"

namespace bqemu::analysis {
namespace {

using Kind = ast::Grouping::Kind;
using KeySet = std::vector<size_t>;
using KeySets = std::vector<KeySet>;
using ResolveKey = absl::FunctionRef<ExprPtr(const ast::SelectItem&)>;

constexpr size_t kMostSets = 4096;

KeySets CrossProduct(const KeySets& a, const KeySets& b, Position position) {
  if (a.size() * b.size() > kMostSets)
    FailAt(position, "At most %d grouping sets are allowed", kMostSets);
  KeySets product;
  for (const KeySet& x : a) {
    for (const KeySet& y : b) std::ranges::copy(y, std::back_inserter(product.emplace_back(x)));
  }
  return product;
}

KeySets Expand(const ast::Grouping& item, GroupKeys& keys, ResolveKey resolve) {
  const Position position = item.item.position;
  if (item.kind == Kind::kExpr) return {{keys.Add(resolve(item.item), "Grouping by", position)}};
  KeySets sets(item.kind == Kind::kSets ? 0 : 1);
  for (const ast::Grouping& member : item.members) {
    if (member.kind > Kind::kList && (item.kind != Kind::kSets || member.kind == Kind::kSets)) {
      FailAt(member.item.position, "ROLLUP, CUBE and GROUPING SETS cannot be nested in this way");
    }
    KeySets own = Expand(member, keys, resolve);
    if (item.kind == Kind::kSets) {
      sets.append_range(own);
    } else if (item.kind == Kind::kRollup) {
      sets.insert(sets.begin(), CrossProduct({sets[0]}, own, position)[0]);
    } else {
      if (item.kind == Kind::kCube) own.emplace_back();
      sets = CrossProduct(sets, own, position);
    }
  }
  if (sets.size() > kMostSets) FailAt(position, "At most %d grouping sets are allowed", kMostSets);
  return sets;
}

// Whether the set whose number is `set` has key `key`.
ExprPtr SetHasKey(const KeySets& sets, const ExprPtr& set, size_t key) {
  Exprs arguments{set};
  for (size_t i = 0; i < sets.size(); ++i) {
    if (std::ranges::contains(sets[i], key))
      arguments.push_back(MakeConstant(Value(static_cast<int64_t>(i))));
  }
  return MakeExpr(TypeKind::kBool, expr::In(), std::move(arguments));
}

bool AddsUp(const AggregateCall& call) {
  constexpr std::array kNames = {"COUNT", "COUNTIF", "MAX", "MIN", "SUM"};
  return std::ranges::contains(kNames, call.function->name) && call.inputs.size() <= 1 &&
         call.modifiers == AggregateModifiers() && !call.safe;
}

// Groups by all the keys, so that only groups need be repeated for each set, and makes `calls` the
// totals of those. Returns the assignments that turn a total of no counts into 0.
std::vector<Assignment> GroupFinely(Analyzer& analyzer, Operator& plan, Exprs& keys,
                                    std::vector<AggregateCall>& calls) {
  op::Aggregate finest;
  for (ExprPtr& key : keys) {
    const PlanColumn column = analyzer.NewColumn(key->type);
    finest.keys.push_back({column.id, std::exchange(key, MakeRef(column))});
  }
  std::vector<Assignment> counts;
  for (AggregateCall& call : calls) {
    const PlanColumn partial = finest.calls.emplace_back(call).result =
        analyzer.NewColumn(call.result.type);
    call.inputs = {MakeRef(partial)};
    call.filter = nullptr;
    if (!call.function->name.starts_with("COUNT")) continue;
    call.function = &BuiltinFunction("SUM");
    call.overload = call.function->overloads.data();
    const ColumnId count = std::exchange(call.result, analyzer.NewColumn({})).id;
    counts.push_back(
        {count, MakeExpr({}, expr::Coalesce(), {MakeRef(call.result), MakeConstant(Value(0))})});
  }
  plan.Stack(std::move(finest));
  return counts;
}

// Repeats each row once for each set, with the set's number. A set without keys has a group even
// if there is no row, so it also gets a row of its own that the aggregates skip.
ExprPtr RepeatForEachSet(Analyzer& analyzer, Operator& plan, const KeySets& sets,
                         std::vector<AggregateCall>& calls) {
  const auto number_sets = [&](Operator& input, bool only_empty) {
    std::vector<Value> numbers;
    for (size_t i = 0; i < sets.size(); ++i) {
      if (!only_empty || sets[i].empty()) numbers.emplace_back(static_cast<int64_t>(i));
    }
    const PlanColumn number = analyzer.NewColumn({});
    input.Stack(op::Unnest{MakeConstant(Value::Array({}, std::move(numbers))), number});
    return number;
  };
  PlanColumns columns = OutputColumns(plan);
  const PlanColumn number = number_sets(plan, false);
  if (std::ranges::none_of(sets, &KeySet::empty)) return MakeRef(number);

  Operator extra;
  op::Project padding{{{number.id, MakeRef(number_sets(extra, true))}}};
  const ExprPtr is_real = Extend(analyzer, plan, MakeConstant(Value(true)));
  columns.push_back({IdOf(is_real), is_real->type});
  for (const PlanColumn& column : columns)
    padding.assignments.push_back({column.id, MakeConstant(Value::Null(column.type))});
  extra.Stack(std::move(padding));
  columns.push_back(number);
  std::vector<ColumnId> ids;
  for (const PlanColumn& column : columns) ids.push_back(column.id);
  plan.Stack(op::UnionAll{std::move(columns), {ids, ids}});
  plan.inputs.push_back(std::move(extra));
  for (AggregateCall& call : calls)
    call.filter = call.filter != nullptr ? MakeAnd({is_real, call.filter}) : is_real;
  return MakeRef(number);
}

// Returns the key's value in the groups. Under a collation, that is any of its spellings.
ExprPtr AddKey(Analyzer& analyzer, op::Aggregate& aggregate, const ExprPtr& key) {
  const ExprPtr compared = CollationKey(key);
  const PlanColumn column = analyzer.NewColumn(compared->type);
  aggregate.keys.push_back({column.id, compared});
  if (compared == key) return MakeRef(column);
  const Function& any_value = BuiltinFunction("ANY_VALUE");
  aggregate.calls.push_back(
      {analyzer.NewColumn(key->type), &any_value, any_value.overloads.data(), {key}});
  return MakeRef(aggregate.calls.back().result);
}

}  // namespace

size_t GroupKeys::Add(const ExprPtr& key, std::string_view what, Position position) {
  if (!key->type.SupportsGrouping())
    FailAt(position, "%s expressions of type %s is not allowed", what, key->type.ToString());
  const auto [entry, added] = indices_.emplace(key, keys.size());
  if (added) keys.push_back(key);
  return entry->second;
}

GroupKeys ResolveGroupBy(std::span<const ast::Grouping> items, ResolveKey resolve) {
  GroupKeys keys;
  KeySets sets(1);
  for (const ast::Grouping& item : items)
    sets = CrossProduct(sets, Expand(item, keys, resolve), item.item.position);
  if (sets.size() > 1) keys.sets = std::move(sets);
  return keys;
}

void Restater::Add(const ExprPtr& before, ExprPtr after) {
  if (before->As<expr::ColumnRef>() != nullptr) lost_.erase(IdOf(before));
  replacements_.emplace(before, std::move(after));
}

// An alias is the very expression that it names. What merely looks like a key is computed afresh
// if it can be. That shows in grouping sets.
ExprPtr Restater::Apply(const ExprPtr& e, std::string_view clause) const {
  const auto found = replacements_.find(e);
  if (found != replacements_.end() && found->first == e) return found->second;
  if (e->is_invariant()) return e;
  const bool is_path = e->As<expr::ColumnRef>() != nullptr || e->As<expr::GetField>() != nullptr;
  if (found != replacements_.end() && (is_path || UsesAny(*e, lost_))) {
    return found->second;
  }
  if (e->As<expr::ColumnRef>() == nullptr) return ApplyToArguments(e, clause);
  if (!lost_.contains(IdOf(e))) return e;
  std::string name;
  for (const RangeVariable& range : names_.ranges) {
    if (range.value != nullptr && SameExpr(*range.value, *e)) name = range.name;
  }
  for (const NamedColumn& column : names_.columns) {
    if (SameExpr(*column.value, *e) || (name.empty() && UsesAny(*column.value, {IdOf(e)})))
      name = "column " + column.name;
  }
  FailAt(e->position, "%s expression references %s which is %s", clause,
         name.empty() ? "a column" : name, complaint_);
}

// The uses of an alias of something volatile must stay one expression, to get one value.
ExprPtr Restater::ApplyToArguments(const ExprPtr& e, std::string_view clause) const {
  if (const auto known = restated_volatiles_.find(e); known != restated_volatiles_.end())
    return known->second;
  ExprPtr restated = MapArguments(e, [&](const ExprPtr& each) { return Apply(each, clause); });
  if (e->is_volatile) restated_volatiles_.emplace(e, restated);
  return restated;
}

Restater Group(Analyzer& analyzer, Operator& plan, const Names& names, const GroupKeys& keys,
               Aggregation aggregation, std::string_view complaint) {
  Restater restater(names, IdsOf(OutputColumns(plan)), complaint);
  op::Aggregate aggregate{.calls = std::move(aggregation.calls)};
  Exprs values = keys.keys;
  ExprPtr set;
  std::vector<Assignment> counts;
  if (keys.sets) {
    for (ExprPtr& value : values) value = Extend(analyzer, plan, value);
    const auto has_all_keys = [&](const KeySet& each) {
      return std::set(each.begin(), each.end()).size() == values.size();
    };
    if (!values.empty() && std::ranges::any_of(*keys.sets, has_all_keys) &&
        std::ranges::all_of(aggregate.calls, AddsUp))
      counts = GroupFinely(analyzer, plan, values, aggregate.calls);
    const ExprPtr number = RepeatForEachSet(analyzer, plan, *keys.sets, aggregate.calls);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = MakeIf(SetHasKey(*keys.sets, number, i), values[i]);
    set = AddKey(analyzer, aggregate, number);
  }
  for (size_t i = 0; i < values.size(); ++i)
    restater.Add(keys.keys[i], AddKey(analyzer, aggregate, values[i]));
  plan.Stack(std::move(aggregate));
  if (!counts.empty()) plan.Stack(op::Project{std::move(counts), true});

  for (Assignment& grouping : aggregation.groupings) {
    const size_t key =
        std::ranges::find_if(keys.keys,
                             [&](const ExprPtr& e) { return SameExpr(*e, *grouping.value); }) -
        keys.keys.begin();
    if (key == keys.keys.size())
      FailAt(grouping.value->position,
             "GROUPING must have an argument that exists within the group-by expression list");
    const ExprPtr zero = MakeConstant(Value(0));
    grouping.value =
        keys.sets ? MakeIf(SetHasKey(*keys.sets, set, key), zero, MakeConstant(Value(1))) : zero;
  }
  if (!aggregation.groupings.empty())
    plan.Stack(op::Project{std::move(aggregation.groupings), true});
  return restater;
}

Restater Deduplicate(Analyzer& analyzer, Operator& plan, const Names& names, NamedColumns& columns,
                     std::string_view what, Position position) {
  GroupKeys keys;
  std::vector<size_t> indices;
  for (const NamedColumn& column : columns) {
    if (!column.value->type.SupportsGrouping()) {
      FailAt(position, "Column %s of type %s cannot be used in %s", column.name,
             column.value->type.ToString(), what);
    }
    indices.push_back(keys.Add(column.value, what, position));
  }
  Restater restater = Group(analyzer, plan, names, keys, {}, "not visible after SELECT DISTINCT");
  for (size_t i = 0; i < columns.size(); ++i)
    columns[i].value = restater.Apply(keys.keys[indices[i]], what);
  return restater;
}

}  // namespace bqemu::analysis
