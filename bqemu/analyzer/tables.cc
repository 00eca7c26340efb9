#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/eval/compiler.h"
#include "bqemu/functions/registry.h"
#include "bqemu/plan/walk.h"

// The FROM clause: joins, UNNEST, and what else may stand there.

namespace bqemu::analysis {
namespace {

using JoinKind = ast::Join::Kind;

// The array that `table` stands for, if it is UNNEST or a path into a row. Otherwise null.
ExprPtr ResolveAsArray(Analyzer& analyzer, const ast::TableExpr& table, const Scope& scope) {
  const Context context{analyzer, scope, "UNNEST"};
  const auto* name = table.As<ast::TableName>();
  ExprPtr array;
  if (const auto* unnest = table.As<ast::Unnest>()) {
    array = Resolve(context, *unnest->array);
    if (OperandOf(*array).form == Operand::Form::kUntypedNull)
      array = Convert(analyzer, array, Type::Array({}));
  } else if (name != nullptr && name->path.size() > 1) {
    array = TryResolveInScope(context, name->path);
  }
  if (array != nullptr && !array->type.is_array()) {
    FailAt(table.position, "Values referenced in %s must be arrays, but this has type %s",
           name != nullptr ? "FROM clause" : "UNNEST", array->type.ToString());
  }
  return array;
}

// The names of an array's elements, and in `unnest` what yields them.
Relation NameElements(Analyzer& analyzer, const ast::TableExpr& table, const ExprPtr& array,
                      op::Unnest& unnest) {
  unnest = {array, analyzer.NewColumn(array->type.element())};
  Relation elements{.value = MakeRef(unnest.element)};
  elements.names.columns = ColumnsOfValue(elements.value, "");
  const auto* name = table.As<ast::TableName>();
  SetAlias(elements, table.alias || name == nullptr ? table.alias : name->path.back());
  if (table.offset_alias) {
    const PlanColumn offset = analyzer.NewColumn({});
    unnest.offset = offset.id;
    elements.names.columns.push_back({table.offset_alias.name, MakeRef(offset)});
    elements.value = nullptr;
  }
  return elements;
}

Relation ResolveLoneArray(Analyzer& analyzer, const ast::TableExpr& table, const ExprPtr& array) {
  op::Unnest unnest;
  Relation elements = NameElements(analyzer, table, array, unnest);
  elements.plan.Stack(std::move(unnest));
  return elements;
}

// Takes the column that USING names out of one side's list.
ExprPtr TakeUsingColumn(Names& side, const ast::Identifier& name, std::string_view which) {
  const NamedColumn* column = FindColumn(side.columns, name);
  const auto range = std::ranges::find_if(side.ranges, [&](const RangeVariable& r) {
    return r.value != nullptr && EqualsIgnoreCase(r.name, name.name);
  });
  if (column == nullptr && range == side.ranges.end())
    FailAt(name.position, "Column %s in USING clause not found on %s side of join", name.name,
           which);
  ExprPtr value = column != nullptr ? column->value : range->value;
  if (column != nullptr) side.columns.erase(side.columns.begin() + (column - side.columns.data()));
  if (range != side.ranges.end() && range->value == value) side.ranges.erase(range);
  return value;
}

// Returns the join's conjuncts, and leaves in `names` those of both sides.
Exprs ResolveJoinCondition(Analyzer& analyzer, const ast::Join& join, Names& names, Names right,
                           const Scope& scope, Position position) {
  Exprs conjuncts;
  NamedColumns merged;
  for (const ast::Identifier& name : join.using_columns) {
    std::array sides{TakeUsingColumn(names, name, "left"), TakeUsingColumn(right, name, "right")};
    ExprPtr value = sides[join.kind == JoinKind::kRight ? 1 : 0];
    const std::optional<Type> type = Unify(analyzer, sides);
    if (!type || !type->SupportsEquality()) {
      FailAt(name.position,
             "Column %s in USING has incompatible types on either side of the join: %s", name.name,
             DescribeTypes(sides));
    }
    conjuncts.push_back(Compare(analyzer, "=", sides[0], sides[1], name.position));
    if (join.kind == JoinKind::kFull)
      value = MakeExpr(*type, expr::Coalesce(), {sides[0], sides[1]});
    merged.push_back({name.name, value});
  }
  names.columns.insert(names.columns.begin(), merged.begin(), merged.end());
  AppendNames(names, std::move(right), position);
  if (join.on != nullptr)
    conjuncts.push_back(ResolveCondition(
        {analyzer, Scope(scope, &names, analyzer.level()), "JOIN ON clause"}, *join.on));
  return conjuncts;
}

[[gnu::noinline]] void JoinTo(Analyzer& analyzer, Relation& left, const ast::Join& join,
                              const Scope& scope) {
  const ast::TableExpr& table = *join.right;
  const ExprPtr array =
      ResolveAsArray(analyzer, table, Scope(scope, &left.names, analyzer.level()));
  const bool has_condition = join.on != nullptr || !join.using_columns.empty();
  if (array == nullptr && !has_condition && join.kind > JoinKind::kCross) {
    FailAt(table.position, "JOIN must have an immediately following ON or USING clause");
  }
  const bool uses_left = array != nullptr && !std::ranges::all_of(array->columns, [&](ColumnId id) {
                           return analyzer.IsParameter(id);
                         });
  if (uses_left && join.kind > JoinKind::kLeft) {
    FailAt(table.position, "Array scan is not allowed with %s JOIN: UNNEST expression",
           join.kind == JoinKind::kRight ? "RIGHT" : "FULL");
  }
  for (NamedColumn& column : left.names.columns) column.literal = nullptr;
  left.value = nullptr;
  left.is_ordered = false;
  // An array that is the same for every row is a table like any other, and can be hashed.
  if (uses_left || (array != nullptr && !array->columns.empty() && !has_condition &&
                    join.kind <= JoinKind::kLeft)) {
    op::Unnest unnest;
    Relation elements = NameElements(analyzer, table, array, unnest);
    unnest.outer = join.kind == JoinKind::kLeft;
    unnest.conjuncts = ResolveJoinCondition(analyzer, join, left.names, std::move(elements.names),
                                            scope, table.position);
    left.plan.Stack(std::move(unnest));
    return;
  }
  Relation right = array != nullptr ? ResolveLoneArray(analyzer, table, array)
                                    : ResolveTable(analyzer, table, scope);
  using Kind = op::Join::Kind;
  const Kind kind = join.kind == JoinKind::kLeft    ? Kind::kLeft
                    : join.kind == JoinKind::kRight ? Kind::kRight
                    : join.kind == JoinKind::kFull  ? Kind::kFull
                                                    : Kind::kInner;
  Exprs conjuncts = ResolveJoinCondition(analyzer, join, left.names, std::move(right.names), scope,
                                         table.position);
  left.plan = MakeJoin({kind, std::move(conjuncts)}, std::move(left.plan), std::move(right.plan));
}

// SYSTEM sampling picks whole blocks of about a gigabyte, and any table here counts as one.
void ApplySample(Analyzer& analyzer, Relation& input, const ast::Expr& written,
                 const Scope& scope) {
  const ExprPtr percent = Resolve({analyzer, scope, "TABLESAMPLE"}, written);
  if (percent->value() == nullptr || percent->value()->is_null() || !percent->type.is_number()) {
    FailAt(written.position, "PERCENT expects either a double or an integer literal or parameter");
  }
  const double share =
      EvaluateToValue(*Convert(analyzer, percent, TypeKind::kFloat64), analyzer.run).as_float64();
  if (!(share >= 0 && share <= 100))
    FailAt(written.position, "PERCENT value must be in the range [0, 100]");
  input.plan.Stack(op::Filter{{MakeConstant(Value(share > 0))}});
}

Relation ResolveTableFunction(Analyzer& analyzer, const ast::TableFunction& function, Piped* piped,
                              const Scope& scope, Position position) {
  const std::string name = ast::PathText(function.call.function);
  if (const RoutinePtr routine =
          analyzer.workspace.FindRoutine(function.call.function, scope.surroundings().defaults)) {
    return ResolveTableRoutine(analyzer, *routine, function.call, function.piped ? piped : nullptr,
                               scope, position);
  }
  if (std::optional<Relation> series = TryResolveTimeSeries(
          {analyzer, scope, "a table function's arguments"}, AsciiUpper(name), function.call,
          function.piped ? &piped->relation : nullptr, position)) {
    return *std::move(series);
  }
  if (EqualsIgnoreCase(name, "APPENDS") || EqualsIgnoreCase(name, "CHANGES"))
    return ResolveChanges(analyzer, AsciiUpper(name), function.call, scope, position);
  if (IsUnsupportedFunction(name))
    NotImplemented("the table function " + AsciiUpper(name), position);
  FailAt(position, "Table-valued function not found: %s", name);
}

[[gnu::noinline]] Relation ResolveUnaliased(Analyzer& analyzer, const ast::TableExpr& table,
                                            const Scope& scope, Piped* piped) {
  const auto input = [&](const ast::TableExpr* written) {
    return ResolveTable(analyzer, *written, scope, piped);
  };
  if (const auto* name = table.As<ast::TableName>())
    return ResolveTableName(analyzer, *name, scope);
  if (const auto* subquery = table.As<ast::TableSubquery>())
    return ResolveQuery(analyzer, *subquery->query, scope);
  if (const auto* pivot = table.As<ast::Pivot>())
    return ResolvePivot(analyzer, input(pivot->input), *pivot, scope, table.position);
  if (const auto* unpivot = table.As<ast::Unpivot>())
    return ResolveUnpivot(analyzer, input(unpivot->input), *unpivot, table.position);
  if (const auto* match = table.As<ast::MatchRecognize>())
    return ResolveMatchRecognize(analyzer, input(match->input), *match, scope);
  return ResolveTableFunction(analyzer, *table.As<ast::TableFunction>(), piped, scope,
                              table.position);
}

}  // namespace

void AppendNames(Names& names, Names more, Position position) {
  for (RangeVariable& range : more.ranges) {
    if (std::ranges::any_of(names.ranges, [&](const RangeVariable& other) {
          return EqualsIgnoreCase(other.name, range.name);
        })) {
      FailAt(position, "Duplicate table alias %s in the same FROM clause", range.name);
    }
    names.ranges.push_back(std::move(range));
  }
  std::ranges::move(more.columns, std::back_inserter(names.columns));
}

Relation ResolveTable(Analyzer& analyzer, const ast::TableExpr& table, const Scope& scope,
                      Piped* piped) {
  CheckStack();
  if (table.As<ast::PipeInput>() != nullptr) return std::move(piped->relation);
  const auto* join = table.As<ast::Join>();
  if (const auto* sample = table.As<ast::Sample>(); join != nullptr || sample != nullptr) {
    Relation left =
        ResolveTable(analyzer, join != nullptr ? *join->left : *sample->input, scope, piped);
    join != nullptr ? JoinTo(analyzer, left, *join, scope)
                    : ApplySample(analyzer, left, *sample->percent, scope);
    return left;
  }
  if (const ExprPtr array = ResolveAsArray(analyzer, table, scope))
    return ResolveLoneArray(analyzer, table, array);
  if (table.offset_alias)
    FailAt(table.offset_alias.position, "WITH OFFSET can only be used with array scans");
  Relation relation = ResolveUnaliased(analyzer, table, scope, piped);
  const auto* name = table.As<ast::TableName>();
  for (NamedColumn& column : relation.names.columns) column.literal = nullptr;
  SetAlias(relation, table.alias || name == nullptr ? table.alias : name->path.back());
  relation.is_ordered = false;
  return relation;
}

}  // namespace bqemu::analysis
