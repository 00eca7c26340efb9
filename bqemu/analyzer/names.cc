#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/base/text.h"
#include "bqemu/functions/registry.h"

// What a name in an expression means: a column, a range variable, and only failing those a
// variable.

namespace bqemu::analysis {
namespace {

ExprPtr Placed(const ExprPtr& e, Position position) {
  auto placed = std::make_shared<Expr>(*e);
  placed->position = position;
  return placed;
}

ExprPtr ResolveFields(const Context& context, ExprPtr e, std::span<const ast::Identifier> fields) {
  for (const ast::Identifier& field : fields) e = ResolveField(context, std::move(e), field);
  return e;
}

// The meaning of the head of `path` in one scope, with `used` set to how many parts that took.
ExprPtr FindHead(const Scope& scope, const ast::Path& path, size_t& used) {
  used = 1;
  if (const RangeVariable* range = scope.FindRange(path[0].name)) {
    if (range->value != nullptr) return range->value;
    if (path.size() == 1) return MakeStructOf(range->columns);
    used = 2;
    if (const NamedColumn* column = FindColumn(range->columns, path[1])) return column->value;
    std::vector<std::string> names;
    for (const NamedColumn& column : range->columns) names.push_back(column.name);
    FailAt(path[1].position, "Name %s not found inside %s%s", path[1].name, path[0].name,
           DidYouMean(path[1].name, names));
  }
  const NamedColumn* column = scope.FindColumn(path[0]);
  if (column == nullptr) return nullptr;
  // In "SELECT x AS t FROM t ORDER BY t.y" the alias cannot be what is meant.
  const Type& type = column->value->type;
  const bool yields_to_table = path.size() > 1 && !type.is_struct() && !type.is(TypeKind::kJson) &&
                               scope.parent() != nullptr &&
                               scope.parent()->FindRange(path[0].name) != nullptr;
  return yields_to_table ? nullptr : column->value;
}

}  // namespace

ExprPtr TryResolveInScope(const Context& context, const ast::Path& path) {
  for (const Scope* scope = &context.scope; scope != nullptr; scope = scope->parent()) {
    size_t used = 0;
    ExprPtr head = FindHead(*scope, path, used);
    if (head == nullptr) continue;
    // A volatile expression is known by its address.
    if (head->As<expr::ColumnRef>() != nullptr) head = Placed(head, path[0].position);
    return context.analyzer.Capture(
        ResolveFields(context, std::move(head), std::span(path).subspan(used)), *scope);
  }
  return nullptr;
}

ExprPtr ResolveName(const Context& context, const ast::Path& path) {
  if (ExprPtr e = TryResolveInScope(context, path)) return e;
  const ast::Identifier& head = path[0];
  const VariableScope* variables = context.scope.surroundings().variables;
  if (const auto variable = variables != nullptr ? variables->Find(head.name) : std::nullopt) {
    return ResolveFields(
        context, MakeExpr(variable->type, expr::Variable{variable->slot}, {}, head.position),
        std::span(path).subspan(1));
  }
  const Function* function = FunctionRegistry::Builtins().Find(head.name);
  if (path.size() == 1 && function != nullptr && function->has(Function::kReadsClock)) {
    return CallBuiltin(context.analyzer, head.name, {}, head.position);
  }
  FailAt(head.position, "Unrecognized name: %s%s", head.name,
         DidYouMean(head.name, context.scope.VisibleNames()));
}

ExprPtr ResolveParameter(const Context& context, const ast::Parameter& parameter,
                         Position position) {
  const QueryParameters* given = context.scope.surroundings().parameters;
  if (given == nullptr)
    FailAt(position, "Query parameters cannot be used inside a view, a routine or a default value");
  size_t ordinal = 0;
  for (const auto& [name, value] : *given) {
    if (EqualsIgnoreCase(name, parameter.name) &&
        (!name.empty() || ordinal++ == parameter.ordinal)) {
      return MakeExpr(value.type(), expr::Constant{value, Operand::Form::kParameter}, {}, position);
    }
  }
  if (!parameter.name.empty()) FailAt(position, "Query parameter '%s' not found", parameter.name);
  FailAt(position, "Query parameter number %d is not defined (%d provided)", parameter.ordinal + 1,
         ordinal);
}

ExprPtr ResolveSystemVariable(const Context& context, const ast::Path& path, Position position) {
  const VariableScope* variables = context.scope.surroundings().variables;
  for (size_t used = 1; variables != nullptr && used <= path.size(); ++used) {
    if (const auto variable = variables->FindSystem(
            ast::PathText({path.begin(), path.begin() + static_cast<ptrdiff_t>(used)}))) {
      return ResolveFields(context,
                           MakeExpr(variable->type, expr::Variable{variable->slot}, {}, position),
                           std::span(path).subspan(used));
    }
  }
  FailAt(position, "Unrecognized name: @@%s", ast::PathText(path));
}

NamedColumns ExpandStar(const Context& context, const ast::Expr& e) {
  const auto* name = e.As<ast::Name>();
  for (const Scope* scope = &context.scope;
       name != nullptr && name->path.size() == 1 && scope != nullptr; scope = scope->parent()) {
    const RangeVariable* range = scope->FindRange(name->path[0].name);
    if (range != nullptr && range->value == nullptr) {
      NamedColumns columns = VisibleColumns(range->columns);
      for (NamedColumn& column : columns)
        column.value = context.analyzer.Capture(column.value, *scope);
      return columns;
    }
    if (range != nullptr || scope->FindColumn(name->path[0]) != nullptr) break;
  }
  const ExprPtr value = Resolve(context, e);
  if (value->type.fields().empty())
    FailAt(e.position, "Dot-star is not supported for type %s", value->type.ToString());
  return ColumnsOfValue(value, "");
}

}  // namespace bqemu::analysis
