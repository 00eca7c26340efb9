#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"

// SQL functions of all kinds. A body is analyzed afresh for each call, with that call's types.

namespace bqemu::analysis {
namespace {

using enum ObjectKind;

// The written argument for each parameter. With `piped`, the first table parameter gets null.
std::vector<const ast::Expr*> MatchArguments(const Routine& routine, const ast::Call& call,
                                             bool piped, Position position) {
  const std::vector<ast::RoutineParameter>& parameters = routine.syntax->parameters;
  const size_t fed = piped ? std::ranges::find_if(parameters, &ast::RoutineParameter::is_table) -
                                 parameters.begin()
                           : SIZE_MAX;
  if (call.arguments.size() + (piped ? 1 : 0) != parameters.size() || fed == parameters.size()) {
    FailAt(position,
           "No matching signature for function %s: number of arguments does not match; it takes %d "
           "but got %d",
           routine.name.name, parameters.size(), call.arguments.size() + (piped ? 1 : 0));
  }
  std::vector<const ast::Expr*> matched(parameters.size());
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const ast::NamedExpr& argument = call.arguments[i];
    size_t index = i + (i >= fed ? 1 : 0);
    if (argument.name) {
      index = std::ranges::find_if(parameters,
                                   [&](const auto& p) {
                                     return EqualsIgnoreCase(p.name.name, argument.name.name);
                                   }) -
              parameters.begin();
    }
    if (index == parameters.size() || index == fed || matched[index] != nullptr) {
      FailAt(argument.expr->position,
             "No matching signature for function %s: named argument %s is unknown or given twice",
             routine.name.name, argument.name.name);
    }
    matched[index] = argument.expr;
  }
  return matched;
}

ExprPtr ResolveArgument(const Context& context, const Routine& routine, size_t index,
                        const ast::Expr& written) {
  ExprPtr value = Resolve(context, written);
  if (const std::optional<Type>& type = routine.parameter_types[index]) {
    if (!Coerces(*value, *type)) {
      FailAt(written.position,
             "No matching signature for function %s: argument %d has type %s, which does not "
             "coerce to %s",
             routine.name.name, index + 1, value->type.ToString(), type->ToString());
    }
    value = Convert(context.analyzer, value, *type);
  }
  // In the body it is a value of its type, and no longer a literal.
  return value->value() != nullptr ? MakeExpr(value->type, expr::Constant{*value->value()}) : value;
}

ExprPtr ResolveBody(const Context& context, const Routine& routine) {
  const ast::Expr& written = *std::get<const ast::Expr*>(routine.syntax->body);
  ExprPtr body = Resolve(context, written);
  if (!routine.result_type) return body;
  if (!Coerces(*body, *routine.result_type)) {
    FailAt(written.position,
           "Function declared to return %s but the function body produces incompatible type %s",
           routine.result_type->ToString(), body->type.ToString());
  }
  return Convert(context.analyzer, body, *routine.result_type);
}

// Picks and coerces columns by name, as TABLE<...> declares them.
void ConformTo(Analyzer& analyzer, Relation& relation, const Type& declared, Position position) {
  NamedColumns columns;
  for (const Field& field : declared.fields()) {
    const NamedColumn* found = FindColumn(relation.names.columns, {field.name, position});
    if (found == nullptr) FailAt(position, "Required column \"%s\" not found in table", field.name);
    const ExprPtr& value = found->literal != nullptr ? found->literal : found->value;
    if (!Coerces(*value, field.type)) {
      FailAt(position, "Column %s has type %s, which does not coerce to the declared %s",
             field.name, value->type.ToString(), field.type.ToString());
    }
    columns.push_back({field.name, Convert(analyzer, value, field.type)});
  }
  relation = Project(analyzer, std::move(relation.plan), std::move(columns));
}

Relation ResolveTableBody(Analyzer& analyzer, const Routine& routine, const Scope& scope) {
  const ast::Query& query = *std::get<const ast::Query*>(routine.syntax->body);
  Relation result = ResolveQuery(analyzer, query, scope);
  if (routine.result_type) ConformTo(analyzer, result, *routine.result_type, query.position);
  return result;
}

}  // namespace

void InDefinition(const Scope& user, const ObjectName& name, bool is_function, Position position,
                  absl::FunctionRef<void(const Scope&)> analyze) {
  Surroundings own{user.surroundings().defaults, nullptr, nullptr, user.surroundings().nesting + 1,
                   is_function};
  if (!name.in.is_temporary())
    own.defaults = {name.in.project, {name.in.project, is_function ? name.in.dataset : ""}, false};
  if (own.nesting > kMaxViewNesting) {
    FailAt(position,
           "Too many nested views or persistent user-defined functions, or a recursive reference "
           "to %s; the limit is %d",
           name.ToString(), kMaxViewNesting);
  }
  const Scope root(own, user.depth() + 1);
  try {
    analyze(root);
  } catch (const Error& error) {
    if (!position || !error.catchable() || error.message().starts_with("Too many nested")) throw;
    Throw(error.reason(),
          absl::StrFormat("Invalid definition of %s: %s", name.ToPath(), error.Describe()),
          position);
  }
}

ExprPtr ResolveRoutineCall(const Context& context, const Routine& routine, const ast::Call& call,
                           Position position) {
  Analyzer& analyzer = context.analyzer;
  const bool is_aggregate = routine.kind() == kAggregateFunction;
  if (!is_aggregate && routine.kind() != kFunction)
    FailAt(position, "Function not found: %s is a %s", routine.name.name,
           ObjectKindName(routine.kind()));
  RejectModifiers(call, routine.name.name, position);
  if (call.safe) FailAt(position, "SAFE with function %s is not supported", routine.name.name);
  if (is_aggregate && context.aggregation == nullptr)
    FailAt(position, "Aggregate function %s not allowed in %s", routine.name.name, context.clause);

  // The query aggregates even if the body has no aggregate in it.
  if (is_aggregate) context.aggregation->results.insert(analyzer.NewColumn({}).id);

  // Each argument is evaluated once. Those of an aggregate go to the aggregates in its body.
  const std::vector<const ast::Expr*> written = MatchArguments(routine, call, false, position);
  expr::Let let{.routine = is_aggregate ? nullptr : &routine};
  Exprs arguments;
  Names names;
  for (size_t i = 0; i < written.size(); ++i) {
    const ast::RoutineParameter& parameter = routine.syntax->parameters[i];
    ExprPtr value = ResolveArgument(context, routine, i, *written[i]);
    if (parameter.not_aggregate && !value->is_invariant())
      FailAt(written[i]->position, "Argument %s is NOT AGGREGATE, so it must be constant",
             parameter.name.name);
    if (!is_aggregate) {
      const PlanColumn bound = analyzer.NewColumn(value->type);
      let.ids.push_back(bound.id);
      arguments.push_back(value);
      if (value->value() == nullptr) value = MakeRef(bound);
    }
    names.columns.push_back({parameter.name.name, std::move(value)});
  }
  InDefinition(context.scope, routine.name, true, position, [&](const Scope& root) {
    const Scope scope(root, &names, analyzer.level());
    arguments.push_back(ResolveBody(
        {analyzer, scope, "SQL function body", is_aggregate ? context.aggregation : nullptr},
        routine));
  });
  Type type = arguments.back()->type;
  return MakeExpr(std::move(type), std::move(let), std::move(arguments), position);
}

Relation ResolveTableArgument(const Context& context, const ast::Expr& written) {
  if (const auto* table = written.As<ast::TableArgument>()) {
    return ResolveTableName(context.analyzer, {table->path}, context.scope);
  }
  const auto* subquery = written.As<ast::Subquery>();
  if (subquery == nullptr || subquery->kind != ast::Subquery::Kind::kScalar)
    FailAt(written.position, "This argument must be a TABLE or a subquery");
  return ResolveQuery(context.analyzer, *subquery->query, context.scope);
}

namespace {

// The table is analyzed already, and what it has in it is not known. If it may use an outer column,
// that analysis serves one reference, outside any subquery.
void DefineAsPiped(Analyzer& analyzer, CommonTable& table, const Scope& scope, Piped piped) {
  if (!analyzer.HasCaptures()) return ShareAs(analyzer, table, std::move(piped.relation), true);
  table.state = CommonTable::State::kCorrelated;
  table.resolve = [&analyzer, &scope, piped = std::move(piped), level = analyzer.level(),
                   is_used = false]() mutable {
    if (analyzer.level() != level || std::exchange(is_used, true)) return piped.resolve_again();
    analyzer.shallowest_use = std::min(analyzer.shallowest_use, scope.depth());
    return std::move(piped.relation);
  };
}

}  // namespace

Relation ResolveTableRoutine(Analyzer& analyzer, const Routine& routine, const ast::Call& call,
                             Piped* piped, const Scope& scope, Position position) {
  if (routine.kind() != kTableFunction)
    FailAt(position, "Table-valued function not found: %s is a %s", routine.name.name,
           ObjectKindName(routine.kind()));
  const Context context{analyzer, scope, "a table function's arguments"};
  const std::vector<const ast::Expr*> written =
      MatchArguments(routine, call, piped != nullptr, position);
  Names names;
  std::vector<CommonTable> tables;
  for (size_t i = 0; i < written.size(); ++i) {
    const ast::RoutineParameter& parameter = routine.syntax->parameters[i];
    if (!parameter.is_table) {
      names.columns.push_back(
          {parameter.name.name, ResolveArgument(context, routine, i, *written[i])});
      continue;
    }
    const auto conform = [&, i](Relation table) {
      if (const std::optional<Type>& declared = routine.parameter_types[i])
        ConformTo(analyzer, table, *declared, position);
      return Seal(analyzer, std::move(table));
    };
    CommonTable& table = tables.emplace_back(CommonTable{parameter.name.name});
    if (written[i] == nullptr) {
      DefineAsPiped(analyzer, table, scope, {conform(std::move(piped->relation)), [=] {
                                               return conform(piped->resolve_again());
                                             }});
    } else {
      DefineAs(analyzer, table, scope,
               [&, conform, i] { return conform(ResolveTableArgument(context, *written[i])); });
    }
  }
  Relation result;
  InDefinition(scope, routine.name, true, position, [&](const Scope& root) {
    Scope inner(root, &names, analyzer.level());
    for (CommonTable& table : tables) inner.AddTable({table.name}) = std::move(table);
    result = ResolveTableBody(analyzer, routine, inner);
  });
  return result;
}

}  // namespace bqemu::analysis

namespace bqemu {

void CheckFunction(const Routine& function, const AnalysisInput& input) {
  using namespace analysis;  // NOLINT(google-build-using-namespace)
  if (!std::ranges::all_of(function.parameter_types, &std::optional<Type>::has_value)) return;
  Analyzer analyzer(input);
  InDefinition(analyzer.root(), function.name, true, {}, [&](const Scope& root) {
    Names names;

    Scope scope(root, &names, 0);
    for (size_t i = 0; i < function.parameter_types.size(); ++i) {
      const ast::RoutineParameter& parameter = function.syntax->parameters[i];
      const Type& type = *function.parameter_types[i];
      // A stand-in that passes for a constant wherever a call's argument might be one.
      const ExprPtr stand_in = MakeExpr(type, expr::Variable{});
      if (parameter.is_table) {
        ShareAs(analyzer, scope.AddTable(parameter.name),
                Project(analyzer, {}, ColumnsOfValue(stand_in, "")), false);
      } else if (function.kind() == ObjectKind::kAggregateFunction && !parameter.not_aggregate) {
        names.columns.push_back({parameter.name.name, MakeRef(analyzer.NewColumn(type))});
      } else {
        names.columns.push_back({parameter.name.name, stand_in});
      }
    }
    if (function.kind() == ObjectKind::kTableFunction) {
      ResolveTableBody(analyzer, function, scope);
      return;
    }
    Aggregation aggregation;
    const bool is_aggregate = function.kind() == ObjectKind::kAggregateFunction;
    const ExprPtr body = ResolveBody(
        {analyzer, scope, "SQL function body", is_aggregate ? &aggregation : nullptr}, function);
    if (!UsesOnly(*body, aggregation.results)) {
      FailAt(std::get<const ast::Expr*>(function.syntax->body)->position,
             "An aggregate function's body must aggregate each argument that is not marked NOT "
             "AGGREGATE");
    }
  });
}

}  // namespace bqemu
