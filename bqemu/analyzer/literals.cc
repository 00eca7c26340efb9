#include <algorithm>
#include <cmath>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/eval/compiler.h"
#include "bqemu/types/interval.h"
#include "bqemu/types/number_text.h"

// Literals, and the constructors of arrays, structs and intervals.

namespace bqemu::analysis {
namespace {

using Form = Operand::Form;

Value NumberOf(const ast::Literal& literal, Position position) {
  if (literal.kind == ast::Literal::Kind::kInteger) {
    if (const std::optional<int64_t> number = ParseInt64(literal.text)) return Value(*number);
    FailAt(position, "Invalid integer literal: %s", literal.text);
  }
  const std::optional<double> number = ParseFloat64(literal.text);
  if (!number || std::isinf(*number))
    FailAt(position, "Invalid floating point literal: %s", literal.text);
  return Value(*number);
}

// A constant, or a STRUCT of such.
std::optional<Value> ConstantValue(const Expr& e) {
  if (e.value() != nullptr) return *e.value();
  if (e.As<expr::MakeStruct>() == nullptr) return std::nullopt;
  std::vector<Value> fields;
  for (const ExprPtr& argument : e.arguments) {
    std::optional<Value> field = ConstantValue(*argument);
    if (!field) return std::nullopt;
    fields.push_back(*std::move(field));
  }
  return Value::Struct(e.type, std::move(fields));
}

}  // namespace

ExprPtr ResolveLiteral(const ast::Literal& literal, Position position) {
  using enum ast::Literal::Kind;
  expr::Constant constant{.form = literal.kind == kNull ? Form::kUntypedNull : Form::kLiteral};
  if (literal.kind == kBool) constant.value = Value(literal.text == "true");
  if (literal.kind == kString) constant.value = Value(literal.text);
  if (literal.kind == kBytes) constant.value = Value(Bytes(literal.text));
  if (literal.kind == kInteger || literal.kind == kFloat)
    constant.value = NumberOf(literal, position);
  if (literal.kind == kFloat) constant.spelling = literal.text;
  Type type = constant.value.type();
  return MakeExpr(std::move(type), std::move(constant), {}, position);
}

ExprPtr ResolveTypedLiteral(const Context& context, const ast::TypedLiteral& literal,
                            Position position) {
  Analyzer& analyzer = context.analyzer;
  const Type type = ResolveType(*literal.type);
  ExprPtr parsed = MakeConstant(Value(literal.text));
  if (type.is(TypeKind::kJson)) {
    parsed = CallBuiltin(analyzer, "PARSE_JSON", {{parsed}}, position);
  } else {
    parsed = Convert(analyzer, parsed, type);
  }
  try {
    return MakeExpr(type, expr::Constant{EvaluateToValue(*parsed, analyzer.run)}, {}, position);
  } catch (const Error& error) {
    if (!error.catchable()) throw;
    FailAt(position, "Invalid %s literal: %s", type.ToString(), error.message());
  }
}

ExprPtr ResolveIntervalAmount(const Context& context, const ast::Expr& amount) {
  const ExprPtr count = Resolve(context, amount);
  const Operand operand = OperandOf(*count);
  const bool is_written_text =
      operand.type.is(TypeKind::kString) && operand.form != Form::kComputed;
  if (!is_written_text && !Coerces(*count, TypeKind::kInt64)) {
    FailAt(amount.position, "Interval value must be coercible to INT64 type");
  }
  return Convert(context.analyzer, count, TypeKind::kInt64);
}

ExprPtr ResolveInterval(const Context& context, const ast::Interval& interval, Position position) {
  const CallArgument part = DatePartArgument(interval.part);
  const auto* text = interval.amount->As<ast::Literal>();
  if (text == nullptr || text->kind != ast::Literal::Kind::kString) {
    if (interval.last_part)
      FailAt(position, "Invalid INTERVAL literal: a range of parts requires a string literal");
    return CallBuiltin(context.analyzer, "$INTERVAL",
                       {{ResolveIntervalAmount(context, *interval.amount)}, part}, position);
  }
  const auto part_of = [](const CallArgument& argument) {
    return static_cast<DatePart>(argument.value->value()->as_int64());
  };
  const DatePart from = part_of(part);
  const DatePart to = interval.last_part ? part_of(DatePartArgument(interval.last_part)) : from;
  const bool valid_parts = from <= DatePart::kYear && (!interval.last_part || from > to);
  const std::optional<Interval> value =
      valid_parts ? ParseInterval(text->text, from, to) : std::nullopt;
  if (!value) FailAt(position, "Invalid INTERVAL value '%s'", text->text);
  return MakeConstant(Value(*value));
}

ExprPtr MakeArray(Analyzer& analyzer, const Type& element, Exprs elements) {
  std::vector<Value> values;
  for (ExprPtr& e : elements) {
    e = Convert(analyzer, e, element);
    if (std::optional<Value> value = ConstantValue(*e)) values.push_back(*std::move(value));
  }
  if (values.size() == elements.size())
    return MakeConstant(Value::Array(element, std::move(values)));
  const Function& function = BuiltinFunction("$ARRAY");
  return MakeExpr(Type::Array(element), expr::Call{&function, function.overloads.data()},
                  std::move(elements));
}

ExprPtr ResolveArray(const Context& context, const ast::ArrayConstructor& array,
                     Position position) {
  if (array.type == nullptr && array.elements.empty()) {
    return MakeExpr(Type::Array({}), expr::Constant{Value::Array({}, {}), Form::kUntypedArray}, {},
                    position);
  }
  Exprs elements;
  elements.reserve(array.elements.size());
  for (const ast::Expr* e : array.elements) elements.push_back(Resolve(context, *e));
  const std::optional<Type> element = array.type != nullptr
                                          ? ResolvePlainType(*array.type, "constructors").element()
                                          : Unify(context.analyzer, elements);
  if (!element)
    FailAt(position, "Array elements of types {%s} do not have a common supertype",
           DescribeTypes(elements));
  if (element->is_array()) {
    FailAt(position,
           "Cannot construct array with element type %s because nested arrays are not supported",
           element->ToString());
  }
  for (size_t i = 0; array.type != nullptr && i < elements.size(); ++i) {
    if (Coerces(*elements[i], *element)) continue;
    FailAt(array.elements[i]->position, "Array element type %s does not coerce to %s",
           elements[i]->type.ToString(), element->ToString());
  }
  return MakeArray(context.analyzer, *element, std::move(elements));
}

ExprPtr ResolveStruct(const Context& context, const ast::StructConstructor& node,
                      Position position) {
  NamedColumns fields;
  for (const ast::NamedExpr& field : node.fields) {
    if (node.type != nullptr && field.name) {
      FailAt(field.name.position,
             "STRUCT constructors cannot specify both an explicit type and field names with AS");
    }
    fields.push_back({field.name      ? field.name.name
                      : node.is_tuple ? ""
                                      : ImplicitAlias(*field.expr),
                      Resolve(context, *field.expr)});
  }
  if (node.type == nullptr) return MakeStructOf(fields);
  const Type type = ResolvePlainType(*node.type, "constructors");
  if (type.fields().size() != fields.size()) {
    FailAt(position, "STRUCT type has %d fields but constructor call has %d fields",
           type.fields().size(), fields.size());
  }
  Exprs values;
  for (const Field& field : type.fields()) {
    const ExprPtr& value = fields[values.size()].value;
    if (!Coerces(*value, field.type)) {
      FailAt(node.fields[values.size()].expr->position,
             "Struct field %d has type %s which does not coerce to %s", values.size() + 1,
             value->type.ToString(), field.type.ToString());
    }
    // Its type is settled now, even if it is a literal.
    const ExprPtr converted = Convert(context.analyzer, value, field.type);
    values.push_back(converted->value() != nullptr ? MakeConstant(*converted->value()) : converted);
  }
  return MakeExpr(type, expr::MakeStruct(), std::move(values), position);
}

}  // namespace bqemu::analysis
