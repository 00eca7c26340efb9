#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/grouping.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/text.h"

// All set operations are a UNION ALL. The others then group its rows, and INTERSECT and EXCEPT
// keep the groups by which inputs they came from.

namespace bqemu::analysis {
namespace {

using Kind = ast::SetOperator::Kind;
using Matching = ast::SetOperator::Matching;

std::string_view NameOf(Kind kind) {
  constexpr std::array kNames = {"UNION ALL", "UNION DISTINCT", "INTERSECT DISTINCT",
                                 "EXCEPT DISTINCT"};
  return kNames[static_cast<size_t>(kind)];
}

// The columns of one input, by their names in capitals.
using ColumnIndex = absl::flat_hash_map<std::string, NamedColumns>;

const NamedColumn* Find(const ColumnIndex& index, const ast::Identifier& name) {
  const auto found = index.find(AsciiUpper(name.name));
  return found == index.end() ? nullptr : FindColumn(found->second, name);
}

std::vector<std::string> ChooseNames(const ast::SetOperator& op,
                                     const std::vector<NamedColumns>& inputs,
                                     std::span<const ColumnIndex> indexes, Position position) {
  absl::flat_hash_map<std::string, size_t> counts;
  const auto count_having = [&](const std::string& name) {
    const auto [entry, is_uncounted] = counts.try_emplace(AsciiUpper(name));
    for (size_t i = 0; is_uncounted && i < indexes.size(); ++i)
      entry->second += Find(indexes[i], {name, position}) != nullptr ? 1 : 0;
    return entry->second;
  };
  std::vector<std::string> names;
  absl::flat_hash_set<std::string> chosen;
  const auto is_new = [&](const std::string& name) { return !chosen.contains(AsciiUpper(name)); };
  const auto choose = [&](const std::string& name) {
    if (chosen.insert(AsciiUpper(name)).second) names.push_back(name);
  };
  for (const ast::Identifier& listed : op.columns) {
    const bool is_present = op.matching == Matching::kFull ? count_having(listed.name) > 0
                            : op.matching == Matching::kLeft
                                ? Find(indexes[0], listed) != nullptr
                                : count_having(listed.name) == inputs.size();
    if (!is_present)
      FailAt(listed.position,
             "The column %s of the BY NAME or CORRESPONDING list is missing from an input",
             listed.name);
    if (!is_new(listed.name))
      FailAt(listed.position, "Duplicate column %s in the BY NAME or CORRESPONDING list",
             listed.name);
    choose(listed.name);
  }
  for (const NamedColumns& input : inputs) {
    for (const NamedColumn& column : input) {
      if (!op.columns.empty() && op.matching != Matching::kStrict) continue;
      if (column.name.empty())
        FailAt(position,
               "Anonymous columns are not allowed in set operations when BY NAME or CORRESPONDING "
               "is used");
      const bool in_all = count_having(column.name) == inputs.size();
      if (op.matching == Matching::kStrict &&
          (!in_all || (!op.columns.empty() && is_new(column.name)))) {
        FailAt(position,
               "BY NAME and STRICT CORRESPONDING require all inputs to have the same columns, but "
               "%s is not in all",
               column.name);
      }
      const bool is_kept = in_all || op.matching == Matching::kFull ||
                           (op.matching == Matching::kLeft && &input == inputs.data());
      if (is_kept) choose(column.name);
    }
  }
  const auto shares_a_name = [&](const NamedColumns& input) {
    return std::ranges::any_of(input,
                               [&](const NamedColumn& column) { return !is_new(column.name); });
  };
  if (names.empty() || (op.columns.empty() && !std::ranges::all_of(inputs, shares_a_name))) {
    FailAt(position, "The inputs of %s have no column name in common", NameOf(op.kind));
  }
  return names;
}

void UnifyColumns(Analyzer& analyzer, Kind kind, std::vector<NamedColumns>& inputs,
                  NamedColumns& outputs, Position position) {
  for (size_t c = 0; c < inputs[0].size(); ++c) {
    Exprs values;
    values.reserve(inputs.size());
    for (const NamedColumns& input : inputs)
      values.push_back(input[c].literal != nullptr ? input[c].literal : input[c].value);
    const std::optional<Type> type = Unify(analyzer, values);
    if (!type)
      FailAt(position, "Column %d in %s has incompatible types: %s", c + 1, NameOf(kind),
             DescribeTypes(values));
    if (kind != Kind::kUnionAll && !type->SupportsGrouping()) {
      FailAt(position,
             "Column %d in %s has type that does not support set operation comparisons: %s", c + 1,
             NameOf(kind), type->ToString());
    }
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i][c].value = values[i];
    outputs.push_back({inputs[0][c].name, MakeRef(analyzer.NewColumn(*type))});
  }
}

void KeepGroupsBySource(Analyzer& analyzer, Kind kind, Operator& plan, NamedColumns& outputs,
                        const ExprPtr& source, size_t inputs) {
  Aggregation aggregation;
  Exprs conjuncts;
  const Function& any = BuiltinFunction("LOGICAL_OR");
  for (size_t i = 0; i < inputs; ++i) {
    const PlanColumn is_in = analyzer.NewColumn(TypeKind::kBool);
    aggregation.calls.push_back(
        {is_in,
         &any,
         any.overloads.data(),
         {MakeCall("=", {source, MakeConstant(Value(static_cast<int64_t>(i)))})}});
    conjuncts.push_back(kind == Kind::kExcept && i > 0 ? MakeCall("NOT", {MakeRef(is_in)})
                                                       : MakeRef(is_in));
  }
  GroupKeys keys;
  for (const NamedColumn& output : outputs) keys.Add(output.value, NameOf(kind), {});
  const Names none;
  const Restater grouped = Group(analyzer, plan, none, keys, std::move(aggregation));
  for (NamedColumn& output : outputs) output.value = grouped.Apply(output.value, NameOf(kind));
  plan.Stack(op::Filter{std::move(conjuncts)});
}

}  // namespace

void AlignByName(const ast::SetOperator& op, std::vector<NamedColumns>& inputs, Position position) {
  std::vector<ColumnIndex> indexes(inputs.size());
  for (auto [input, index] : std::views::zip(inputs, indexes)) {
    for (const NamedColumn& column : input) index[AsciiUpper(column.name)].push_back(column);
  }
  const std::vector<std::string> names = ChooseNames(op, inputs, indexes, position);
  const ExprPtr null = ResolveLiteral({ast::Literal::Kind::kNull}, position);
  for (auto [input, index] : std::views::zip(inputs, indexes)) {
    NamedColumns aligned;
    for (const std::string& name : names) {
      const NamedColumn* column = Find(index, {name, position});
      aligned.push_back(column != nullptr ? NamedColumn{name, column->value, false, column->literal}
                                          : NamedColumn{name, null});
    }
    input = std::move(aligned);
  }
}

Relation Combine(Analyzer& analyzer, const ast::SetOperator& op, std::vector<Relation> inputs,
                 Position position) {
  const bool is_value_table = inputs[0].value != nullptr;
  std::vector<NamedColumns> columns;
  columns.reserve(inputs.size());
  for (const Relation& input : inputs) {
    columns.push_back(OutputsOf(input));
    if (op.matching != Matching::kByPosition && input.value != nullptr) {
      FailAt(
          position,
          "Value table type not allowed in set operations when BY NAME or CORRESPONDING is used");
    }
    if (op.matching == Matching::kByPosition && columns.back().size() != columns[0].size()) {
      FailAt(position,
             "Queries in %s have mismatched column count; query 1 has %d columns, query %d has %d "
             "columns",
             NameOf(op.kind), columns[0].size(), columns.size(), columns.back().size());
    }
  }
  if (op.matching != Matching::kByPosition) AlignByName(op, columns, position);
  NamedColumns outputs;
  UnifyColumns(analyzer, op.kind, columns, outputs, position);

  op::UnionAll all;
  for (const NamedColumn& output : outputs)
    all.columns.push_back({IdOf(output.value), output.value->type});
  const bool tracks_source = op.kind > Kind::kUnionDistinct;
  const ExprPtr source =
      tracks_source ? MakeRef(all.columns.emplace_back(analyzer.NewColumn({}))) : nullptr;
  Operator plan;
  plan.inputs.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (tracks_source) columns[i].push_back({"", MakeConstant(Value(static_cast<int64_t>(i)))});
    Relation aligned = Project(analyzer, std::move(inputs[i].plan), std::move(columns[i]));
    std::vector<ColumnId>& sources = all.sources.emplace_back();
    for (const NamedColumn& column : aligned.names.columns) sources.push_back(IdOf(column.value));
    plan.inputs.push_back(std::move(aligned.plan));
  }
  plan.node = std::move(all);

  if (tracks_source) KeepGroupsBySource(analyzer, op.kind, plan, outputs, source, inputs.size());
  if (op.kind == Kind::kUnionDistinct)
    Deduplicate(analyzer, plan, {}, outputs, NameOf(op.kind), position);
  return is_value_table ? ProjectValue(analyzer, std::move(plan), outputs[0])
                        : Project(analyzer, std::move(plan), std::move(outputs));
}

}  // namespace bqemu::analysis
