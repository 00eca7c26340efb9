#include <algorithm>
#include <array>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/eval/compiler.h"

// RANGE_SESSIONIZE and GAP_FILL, both as window functions over their table.

namespace bqemu::analysis {
namespace {

using enum TypeKind;
using BoundKind = WindowFrame::Kind;

// A call of one of them: its table, and its other arguments by their parameters' names.
class SeriesCall {
 public:
  SeriesCall(const Context& context, std::string_view function, const ast::Call& call,
             Relation* piped, std::span<const std::string_view> parameters, Position position)
      : analyzer(context.analyzer), function_(function), position_(position) {
    std::span<const ast::NamedExpr> arguments = call.arguments;
    if (piped == nullptr && arguments.empty()) FailToMatch("it needs a table");
    table = Seal(analyzer, piped != nullptr ? std::move(*piped)
                                            : ResolveTableArgument(context, *arguments[0].expr));
    if (piped == nullptr) arguments = arguments.subspan(1);
    if (arguments.size() > parameters.size()) FailToMatch("too many arguments");
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string name =
          arguments[i].name ? AsciiLower(arguments[i].name.name) : std::string(parameters[i]);
      if (!std::ranges::contains(parameters, name) ||
          !arguments_.emplace(name, Resolve(context, *arguments[i].expr)).second) {
        FailToMatch("argument " + name + " is unknown or given twice");
      }
    }
  }

  bool Has(const std::string& name) const { return arguments_.contains(name); }

  // A constant that is not NULL.
  Value Get(const std::string& name, const Type& type) const {
    if (!Has(name)) FailToMatch("argument " + name + " is required");
    const ExprPtr& e = arguments_.at(name);
    if (!Coerces(*e, type)) FailToMatch("argument " + name + " must have type " + type.ToString());
    if (!e->is_invariant() || e->has_subquery)
      FailToMatch("argument " + name + " must be a constant");
    Value value = EvaluateToValue(*Convert(analyzer, e, type), analyzer.run);
    if (value.is_null()) FailToMatch("argument " + name + " must not be NULL");
    return value;
  }

  const NamedColumn& ColumnNamed(const Value& name) const {
    const NamedColumn* column =
        name.is_null() ? nullptr : FindColumn(table.names.columns, {name.as_string(), position_});
    if (column == nullptr)
      FailAt(position_, "%s cannot find column %s in its table", function_, name.ToString());
    return *column;
  }

  // Sets up the window, and returns its partitioning columns.
  NamedColumns OrderBy(const ExprPtr& key, bool must_partition) {
    window_.order_by.push_back({key});
    NamedColumns columns;
    if (!must_partition && !Has("partitioning_columns")) return columns;
    const Value names = Get("partitioning_columns", Type::Array(kString));
    for (const Value& name : names.children()) {
      window_.partition_by.push_back(
          PartitionKeyOf(columns.emplace_back(ColumnNamed(name)).value, position_));
    }
    return columns;
  }

  ExprPtr Over(std::string_view name, Exprs arguments, WindowFrame frame = {},
               bool ignore_nulls = false) {
    const Function& function = BuiltinFunction(name);
    const PlanColumn result = analyzer.NewColumn(arguments[0]->type);
    window_.calls.push_back({{result,
                              &function,
                              function.overloads.data(),
                              std::move(arguments),
                              {.ignore_nulls = ignore_nulls}},
                             std::move(frame)});
    return MakeRef(result);
  }

  ExprPtr Apply(std::string_view name, std::vector<CallArgument> arguments) const {
    return CallBuiltin(analyzer, name, std::move(arguments), position_);
  }

  void StackWindow() { table.plan.Stack(std::move(window_)); }

  [[noreturn]] void FailToMatch(const std::string& why) const {
    FailAt(position_, "No matching signature for %s: %s", function_, why);
  }

  Analyzer& analyzer;
  Relation table;

 private:
  std::string_view function_;
  Position position_;
  absl::flat_hash_map<std::string, ExprPtr> arguments_;
  op::Window window_;
};

Relation Sessionize(SeriesCall call, Position position) {
  const ExprPtr range = call.ColumnNamed(call.Get("range_column", kString)).value;
  if (!range->type.is(kRange)) call.FailToMatch("the range column must have a RANGE type");
  const Value mode =
      call.Has("sessionize_option") ? call.Get("sessionize_option", kString) : Value("MEETS");
  if (mode.as_string() != "MEETS" && mode.as_string() != "OVERLAPS") {
    FailAt(position, "Could not cast literal %s to type RANGE_SESSIONIZE_MODE",
           StringLiteral(mode.as_string()));
  }
  call.OrderBy(range, true);
  NamedColumns columns = call.table.names.columns;
  columns.push_back(
      {"session_range",
       call.Over("$SESSION_RANGE", {range, MakeConstant(Value(mode.as_string() == "MEETS"))})});
  call.StackWindow();
  return Project(call.analyzer, std::move(call.table.plan), std::move(columns));
}

// The value of a column at `point`, which lies from the row's `time` until the next row's.
ExprPtr FillGap(SeriesCall& call, const ExprPtr& value, const std::string& method,
                const ExprPtr& time, const ExprPtr& point, bool ignore_nulls) {
  const WindowFrame before{.end = {BoundKind::kCurrentRow}};
  const WindowFrame after{.start = {BoundKind::kFollowing, Value(1)}};
  if (method == "null") return MakeIf(call.Apply("=", {{point}, {time}}), value);
  ExprPtr low = call.Over("LAST_VALUE", {value}, before, ignore_nulls);
  if (method == "locf") return low;
  if (method != "linear")
    call.FailToMatch("a gap-filling method is null, locf or linear, not " + method);
  if (!value->type.is_number()) call.FailToMatch("the linear method needs a numeric column");

  const ExprPtr observed = ignore_nulls ? MakeIf(MakeCall("IS NULL", {value}),
                                                 MakeConstant(Value::Null(time->type)), time)
                                        : time;
  const ExprPtr from = call.Over("LAST_VALUE", {observed}, before, true);
  const ExprPtr to = call.Over("FIRST_VALUE", {observed}, after, true);
  const ExprPtr high = call.Over("FIRST_VALUE", {value}, after, ignore_nulls);
  const auto exact = [&](const ExprPtr& e) {
    return CallArgument{
        Convert(call.analyzer, e, value->type.is(kFloat64) ? kFloat64 : kBigNumeric)};
  };
  const auto since_low = [&](const ExprPtr& at) {
    return exact(call.Apply(
        "DATE_DIFF",
        {{at}, {from}, DatePartArgument({time->type.is(kDate) ? "DAY" : "MICROSECOND"})}));
  };
  const ExprPtr scaled =
      call.Apply("*", {{call.Apply("-", {exact(high), exact(low)})}, since_low(point)});
  const ExprPtr between =
      call.Apply("+", {exact(low), {call.Apply("/", {{scaled}, since_low(to)})}});
  return MakeIf(call.Apply("=", {{point}, {from}}), low,
                Convert(call.analyzer, between, value->type));
}

Relation GapFill(SeriesCall call) {
  Analyzer& analyzer = call.analyzer;
  const NamedColumn& time = call.ColumnNamed(call.Get("ts_column", kString));
  const Type& type = time.value->type;
  if (!type.is(kDate) && !type.is(kDatetime) && !type.is(kTimestamp))
    call.FailToMatch("the time series column must be a DATE, DATETIME or TIMESTAMP");
  const ExprPtr point = MakeRef(analyzer.NewColumn(type));
  NamedColumns columns = call.OrderBy(time.value, false);
  columns.insert(columns.begin(), {time.name, point});

  const bool ignore_nulls =
      !call.Has("ignore_null_values") || call.Get("ignore_null_values", kBool).is_true();
  const auto is_listed = [&](const NamedColumn& column) {
    return FindColumn(columns, {column.name}) != nullptr;
  };
  const auto add = [&](const NamedColumn& column, const std::string& method) {
    if (is_listed(column)) call.FailToMatch("column " + column.name + " is used twice");
    columns.push_back(
        {column.name, FillGap(call, column.value, method, time.value, point, ignore_nulls)});
  };
  if (call.Has("value_columns")) {
    const Value pairs =
        call.Get("value_columns", Type::Array(Type::Struct({{"", kString}, {"", kString}})));
    for (const Value& pair : pairs.children()) {
      if (pair.is_null() || pair.children()[1].is_null())
        call.FailToMatch("value_columns has a NULL");
      add(call.ColumnNamed(pair.children()[0]), AsciiLower(pair.children()[1].as_string()));
    }
  } else {
    for (const NamedColumn& column : call.table.names.columns) {
      if (!is_listed(column)) add(column, "null");
    }
  }

  const ExprPtr origin = call.Has("origin")
                             ? MakeConstant(call.Get("origin", type))
                             : Convert(analyzer, MakeConstant(Value("1950-01-01")), type);
  const ExprPtr points =
      call.Apply("$GRID", {{time.value},
                           {call.Over("LEAD", {time.value, MakeConstant(Value(1))})},
                           {MakeConstant(call.Get("bucket_width", kInterval))},
                           {origin}});
  call.table.plan.Stack(op::Filter{{MakeCall("NOT", {MakeCall("IS NULL", {time.value})})}});
  call.StackWindow();
  call.table.plan.Stack(op::Unnest{points, {IdOf(point), type}});
  return Project(analyzer, std::move(call.table.plan), std::move(columns));
}

}  // namespace

std::optional<Relation> TryResolveTimeSeries(const Context& context, std::string_view name,
                                             const ast::Call& call, Relation* piped,
                                             Position position) {
  static constexpr auto kOfSessionize = std::to_array<std::string_view>(
      {"range_column", "partitioning_columns", "sessionize_option"});
  static constexpr auto kOfGapFill =
      std::to_array<std::string_view>({"ts_column", "bucket_width", "partitioning_columns",
                                       "value_columns", "origin", "ignore_null_values"});
  if (name == "RANGE_SESSIONIZE")
    return Sessionize({context, name, call, piped, kOfSessionize, position}, position);
  if (name == "GAP_FILL") return GapFill({context, name, call, piped, kOfGapFill, position});
  return std::nullopt;
}

}  // namespace bqemu::analysis
