#include <algorithm>
#include <array>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/base/text.h"

// Operators, and the forms that look like functions but do not evaluate all their arguments.

namespace bqemu::analysis {
namespace {

using enum TypeKind;

[[noreturn]] void FailToMatch(std::string_view what, std::span<const ExprPtr> arguments,
                              std::string_view signature, Position position) {
  FailAt(position, "No matching signature for %s%s %s\n  Signature: %s", what,
         what.starts_with("operator") ? " for argument types:" : "\n  Argument types:",
         DescribeTypes(arguments), signature);
}

Exprs ResolveAll(const Context& context, std::span<const ast::Expr* const> exprs) {
  Exprs resolved;
  resolved.reserve(exprs.size());
  for (const ast::Expr* e : exprs) resolved.push_back(Resolve(context, *e));
  return resolved;
}

bool CoerceAllToBool(Analyzer& analyzer, std::span<ExprPtr> exprs) {
  if (!std::ranges::all_of(exprs, [](const ExprPtr& e) { return Coerces(*e, kBool); }))
    return false;
  for (ExprPtr& e : exprs) e = Convert(analyzer, e, kBool);
  return true;
}

[[gnu::noinline]] ExprPtr ApplyOperator(Analyzer& analyzer, std::string_view symbol, Exprs operands,
                                        Position position) {
  if (symbol == "AND" || symbol == "OR") {
    if (!CoerceAllToBool(analyzer, operands)) {
      FailToMatch(absl::StrFormat("operator %s", symbol), operands,
                  absl::StrFormat("BOOL %s ([BOOL, ...])", symbol), position);
    }
    return symbol == "AND" ? MakeAnd(std::move(operands)) : MakeOr(std::move(operands));
  }
  if (symbol == "BETWEEN") {
    if (!Unify(analyzer, operands))
      FailToMatch("operator BETWEEN", operands, "T BETWEEN T AND T", position);
    return Share(analyzer, operands[0], [&](const ExprPtr& x) {
      return MakeAnd({Compare(analyzer, ">=", x, operands[1], position),
                      Compare(analyzer, "<=", x, operands[2], position)});
    });
  }
  if (symbol == "+" && operands.size() == 1) {
    if (!operands[0]->type.is_number()) FailToMatch("operator +", operands, "+(number)", position);
    return operands[0];
  }
  constexpr auto kComparisons =
      std::to_array<std::string_view>({"=", "!=", "<", "<=", ">", ">=", "IS DISTINCT FROM"});
  if (std::ranges::contains(kComparisons, symbol))
    return Compare(analyzer, symbol, operands[0], operands[1], position);
  std::vector<CallArgument> arguments;
  arguments.reserve(operands.size());
  for (ExprPtr& operand : operands) arguments.push_back({std::move(operand)});
  return CallBuiltin(analyzer, symbol, std::move(arguments), position);
}

// `results` ends with that of ELSE.
ExprPtr MakeCase(const Type& type, const Exprs& conditions, const Exprs& results,
                 Position position) {
  Exprs arguments;
  for (size_t i = 0; i < conditions.size(); ++i)
    arguments.insert(arguments.end(), {conditions[i], results[i]});
  arguments.push_back(results.back());
  return MakeExpr(type, expr::Case(), std::move(arguments), position);
}

ExprPtr ResolveIf(Analyzer& analyzer, Exprs arguments, Position position) {
  std::optional<Type> type;
  if (arguments.size() == 3 && CoerceAllToBool(analyzer, std::span(arguments).first(1)))
    type = Unify(analyzer, std::span(arguments).subspan(1));
  if (!type) FailToMatch("function IF", arguments, "IF(BOOL, T, T)", position);
  return MakeExpr(*type, expr::Case(), std::move(arguments), position);
}

ExprPtr ResolveCoalesce(Analyzer& analyzer, Exprs arguments, Position position) {
  const std::optional<Type> type = arguments.empty() ? std::nullopt : Unify(analyzer, arguments);
  if (!type) FailToMatch("function COALESCE", arguments, "COALESCE([T, ...])", position);
  return MakeExpr(*type, expr::Coalesce(), std::move(arguments), position);
}

ExprPtr ResolveIfNull(Analyzer& analyzer, Exprs arguments, Position position) {
  if (arguments.size() != 2 || !Unify(analyzer, arguments))
    FailToMatch("function IFNULL", arguments, "IFNULL(T, T)", position);
  return ResolveCoalesce(analyzer, std::move(arguments), position);
}

ExprPtr ResolveNullIf(Analyzer& analyzer, Exprs arguments, Position position) {
  const std::optional<Type> type =
      arguments.size() == 2 ? Unify(analyzer, arguments) : std::nullopt;
  if (!type) FailToMatch("function NULLIF", arguments, "NULLIF(T, T)", position);
  return Share(analyzer, arguments[0], [&](const ExprPtr& x) {
    return MakeIf(Compare(analyzer, "=", x, arguments[1], position),
                  MakeConstant(Value::Null(*type)), x);
  });
}

ExprPtr ResolveTypeOf(Analyzer& /*analyzer*/, Exprs arguments, Position position) {
  if (arguments.size() != 1) FailToMatch("function TYPEOF", arguments, "TYPEOF(ANY)", position);
  return MakeConstant(Value(arguments[0]->type.WithoutParameters().ToString()));
}

struct SpecialForm {
  std::string_view name;
  ExprPtr (*resolve)(Analyzer&, Exprs, Position);
};

constexpr auto kSpecialForms = std::to_array<SpecialForm>({{"IF", ResolveIf},
                                                           {"COALESCE", ResolveCoalesce},
                                                           {"IFNULL", ResolveIfNull},
                                                           {"NULLIF", ResolveNullIf},
                                                           {"TYPEOF", ResolveTypeOf}});

ExprPtr ResolveCollate(const Context& context, const ast::Call& call, Position position) {
  Exprs arguments;
  for (const ast::NamedExpr& argument : call.arguments)
    arguments.push_back(Resolve(context, *argument.expr));
  if (arguments.size() != 2 || !Coerces(*arguments[0], kString))
    FailToMatch("function COLLATE", arguments, "COLLATE(STRING, STRING)", position);
  const Type type = Type(kString).WithCollation(ResolveCollation(*call.arguments[1].expr));
  return MakeExpr(type, expr::Coalesce(), {Convert(context.analyzer, arguments[0], kString)},
                  position);
}

}  // namespace

ExprPtr ResolveOperation(const Context& context, const ast::Operation& operation,
                         Position position) {
  Exprs operands = ResolveAll(context, operation.operands);
  const auto is_bare_null = [](const ExprPtr& e) {
    return OperandOf(*e).form == Operand::Form::kUntypedNull;
  };
  if (operation.symbol == "LIKE" && std::ranges::any_of(operands, is_bare_null))
    FailAt(position, "Operands of LIKE cannot be literal NULL");
  return ApplyOperator(context.analyzer, operation.symbol, std::move(operands), position);
}

ExprPtr Compare(Analyzer& analyzer, std::string_view symbol, ExprPtr a, ExprPtr b,
                Position position) {
  std::array sides{std::move(a), std::move(b)};
  if (sides[0]->type.HasCollation() || sides[1]->type.HasCollation()) {
    if (const std::optional<Type> common = Unify(analyzer, sides)) {
      for (ExprPtr& side : sides) side = CollationKey(side, *common);
    }
  }
  return CallBuiltin(analyzer, symbol, {{sides[0]}, {sides[1]}}, position);
}

ExprPtr ResolveCase(const Context& context, const ast::Case& node, Position position) {
  Analyzer& analyzer = context.analyzer;
  Exprs tests;
  Exprs results;
  for (const auto& [test, result] : node.branches) {
    tests.push_back(Resolve(context, *test));
    results.push_back(Resolve(context, *result));
  }
  results.push_back(node.otherwise != nullptr
                        ? Resolve(context, *node.otherwise)
                        : ResolveLiteral({ast::Literal::Kind::kNull}, position));
  const std::optional<Type> type = Unify(analyzer, results);
  if (!type)
    FailAt(position,
           "No matching signature for operator CASE; all THEN/ELSE arguments must be coercible to "
           "a common type but found: %s",
           DescribeTypes(results));
  if (node.operand == nullptr) {
    if (!CoerceAllToBool(analyzer, tests))
      FailAt(position,
             "No matching signature for operator CASE; all WHEN arguments must be coercible to "
             "BOOL but found: %s",
             DescribeTypes(tests));
    return MakeCase(*type, tests, results, position);
  }
  tests.push_back(Resolve(context, *node.operand));
  const std::optional<Type> compared = Unify(analyzer, tests);
  if (!compared)
    FailAt(position,
           "No matching signature for operator CASE; the value and all WHEN arguments must be "
           "coercible to a common type but found: %s",
           DescribeTypes(tests));
  for (ExprPtr& test : tests) test = CollationKey(test, *compared);
  return Share(analyzer, tests.back(), [&](const ExprPtr& operand) {
    Exprs conditions;
    for (size_t i = 0; i + 1 < tests.size(); ++i)
      conditions.push_back(Compare(analyzer, "=", operand, tests[i], position));
    return MakeCase(*type, conditions, results, position);
  });
}

ExprPtr TryResolveSpecialForm(const Context& context, std::string_view name, const ast::Call& call,
                              Position position) {
  const auto* form = std::ranges::find(kSpecialForms, name, &SpecialForm::name);
  if (form == kSpecialForms.end() && name != "COLLATE") return nullptr;
  RejectModifiers(call, name, position);
  if (form == kSpecialForms.end()) return ResolveCollate(context, call, position);
  Exprs arguments;
  for (const ast::NamedExpr& argument : call.arguments) {
    if (argument.name) FailAt(argument.name.position, "Function %s takes no named arguments", name);
    arguments.push_back(Resolve(context, *argument.expr));
  }
  return form->resolve(context.analyzer, std::move(arguments), position);
}

}  // namespace bqemu::analysis
