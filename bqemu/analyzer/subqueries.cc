#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"

// Expression subqueries, IN, and LIKE ANY and ALL.

namespace bqemu::analysis {
namespace {

using Kind = expr::Subquery::Kind;
using Test = ast::Membership::Test;

// Analyzes a subquery's plan one level down, noting what it takes from the levels above.
class SubqueryBuilder {
 public:
  explicit SubqueryBuilder(const Context& context)
      : analyzer_(context.analyzer),
        outer_(context.scope, nullptr, context.analyzer.level()),
        volatile_calls_(analyzer_.volatile_calls),
        table_reads_(analyzer_.table_reads) {
    analyzer_.EnterSubquery();
  }

  // An expression of the enclosing query, for use in the plan.
  ExprPtr Import(const ExprPtr& e) {
    const size_t shallowest = analyzer_.shallowest_use;
    ExprPtr imported = analyzer_.Capture(e, outer_);
    analyzer_.shallowest_use = shallowest;
    return imported;
  }

  bool is_correlated() const { return analyzer_.HasCaptures(); }

  ExprPtr Finish(Kind kind, Type type, Operator plan, const ExprPtr& result, Position position,
                 Exprs extra = {}) {
    const PlanColumn column = analyzer_.NewColumn(result->type);
    plan.Stack(op::Project{{{column.id, result}}});
    Analyzer::Captures captures = analyzer_.LeaveSubquery();
    expr::Subquery subquery{kind,
                            std::make_shared<const Operator>(std::move(plan)),
                            column,
                            std::move(captures.parameters),
                            std::nullopt,
                            analyzer_.volatile_calls > volatile_calls_,
                            analyzer_.table_reads > table_reads_};
    return MakeExpr(std::move(type), std::move(subquery),
                    extra.empty() ? std::move(captures.arguments) : std::move(extra), position);
  }

 private:
  Analyzer& analyzer_;
  Scope outer_;
  size_t volatile_calls_;
  size_t table_reads_;
};

// Its one column, as a literal if it is one.
ExprPtr SoleColumn(const Relation& relation, bool keeps_literal, std::string_view complaint,
                   Position position) {
  const NamedColumns columns = OutputsOf(relation);
  if (columns.size() != 1) FailAt(position, "%s", complaint);
  return keeps_literal && columns[0].literal != nullptr ? columns[0].literal : columns[0].value;
}

// The test of one candidate, such that the OR of them all is the answer or, for ALL, its negation.
ExprPtr TestCandidate(Analyzer& analyzer, const ast::Membership& membership, const ExprPtr& needle,
                      const ExprPtr& candidate, Position position) {
  if (membership.test == Test::kIn) return Compare(analyzer, "=", needle, candidate, position);
  const ExprPtr like = CallBuiltin(analyzer, "LIKE", {{needle}, {candidate}}, position);
  return membership.negated != (membership.test == Test::kLikeAll) ? MakeCall("NOT", {like}) : like;
}

void CheckEquality(const Type& type, Position position) {
  if (!type.SupportsEquality())
    FailAt(position, "IN is not defined for arguments of type %s", type.ToString());
}

ExprPtr ResolveOverList(const Context& context, const ast::Membership& membership,
                        const ExprPtr& needle, Position position) {
  Analyzer& analyzer = context.analyzer;
  Exprs all{needle};
  all.reserve(membership.list.size() + 1);
  for (const ast::Expr* item : membership.list) all.push_back(Resolve(context, *item));
  if (membership.test == Test::kIn) {
    const std::optional<Type> type = Unify(analyzer, all);
    if (!type) {
      FailAt(position, "No matching signature for operator IN for argument types %s and {%s}",
             needle->type.ToString(), DescribeTypes(std::span(all).subspan(1)));
    }
    CheckEquality(*type, position);
    if (std::all_of(all.begin() + 1, all.end(), std::mem_fn(&Expr::is_invariant))) {
      for (ExprPtr& e : all) e = CollationKey(e, *type);
      return MakeExpr(TypeKind::kBool, expr::In(), std::move(all), position);
    }
  }
  return Share(analyzer, all[0], [&](const ExprPtr& shared) {
    Exprs tests;
    for (const ExprPtr& item : std::span(all).subspan(1))
      tests.push_back(TestCandidate(analyzer, membership, shared, item, position));
    return MakeOr(std::move(tests));
  });
}

// `candidate` is a column of `plan`.
ExprPtr ResolveOverRows(Analyzer& analyzer, SubqueryBuilder& builder,
                        const ast::Membership& membership, const ExprPtr& needle, Operator plan,
                        const ExprPtr& candidate, Position position) {
  std::array pair{needle, candidate};
  if (membership.test == Test::kIn) {
    const std::optional<Type> type = Unify(analyzer, pair);
    if (!type) {
      FailAt(position, "No matching signature for operator IN for argument types %s and {%s}",
             needle->type.ToString(), candidate->type.ToString());
    }
    CheckEquality(*type, position);
    for (ExprPtr& side : pair) side = CollationKey(side, *type);
    if (!builder.is_correlated())
      return builder.Finish(Kind::kIn, TypeKind::kBool, std::move(plan), pair[1], position,
                            {pair[0]});
  }
  const ExprPtr test =
      TestCandidate(analyzer, membership, builder.Import(pair[0]), pair[1], position);
  return builder.Finish(Kind::kAny, TypeKind::kBool, std::move(plan), test, position);
}

ExprPtr ResolveOverArray(const Context& context, const ast::Membership& membership,
                         const ExprPtr& needle, Position position) {
  Analyzer& analyzer = context.analyzer;
  ExprPtr array = Resolve(context, *membership.array);
  if (OperandOf(*array).form >= Operand::Form::kUntypedNull && !needle->type.is_array())
    array = Convert(analyzer, array, Type::Array(needle->type));
  if (!array->type.is_array())
    FailAt(membership.array->position, "Second argument of IN UNNEST must be an array but was %s",
           array->type.ToString());
  const Type& element = array->type.element();
  if (membership.test == Test::kIn && array->is_invariant() && Coerces(*needle, element) &&
      !needle->type.HasCollation() && !element.HasCollation()) {
    CheckEquality(element, position);
    return MakeExpr(TypeKind::kBool, expr::In{true}, {Convert(analyzer, needle, element), array},
                    position);
  }
  SubqueryBuilder builder(context);
  const PlanColumn candidate = analyzer.NewColumn(element);
  Operator plan;
  plan.Stack(op::Unnest{builder.Import(array), candidate});
  return ResolveOverRows(analyzer, builder, membership, needle, std::move(plan), MakeRef(candidate),
                         position);
}

ExprPtr ResolveOverQuery(const Context& context, const ast::Membership& membership,
                         const ExprPtr& needle, Position position) {
  SubqueryBuilder builder(context);
  Relation relation = ResolveQuery(context.analyzer, *membership.query, context.scope);
  const ExprPtr candidate =
      SoleColumn(relation, true, "Subquery of type IN must have only one output column",
                 membership.query->position);
  return ResolveOverRows(context.analyzer, builder, membership, needle, std::move(relation.plan),
                         candidate, position);
}

}  // namespace

ExprPtr ResolveSubquery(const Context& context, const ast::Subquery& subquery, Position position) {
  SubqueryBuilder builder(context);
  Relation relation = ResolveQuery(context.analyzer, *subquery.query, context.scope);
  if (subquery.kind == ast::Subquery::Kind::kExists) {
    return builder.Finish(Kind::kExists, TypeKind::kBool, std::move(relation.plan),
                          MakeConstant(Value(true)), position);
  }
  const bool is_array = subquery.kind == ast::Subquery::Kind::kArray;
  const ExprPtr result =
      SoleColumn(relation, false,
                 absl::StrFormat("%s subquery cannot have more than one column unless using SELECT "
                                 "AS STRUCT to build STRUCT values",
                                 is_array ? "ARRAY" : "Scalar"),
                 position);
  if (is_array && result->type.is_array()) {
    FailAt(
        position,
        "Cannot use array subquery with column of type %s because nested arrays are not supported",
        result->type.ToString());
  }
  return builder.Finish(is_array ? Kind::kArray : Kind::kScalar,
                        is_array ? Type::Array(result->type) : result->type,
                        std::move(relation.plan), result, position);
}

ExprPtr ResolveMembership(const Context& context, const ast::Membership& membership,
                          Position position) {
  const ExprPtr needle = Resolve(context, *membership.needle);
  const auto resolve = membership.query != nullptr   ? ResolveOverQuery
                       : membership.array != nullptr ? ResolveOverArray
                                                     : ResolveOverList;
  const ExprPtr any = resolve(context, membership, needle, position);
  const bool negates =
      membership.test == Test::kIn ? membership.negated : membership.test == Test::kLikeAll;
  return negates ? MakeCall("NOT", {any}) : any;
}

}  // namespace bqemu::analysis
