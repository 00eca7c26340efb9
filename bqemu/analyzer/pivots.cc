#include <algorithm>
#include <utility>

#include <absl/strings/str_replace.h>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/grouping.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/text.h"
#include "bqemu/eval/compiler.h"

// PIVOT is a GROUP BY with filtered aggregates, and UNPIVOT an UNNEST of the row's columns.

namespace bqemu::analysis {
namespace {

// `leads` is whether the name starts with this, where a digit may not stand.
std::string NameForValue(const Value& value, bool leads, Position position) {
  using enum TypeKind;
  if (value.is_null()) return "NULL";
  const std::string text = value.ToString();
  const std::string lead = leads ? "_" : "";
  switch (value.type().kind()) {
    case kString:
      return text;
    case kBool:
      return AsciiUpper(text);
    case kDate:
      return lead + absl::StrReplaceAll(text, {{"-", "_"}});
    case kInt64:
    case kNumeric:
    case kBigNumeric:
      return (text[0] == '-' ? "" : lead) +
             absl::StrReplaceAll(text, {{"-", "minus_"}, {".", "_point_"}});
    case kStruct: {
      size_t index = 0;
      return Join(value.type().fields(), "_", [&](const Field& field) {
        const bool is_first = leads && index == 0 && field.name.empty();
        return (field.name.empty() ? "" : field.name + "_") +
               NameForValue(value.children()[index++], is_first, position);
      });
    }
    default:
      FailAt(position, "PIVOT values of type %s must specify an alias", value.type().ToString());
  }
}

void RejectValueTable(const Relation& input, std::string_view what, Position position) {
  if (input.value != nullptr) FailAt(position, "%s is not allowed on value tables", what);
}

}  // namespace

Relation ResolvePivot(Analyzer& analyzer, Relation input, const ast::Pivot& pivot,
                      const Scope& scope, Position position) {
  RejectValueTable(input, "PIVOT", position);
  // Fields of one STRUCT row become columns, so that using one does not count as using all.
  for (NamedColumn& column : input.names.columns)
    column.value = Extend(analyzer, input.plan, column.value);
  const Scope inner(scope, &input.names, analyzer.level());
  const ExprPtr written_key = Resolve({analyzer, inner, "PIVOT"}, *pivot.key);
  if (!written_key->type.SupportsGrouping())
    FailAt(pivot.key->position,
           "Type %s cannot be used as a FOR expression because it is not groupable",
           written_key->type.ToString());
  const ExprPtr key = Extend(analyzer, input.plan, written_key);

  Aggregation aggregation;
  NamedColumns pivoted;
  for (const ast::NamedExpr& written : pivot.values) {
    ExprPtr value = Resolve({analyzer, scope, "PIVOT IN list"}, *written.expr);
    if (!value->is_invariant() || value->has_subquery || !Coerces(*value, key->type)) {
      FailAt(written.expr->position, "PIVOT IN list item must be a constant of type %s",
             key->type.ToString());
    }
    value = Convert(analyzer, value, key->type);
    if (!written.name && value->reads_state)
      FailAt(written.expr->position, "PIVOT values that are not literals must specify an alias");
    aggregation.filter =
        MakeCall("NOT", {Compare(analyzer, "IS DISTINCT FROM", key, value, position)});
    for (const ast::NamedExpr& aggregate : pivot.aggregates) {
      if (!aggregate.name && pivot.aggregates.size() > 1)
        FailAt(aggregate.expr->position,
               "PIVOT expression must specify an alias unless it is the only pivot expression");
      const ExprPtr result = Resolve({analyzer, inner, "PIVOT", &aggregation}, *aggregate.expr);
      if (aggregate.expr->As<ast::Call>() == nullptr || !UsesAny(*result, aggregation.results)) {
        FailAt(aggregate.expr->position, "PIVOT expression must be an aggregate function call");
      }
      const std::string name = written.name ? written.name.name
                                            : NameForValue(EvaluateToValue(*value, analyzer.run),
                                                           !aggregate.name, written.expr->position);
      pivoted.push_back({aggregate.name ? aggregate.name.name + "_" + name : name, result});
    }
  }

  ColumnSet used(written_key->columns.begin(), written_key->columns.end());
  for (const AggregateCall& call : aggregation.calls) {
    for (const ExprPtr& argument : call.inputs)
      used.insert(argument->columns.begin(), argument->columns.end());
  }
  NamedColumns columns = VisibleColumns(input.names.columns);
  std::erase_if(columns, [&](const NamedColumn& column) { return UsesAny(*column.value, used); });
  GroupKeys keys;
  for (const NamedColumn& column : columns) keys.Add(column.value, "Grouping by", position);
  columns.append_range(pivoted);
  const Restater grouped = Group(analyzer, input.plan, input.names, keys, std::move(aggregation));
  for (NamedColumn& column : columns) column.value = grouped.Apply(column.value, "PIVOT");
  return Project(analyzer, std::move(input.plan), std::move(columns));
}

Relation ResolveUnpivot(Analyzer& analyzer, Relation input, const ast::Unpivot& unpivot,
                        Position position) {
  RejectValueTable(input, "UNPIVOT", position);
  Exprs rows;
  NamedColumns kept = VisibleColumns(input.names.columns);
  for (const ast::Unpivot::Group& group : unpivot.groups) {
    const Position at = group.columns[0].position;
    if (group.columns.size() != unpivot.value_columns.size()) {
      FailAt(at,
             "The number of new columns introduced as value columns must be the same as the number "
             "of columns in the column groups of UNPIVOT IN clause");
    }
    NamedColumns fields;
    for (const ast::Identifier& name : group.columns) {
      const NamedColumn* column = FindColumn(input.names.columns, name);
      if (column == nullptr) FailAt(name.position, "Unrecognized name: %s", name.name);
      fields.push_back({unpivot.value_columns[fields.size()].name, column->value});
      std::erase_if(
          kept, [&](const NamedColumn& other) { return EqualsIgnoreCase(other.name, name.name); });
    }
    const std::string names =
        Join(group.columns, "_", [](const ast::Identifier& name) { return name.name; });
    fields.push_back({unpivot.name_column.name,
                      group.label != nullptr ? ResolveLiteral(*group.label->As<ast::Literal>(), at)
                                             : MakeConstant(Value(names))});
    if (!rows.emplace_back(MakeStructOf(fields))->type.Equivalent(rows[0]->type)) {
      FailAt(at,
             "The datatype of column does not match with other datatypes in the IN clause, or the "
             "labels have different types");
    }
  }
  const PlanColumn row = analyzer.NewColumn(rows[0]->type);
  input.plan.Stack(op::Unnest{MakeArray(analyzer, row.type, std::move(rows)), row});
  const NamedColumns added = ColumnsOfValue(MakeRef(row), "");
  if (!unpivot.include_nulls) {
    Exprs present;
    for (const NamedColumn& value : std::span(added).first(added.size() - 1))
      present.push_back(MakeCall("NOT", {MakeCall("IS NULL", {value.value})}));
    input.plan.Stack(op::Filter{{MakeOr(std::move(present))}});
  }
  kept.append_range(added);
  return Project(analyzer, std::move(input.plan), std::move(kept));
}

}  // namespace bqemu::analysis
