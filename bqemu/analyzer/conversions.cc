#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/functions/cast.h"

// Coercion, CAST and collation.

namespace bqemu::analysis {
namespace {

using Form = Operand::Form;
using enum TypeKind;

// A literal is converted now, so that a bad one is an error even where no row would reach it.
ExprPtr ConvertLiteral(Analyzer& analyzer, const Expr& e, const expr::Constant& literal,
                       const Type& to) {
  const bool is_exact = !literal.spelling.empty() && (to.is(kNumeric) || to.is(kBigNumeric));
  try {
    const Column from = Column::Constant(is_exact ? Value(literal.spelling) : literal.value);
    return MakeExpr(to, expr::Constant{CastColumn(from, to, analyzer.run.environment).GetValue(0)},
                    {}, e.position);
  } catch (const Error& error) {
    if (!error.catchable()) throw;
    FailAt(e.position, "Could not cast literal %s to type %s; %s", literal.value.ToSql(),
           to.ToString(), error.message());
  }
}

ExprPtr ConvertFields(Analyzer& analyzer, const Expr& e, const Type& to) {
  CheckStack();
  Exprs fields;
  for (const Field& field : to.fields())
    fields.push_back(Convert(analyzer, e.arguments[fields.size()], field.type));
  return MakeExpr(to.WithoutParameters(), expr::MakeStruct(), std::move(fields), e.position);
}

bool Casts(const Expr& e, const Type& to) {
  if (e.As<expr::MakeStruct>() == nullptr || e.arguments.size() != to.fields().size() ||
      !to.is_struct()) {
    return Coerces(e, to) || CanCast(e.type, to);
  }
  return std::ranges::equal(e.arguments, to.fields(), [](const ExprPtr& value, const Field& field) {
    return Casts(*value, field.type);
  });
}

ExprPtr ResolveCastWithFormat(const Context& context, const ast::Cast& cast, const ExprPtr& operand,
                              const Type& to, Position position) {
  const bool is_untyped = OperandOf(*operand).form == Form::kUntypedNull;
  std::vector<CallArgument> arguments{
      {is_untyped && to.is(kString) ? Convert(context.analyzer, operand, kTimestamp) : operand},
      {Resolve(context, *cast.format)}};
  if (cast.time_zone != nullptr) arguments.push_back({Resolve(context, *cast.time_zone)});
  const bool has_format = to.is(kString) || to.is(kBytes) || (HasInt64Cells(to) && !to.is(kInt64));
  if (!has_format)
    FailAt(position, "FORMAT is not allowed for cast from %s to %s", operand->type.ToString(),
           to.ToString());
  return CallBuiltin(context.analyzer, "$CAST_TO_" + to.ToString(), std::move(arguments), position,
                     cast.safe);
}

// `type`, with the collations that `other` has in the same places.
Type WithCollationsOf(const Type& type, const Type& other) {
  if (!other.HasCollation() || type.kind() != other.kind()) return type;
  if (type.is_array()) return Type::Array(WithCollationsOf(type.element(), other.element()));
  if (!type.is_struct()) return other;
  std::vector<Field> fields(type.fields().begin(), type.fields().end());
  for (size_t i = 0; i < fields.size(); ++i)
    fields[i].type = WithCollationsOf(fields[i].type, other.fields()[i].type);
  return Type::Struct(std::move(fields));
}

// BYTES in the place of each collated STRING.
Type KeyTypeOf(const Type& type) {
  if (!type.HasCollation()) return type;
  if (type.is_array()) return Type::Array(KeyTypeOf(type.element()));
  if (!type.is_struct()) return kBytes;
  std::vector<Field> fields(type.fields().begin(), type.fields().end());
  for (Field& field : fields) field.type = KeyTypeOf(field.type);
  return Type::Struct(std::move(fields));
}

}  // namespace

Operand OperandOf(const Expr& e) {
  Operand operand{e.type};
  if (const auto* constant = e.As<expr::Constant>()) {
    operand.form = constant->form;
  } else if (e.IsCallOf("ERROR") && e.type.is(kInt64)) {
    operand.form = Form::kUntypedNull;
  } else if (e.As<expr::MakeStruct>() != nullptr) {
    CheckStack();
    for (const ExprPtr& field : e.arguments) operand.fields.push_back(OperandOf(*field));
  }
  return operand;
}

bool Coerces(const Expr& e, const Type& to) { return CoercionCost(OperandOf(e), to).has_value(); }

ExprPtr Convert(Analyzer& analyzer, const ExprPtr& e, const Type& to, bool safe) {
  if (e->type == to && !to.HasParameters()) return e;
  const Type plain = to.WithoutParameters();
  if (e->IsCallOf("ERROR")) return MakeExpr(plain, e->node, e->arguments, e->position);
  if (e->As<expr::MakeStruct>() != nullptr && (!safe || !CanCast(e->type, to)))
    return ConvertFields(analyzer, *e, to);
  if (const auto* constant = e->As<expr::Constant>()) {
    if (constant->value.is_null()) return MakeConstant(Value::Null(plain));
    if (constant->form == Form::kUntypedArray)
      return MakeConstant(Value::Array(plain.element(), {}));
    if (!safe && constant->form != Form::kComputed && e->type != to && Coerces(*e, to)) {
      return Convert(analyzer, ConvertLiteral(analyzer, *e, *constant, plain), to);
    }
    if (!constant->spelling.empty() && (to.is(kNumeric) || to.is(kBigNumeric))) {
      return Convert(analyzer, MakeConstant(Value(constant->spelling)), to, safe);
    }
  }
  return MakeExpr(to, expr::Call{&CastFunction(), &FindCast(e->type, to), safe}, {e}, e->position);
}

ExprPtr ResolveCast(const Context& context, const ast::Cast& cast, Position position) {
  const ExprPtr operand = Resolve(context, *cast.operand);
  const Type to = ResolvePlainType(*cast.type, "CAST expressions");
  if (cast.format != nullptr) return ResolveCastWithFormat(context, cast, operand, to, position);
  if (!Casts(*operand, to))
    FailAt(cast.operand->position, "Invalid cast from %s to %s", operand->type.ToString(),
           to.ToString());
  ExprPtr converted = Convert(context.analyzer, operand, to, cast.safe);
  // The result is no literal any more, and has no collation but the one that it asks for.
  if (converted->value() != nullptr)
    return MakeExpr(to, expr::Constant{*converted->value()}, {}, position);
  const bool is_settled = !converted->IsCallOf("ERROR") &&
                          converted->As<expr::MakeStruct>() == nullptr &&
                          !converted->type.HasCollation() && !to.HasCollation();
  return is_settled
             ? converted
             : MakeExpr(to, expr::Call{&CastFunction(), &FindCast(to, to)}, {converted}, position);
}

std::optional<Type> Unify(Analyzer& analyzer, std::span<ExprPtr> exprs) {
  std::vector<Operand> operands;
  operands.reserve(exprs.size());
  for (const ExprPtr& e : exprs) operands.push_back(OperandOf(*e));
  std::optional<Type> type = Supertype(operands);
  if (!type) return std::nullopt;
  for (const ExprPtr& e : exprs) type = WithCollationsOf(*type, e->type);
  for (ExprPtr& e : exprs) e = Convert(analyzer, e, *type);
  return type;
}

std::string DescribeTypes(std::span<const ExprPtr> exprs) {
  constexpr size_t kAlwaysListed = 8;
  std::vector<std::string> names;
  for (const ExprPtr& e : exprs) {
    std::string name = OperandOf(*e).Describe();
    if (exprs.size() <= kAlwaysListed || !std::ranges::contains(names, name))
      names.push_back(std::move(name));
  }
  return Join(names, ", ");
}

std::string CommonCollation(std::span<const ExprPtr> exprs) {
  // BigQuery has a single collation besides the default, so two cannot conflict.
  for (const ExprPtr& e : exprs) {
    const std::string& collation = (e->type.is_array() ? e->type.element() : e->type).collation();
    if (!collation.empty()) return collation;
  }
  return "";
}

ExprPtr CollationKey(const ExprPtr& e, const Type& collated) {
  if (!collated.HasCollation()) return e;
  const Function& key = BuiltinFunction("$COLLATION_KEY");
  return MakeExpr(KeyTypeOf(collated), expr::Call{&key, key.overloads.data()}, {e}, e->position);
}

}  // namespace bqemu::analysis
