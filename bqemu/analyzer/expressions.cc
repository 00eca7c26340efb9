#include "bqemu/analyzer/expressions.h"

#include <deque>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/eval/compiler.h"

namespace bqemu::analysis {
namespace {

ExprPtr ResolveStructSubscript(const ExprPtr& operand, const Expr& index,
                               const ast::Subscript& subscript, Position position) {
  if (subscript.safe)
    FailAt(position, "SAFE_OFFSET and SAFE_ORDINAL are not supported on values of type STRUCT");
  const Value* value = index.value();
  if (value == nullptr || value->is_null() || !value->type().is(TypeKind::kInt64)) {
    FailAt(position, "Field element access is only supported for literal integer positions");
  }
  const uint64_t field = static_cast<uint64_t>(value->as_int64()) - (subscript.ordinal ? 1 : 0);
  if (field >= operand->type.fields().size())
    FailAt(position, "Field position %d is out of bounds", value->as_int64());
  return MakeGetField(operand, field);
}

ExprPtr ResolveSubscript(const Context& context, const ast::Subscript& subscript) {
  const ExprPtr operand = Resolve(context, *subscript.operand);
  const ExprPtr index = Resolve(context, *subscript.index);
  const Position position = subscript.index->position;
  if (operand->type.is_struct())
    return ResolveStructSubscript(operand, *index, subscript, position);
  if (operand->type.is(TypeKind::kJson) && !subscript.wrapped) {
    return CallBuiltin(context.analyzer, "$JSON_SUBSCRIPT", {{operand}, {index}}, position);
  }
  if (!operand->type.is_array()) {
    FailAt(position, "Element access using [] is not supported on values of type %s",
           operand->type.ToString());
  }
  if (!Coerces(*index, TypeKind::kInt64)) {
    FailAt(position, "Array position in [] must be coercible to INT64 type, but has type %s",
           index->type.ToString());
  }
  return CallBuiltin(context.analyzer, subscript.ordinal ? "$ORDINAL" : "$OFFSET",
                     {{operand}, {index}}, position, subscript.safe);
}

ExprPtr ResolveWith(const Context& context, const ast::With& with) {
  Analyzer& analyzer = context.analyzer;
  std::deque<Names> names;
  std::deque<Scope> scopes;
  std::vector<Assignment> bindings;
  const Scope* scope = &context.scope;
  for (const ast::NamedExpr& binding : with.bindings) {
    for (const Names& earlier : names) {
      if (FindColumn(earlier.columns, binding.name) != nullptr) {
        FailAt(binding.name.position, "Duplicate variable name %s in WITH expression",
               binding.name.name);
      }
    }
    const ExprPtr value = Resolve(context.In(*scope), *binding.expr);
    const Assignment& bound =
        bindings.emplace_back(Assignment{analyzer.NewColumn(value->type).id, value});
    analyzer.with_variables.insert(bound.id);
    names.push_back({{{binding.name.name, MakeRef(bound.column())}}});
    scope = &scopes.emplace_back(*scope, &names.back(), analyzer.level());
  }
  ExprPtr result = Resolve(context.In(*scope), *with.result);
  for (auto bound = bindings.rbegin(); bound != bindings.rend(); ++bound) {
    result = MakeExpr(result->type, expr::Let{{bound->id}}, {bound->value, result});
  }
  return result;
}

// Each case is a call of its own, so that the frames of this recursion stay small.
struct Dispatch {
  const Context& context;
  Position position;

  ExprPtr operator()(const ast::Literal& x) const { return ResolveLiteral(x, position); }
  ExprPtr operator()(const ast::TypedLiteral& x) const {
    return ResolveTypedLiteral(context, x, position);
  }
  ExprPtr operator()(const ast::Name& x) const { return ResolveName(context, x.path); }
  ExprPtr operator()(const ast::FieldAccess& x) const {
    return ResolveField(context, Resolve(context, *x.operand), x.field);
  }
  ExprPtr operator()(const ast::Parameter& x) const {
    return ResolveParameter(context, x, position);
  }
  ExprPtr operator()(const ast::SystemVariable& x) const {
    return ResolveSystemVariable(context, x.path, position);
  }
  ExprPtr operator()(const ast::Operation& x) const {
    return ResolveOperation(context, x, position);
  }
  ExprPtr operator()(const ast::Membership& x) const {
    return ResolveMembership(context, x, position);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::Subscript& x) const {
    return ResolveSubscript(context, x);
  }
  ExprPtr operator()(const ast::Case& x) const { return ResolveCase(context, x, position); }
  ExprPtr operator()(const ast::Cast& x) const { return ResolveCast(context, x, position); }
  ExprPtr operator()(const ast::Extract& x) const { return ResolveExtract(context, x, position); }
  ExprPtr operator()(const ast::Interval& x) const { return ResolveInterval(context, x, position); }
  ExprPtr operator()(const ast::Call& x) const { return ResolveCall(context, x, position); }
  ExprPtr operator()(const ast::ArrayConstructor& x) const {
    return ResolveArray(context, x, position);
  }
  ExprPtr operator()(const ast::StructConstructor& x) const {
    return ResolveStruct(context, x, position);
  }
  ExprPtr operator()(const ast::Subquery& x) const { return ResolveSubquery(context, x, position); }
  [[gnu::noinline]] ExprPtr operator()(const ast::With& x) const { return ResolveWith(context, x); }
  ExprPtr operator()(const ast::Lambda& /*x*/) const {
    FailAt(position, "A lambda is not an argument that this function takes");
  }
  ExprPtr operator()(const ast::TableArgument& /*x*/) const {
    FailAt(position, "Only a table function takes a TABLE argument");
  }
  ExprPtr operator()(const ast::Default& /*x*/) const {
    FailAt(position, "DEFAULT is not allowed here");
  }
};

}  // namespace

ExprPtr Resolve(const Context& context, const ast::Expr& e) {
  CheckStack();
  return std::visit(Dispatch{context, e.position}, e.node);
}

ExprPtr ResolveCondition(const Context& context, const ast::Expr& e) {
  const ExprPtr condition = Resolve(context, e);
  if (!Coerces(*condition, TypeKind::kBool)) {
    FailAt(e.position, "%s should return type BOOL, but returns %s", context.clause,
           condition->type.ToString());
  }
  return Convert(context.analyzer, condition, TypeKind::kBool);
}

ExprPtr ResolveField(const Context& context, ExprPtr operand, const ast::Identifier& field) {
  const Type& type = operand->type;
  if (type.is(TypeKind::kJson)) {
    return CallBuiltin(context.analyzer, "$JSON_SUBSCRIPT",
                       {{operand}, {MakeConstant(Value(field.name))}}, field.position);
  }
  if (!type.is_struct())
    FailAt(field.position, "Cannot access field %s on a value with type %s", field.name,
           type.ToString());
  std::optional<size_t> found;
  for (size_t i = 0; i < type.fields().size(); ++i) {
    if (!EqualsIgnoreCase(type.fields()[i].name, field.name)) continue;
    if (found) FailAt(field.position, "Struct field name %s is ambiguous", field.name);
    found = i;
  }
  if (found) return MakeGetField(std::move(operand), *found);
  std::vector<std::string> names;
  for (const Field& each : type.fields()) names.push_back(each.name);
  FailAt(field.position, "Field name %s does not exist in %s%s", field.name, type.ToString(),
         DidYouMean(field.name, names));
}

std::string ImplicitAlias(const ast::Expr& e) {
  if (const auto* name = e.As<ast::Name>()) return name->path.back().name;
  const auto* access = e.As<ast::FieldAccess>();
  return access != nullptr ? access->field.name : "";
}

size_t ResolveCount(const Context& context, const ast::Expr& e, std::string_view what) {
  const ExprPtr count = Resolve({context.analyzer, context.scope, what}, e);
  if (!count->is_invariant() || count->reads_state || !Coerces(*count, TypeKind::kInt64)) {
    FailAt(e.position, "%s expects an integer literal or parameter", what);
  }
  const Value value = EvaluateToValue(*count, context.analyzer.run);
  if (value.is_null()) FailAt(e.position, "%s must not be null", what);
  if (value.as_int64() < 0)
    FailAt(e.position, "%s expects a non-negative integer literal or parameter", what);
  return value.as_int64();
}

ExprPtr Share(Analyzer& analyzer, const ExprPtr& e,
              absl::FunctionRef<ExprPtr(const ExprPtr&)> body) {
  // A short expression is repeated, which lets partitions be pruned through it.
  constexpr size_t kMostRepeated = 6;
  if (e->size <= kMostRepeated && !e->is_volatile && !e->has_subquery) return body(e);
  const PlanColumn bound = analyzer.NewColumn(e->type);
  const ExprPtr result = body(MakeRef(bound, e->position));
  return MakeExpr(result->type, expr::Let{{bound.id}}, {e, result}, e->position);
}

}  // namespace bqemu::analysis
