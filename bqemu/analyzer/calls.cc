#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/base/text.h"
#include "bqemu/functions/binding.h"
#include "bqemu/functions/registry.h"

// Finds what a call means, and fits its arguments to a built-in function.

namespace bqemu::analysis {
namespace {

using enum TypeKind;

// MONTH, or WEEK(MONDAY).
std::optional<ast::Identifier> AsDatePartName(const ast::Expr& e) {
  const auto* name = e.As<ast::Name>();
  if (name != nullptr && name->path.size() == 1) return name->path[0];
  const auto* call = e.As<ast::Call>();
  if (call == nullptr || !EqualsIgnoreCase(ast::PathText(call->function), "WEEK") ||
      call->arguments.size() != 1)
    return std::nullopt;
  return ast::Identifier{"WEEK(" + ImplicitAlias(*call->arguments[0].expr) + ")", e.position};
}

bool TakesDatePartAt(const Function& function, size_t index) {
  return std::ranges::any_of(function.overloads, [&](const Overload& overload) {
    return index < overload.parameters.size() &&
           overload.parameters[index].type.kind == TypePattern::Kind::kDatePart;
  });
}

// The mode of NORMALIZE is a bare word, as a date part is.
ExprPtr ResolveNormalForm(const ast::Expr& e) {
  const std::string name =
      e.As<ast::Name>() != nullptr ? AsciiUpper(ast::PathText(e.As<ast::Name>()->path)) : "";
  if (name != "NFC" && name != "NFKC" && name != "NFD" && name != "NFKD")
    FailAt(e.position, "Argument is not a valid NORMALIZE mode");
  return MakeConstant(Value(name));
}

void CastScalarsToString(Analyzer& analyzer, std::vector<CallArgument>& arguments) {
  const auto casts = [](const CallArgument& argument) {
    return !argument.value->type.is(kBytes) && CanCast(argument.value->type, kString);
  };
  if (!std::ranges::all_of(arguments, casts)) return;
  for (CallArgument& argument : arguments)
    argument.value = Convert(analyzer, argument.value, kString);
}

void CheckArgument(const Analyzer& analyzer, const Function& function, const Parameter& parameter,
                   size_t index, const CallArgument& argument, Position position) {
  const Expr& value = *argument.value;
  const auto is_fixed = [&](ColumnId id) { return analyzer.IsParameter(id); };
  if (parameter.constant && (value.is_volatile || !std::ranges::all_of(value.columns, is_fixed))) {
    FailAt(position, "Argument %d to %s must be a constant expression", index + 1, function.name);
  }
  if (argument.is_date_part && (parameter.date_parts >> value.value()->as_int64() & 1) == 0) {
    FailAt(value.position, "%s does not support the %s date part with these arguments",
           function.Describe().substr(sizeof "function"),
           DatePartName(static_cast<DatePart>(value.value()->as_int64())));
  }
  if (function.has(Function::kRejectsCollation) && value.type.HasCollation()) {
    FailAt(
        position,
        "Collation is not allowed on argument %d of %s. Use COLLATE(arg, '') to remove collation",
        index + 1, function.name);
  }
}

Type WithCollationIfText(const Type& type, const std::string& collation) {
  if (type.is_array() && type.element().is(kString))
    return Type::Array(type.element().WithCollation(collation));
  return type.is(kString) ? type.WithCollation(collation) : type;
}

ExprPtr CallScalar(Analyzer& analyzer, const Function& function,
                   std::vector<CallArgument> arguments, Position position, bool safe) {
  BoundArguments bound = BindArguments(analyzer, function, std::move(arguments), position);
  if (function.has(Function::kVolatile)) ++analyzer.volatile_calls;
  return MakeExpr(std::move(bound.result),
                  expr::Call{&function, bound.overload, safe || function.has(Function::kAlwaysSafe),
                             std::move(bound.collation)},
                  std::move(bound.values), position);
}

[[noreturn]] void FailToFind(const ast::Call& call, const std::string& name, Position position) {
  if (IsUnsupportedFunction(name)) NotImplemented("the function " + AsciiUpper(name), position);
  std::vector<std::string> known{"coalesce", "if", "ifnull", "nullif", "max_by", "min_by"};
  for (const Function* function : FunctionRegistry::Builtins().All()) {
    if (!function->is_operator() && function->name[0] != '$')
      known.push_back(AsciiLower(function->name));
  }
  FailAt(position, "Function not found: %s%s", name,
         call.function.size() == 1 ? DidYouMean(name, known) : "");
}

}  // namespace

CallArgument DatePartArgument(const ast::Identifier& name) {
  const std::optional<DatePart> part = ParseDatePart(name.name);
  if (!part) FailAt(name.position, "A valid date part name is required but found %s", name.name);
  return {MakeExpr(kInt64, expr::Constant{Value(static_cast<int64_t>(*part))}, {}, name.position),
          {},
          true};
}

std::vector<CallArgument> ResolveArguments(const Context& context, const Function& function,
                                           const ast::Call& call) {
  std::vector<CallArgument> arguments;
  arguments.reserve(call.arguments.size());
  for (const ast::NamedExpr& argument : call.arguments) {
    const auto* interval = argument.expr->As<ast::Interval>();
    if (!argument.name && !arguments.empty() && !arguments.back().name.empty()) {
      FailAt(argument.expr->position,
             "Call to function %s must not specify positional arguments after named arguments",
             function.name);
    }
    if (interval != nullptr && !interval->last_part && function.has(Function::kIntervalAsParts)) {
      arguments.push_back({ResolveIntervalAmount(context, *interval->amount)});
      arguments.push_back(DatePartArgument(interval->part));
    } else if (arguments.size() == 1 && function.name.starts_with("NORMALIZE")) {
      arguments.push_back({ResolveNormalForm(*argument.expr)});
    } else if (const auto part = TakesDatePartAt(function, arguments.size())
                                     ? AsDatePartName(*argument.expr)
                                     : std::nullopt;
               part && !function.has(Function::kIntervalAsParts)) {
      arguments.push_back(DatePartArgument(*part));
    } else {
      arguments.push_back({Resolve(context, *argument.expr), argument.name.name});
    }
  }
  return arguments;
}

BoundArguments BindArguments(Analyzer& analyzer, const Function& function,
                             std::vector<CallArgument> arguments, Position position) {
  if (function.has(Function::kCastsToString)) CastScalarsToString(analyzer, arguments);
  std::vector<Argument> described;
  described.reserve(arguments.size());
  for (const CallArgument& argument : arguments) {
    described.push_back({OperandOf(*argument.value), argument.name, argument.value->value(),
                         argument.is_date_part});
  }
  const Binding binding = At(position, [&] { return Bind(function, described); });
  BoundArguments bound{binding.overload, {}, binding.result};
  bound.values.reserve(binding.slots.size());
  for (const Binding::Slot& slot : binding.slots) {
    if (!slot.argument) {
      bound.values.push_back(MakeConstant(*slot.parameter->default_value));
      continue;
    }
    CheckArgument(analyzer, function, *slot.parameter, *slot.argument, arguments[*slot.argument],
                  position);
    bound.values.push_back(Convert(analyzer, arguments[*slot.argument].value, slot.type));
  }
  // FORMAT and FORMAT_DATE and its kin take their collation from the pattern alone.
  const size_t collating = function.name.starts_with("FORMAT") ? 1 : bound.values.size();
  bound.collation = CommonCollation(std::span(bound.values).first(collating));
  if (!bound.collation.empty()) {
    bound.result = WithCollationIfText(
        bound.result, function.has(Function::kDropsCollation) ? "" : bound.collation);
  }
  return bound;
}

ExprPtr CallBuiltin(Analyzer& analyzer, std::string_view name, std::vector<CallArgument> arguments,
                    Position position, bool safe) {
  return CallScalar(analyzer, BuiltinFunction(name), std::move(arguments), position, safe);
}

void RejectModifiers(const ast::Call& call, std::string_view function, Position position) {
  if (call.over != nullptr)
    FailAt(position, "Function %s does not support an OVER clause", function);
  if (call.distinct)
    FailAt(position, "Non-aggregate function %s cannot be called with DISTINCT", function);
  if (call.star) FailAt(position, "Argument * can only be used in COUNT(*)");
  if (call.ignore_nulls || call.where != nullptr || call.having != nullptr ||
      !call.order_by.empty() || call.limit != nullptr) {
    FailAt(position, "Function %s does not support the clauses of an aggregate function", function);
  }
}

ExprPtr ResolveCall(const Context& context, const ast::Call& call, Position position) {
  const std::string name = ast::PathText(call.function);
  const std::string upper = AsciiUpper(name);
  const Function* function = FunctionRegistry::Builtins().Find(upper);
  if (function != nullptr && (function->is_operator() || upper[0] == '$')) function = nullptr;
  // A temporary function hides a built-in one; one in the default dataset does not.
  const RoutinePtr routine =
      context.analyzer.workspace.FindRoutine(call.function, context.scope.surroundings().defaults);
  if (routine != nullptr && (function == nullptr || routine->name.in.is_temporary()))
    return ResolveRoutineCall(context, *routine, call, position);

  if (ExprPtr special = TryResolveSpecialForm(context, upper, call, position)) return special;
  if (upper == "MAX_BY" || upper == "MIN_BY")
    return ResolveExtremeBy(context, call, upper == "MAX_BY", position);
  if (ExprPtr match = TryResolveMatchFunction(context, upper, call, position)) return match;
  if (upper == "GROUPING") return ResolveGroupingCall(context, call, position);
  if (function == nullptr) FailToFind(call, name, position);
  if (call.safe && function->has(Function::kNoSafe))
    FailAt(position, "Function %s does not support SAFE error mode", upper);
  if (function->kind == Function::Kind::kScalar) {
    RejectModifiers(call, upper, position);
    return CallScalar(context.analyzer, *function, ResolveArguments(context, *function, call),
                      position, call.safe);
  }
  if (call.over != nullptr) return ResolveWindowCall(context, *function, call, position);
  if (function->kind == Function::Kind::kWindow)
    FailAt(position, "Analytic function %s cannot be called without an OVER clause", upper);
  return ResolveAggregateCall(context, *function, call, position);
}

ExprPtr ResolveExtract(const Context& context, const ast::Extract& extract, Position position) {
  const std::optional<ast::Identifier> part = AsDatePartName(*extract.part);
  if (!part) FailAt(extract.part->position, "A valid date part name is required");
  const std::string upper = AsciiUpper(part->name);
  const bool is_type = upper == "DATE" || upper == "TIME" || upper == "DATETIME";
  std::vector<CallArgument> arguments{{Resolve(context, *extract.operand)}};
  if (!is_type) arguments.push_back(DatePartArgument(*part));
  if (extract.time_zone != nullptr) arguments.push_back({Resolve(context, *extract.time_zone)});
  return CallBuiltin(context.analyzer, is_type ? "$EXTRACT_" + upper : "EXTRACT",
                     std::move(arguments), position);
}

}  // namespace bqemu::analysis
