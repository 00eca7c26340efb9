#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "bqemu/analyzer/analyzer.h"

// The analysis of expressions: what its files need of one another, and queries need of them.

namespace bqemu::analysis {

// expressions.cc
ExprPtr Resolve(const Context& context, const ast::Expr& e);
ExprPtr ResolveCondition(const Context& context, const ast::Expr& e);
ExprPtr ResolveField(const Context& context, ExprPtr operand, const ast::Identifier& field);
std::string ImplicitAlias(const ast::Expr& e);

// For LIMIT and the like: an INT64 that is known now and is not negative.
size_t ResolveCount(const Context& context, const ast::Expr& e, std::string_view what);

// `body`, given a stand-in for `e` that it may use many times though `e` is evaluated once.
ExprPtr Share(Analyzer& analyzer, const ExprPtr& e,
              absl::FunctionRef<ExprPtr(const ExprPtr&)> body);

// names.cc
ExprPtr ResolveName(const Context& context, const ast::Path& path);
ExprPtr TryResolveInScope(const Context& context,
                          const ast::Path& path);  // Null if its head is unknown.
ExprPtr ResolveParameter(const Context& context, const ast::Parameter& parameter,
                         Position position);
ExprPtr ResolveSystemVariable(const Context& context, const ast::Path& path, Position position);

// The columns of `e`.*: of a range variable or of a STRUCT.
NamedColumns ExpandStar(const Context& context, const ast::Expr& e);

// literals.cc
ExprPtr ResolveLiteral(const ast::Literal& literal, Position position);
ExprPtr ResolveTypedLiteral(const Context& context, const ast::TypedLiteral& literal,
                            Position position);
ExprPtr ResolveInterval(const Context& context, const ast::Interval& interval, Position position);
ExprPtr ResolveIntervalAmount(const Context& context, const ast::Expr& amount);
ExprPtr ResolveArray(const Context& context, const ast::ArrayConstructor& array, Position position);
ExprPtr ResolveStruct(const Context& context, const ast::StructConstructor& node,
                      Position position);
ExprPtr MakeArray(Analyzer& analyzer, const Type& element, Exprs elements);

// conversions.cc
Operand OperandOf(const Expr& e);
bool Coerces(const Expr& e, const Type& to);
ExprPtr Convert(Analyzer& analyzer, const ExprPtr& e, const Type& to,
                bool safe = false);  // Any valid cast.
ExprPtr ResolveCast(const Context& context, const ast::Cast& cast, Position position);

// Coerces them all to their supertype, and returns it; or leaves them and returns nothing.
std::optional<Type> Unify(Analyzer& analyzer, std::span<ExprPtr> exprs);
std::string DescribeTypes(std::span<const ExprPtr> exprs);

// The collation that the STRINGs among `exprs` have, if any. Fails if they have two.
std::string CommonCollation(std::span<const ExprPtr> exprs);

// What to compare in the place of `e`, which is `e` itself unless there is a collation.
ExprPtr CollationKey(const ExprPtr& e, const Type& collated);
inline ExprPtr CollationKey(const ExprPtr& e) { return CollationKey(e, e->type); }

// conditionals.cc
ExprPtr ResolveOperation(const Context& context, const ast::Operation& operation,
                         Position position);
ExprPtr ResolveCase(const Context& context, const ast::Case& node, Position position);
ExprPtr Compare(Analyzer& analyzer, std::string_view symbol, ExprPtr a, ExprPtr b,
                Position position);

// IF, COALESCE and the like. Null if `name`, in capitals, is none of them.
ExprPtr TryResolveSpecialForm(const Context& context, std::string_view name, const ast::Call& call,
                              Position position);

// subqueries.cc
ExprPtr ResolveSubquery(const Context& context, const ast::Subquery& subquery, Position position);
ExprPtr ResolveMembership(const Context& context, const ast::Membership& membership,
                          Position position);

// calls.cc
struct CallArgument {
  ExprPtr value;
  std::string_view name;
  bool is_date_part = false;
};

struct BoundArguments {
  const Overload* overload;
  Exprs values;
  Type result;
  std::string collation;
};

ExprPtr ResolveCall(const Context& context, const ast::Call& call, Position position);
ExprPtr ResolveExtract(const Context& context, const ast::Extract& extract, Position position);
std::vector<CallArgument> ResolveArguments(const Context& context, const Function& function,
                                           const ast::Call& call);
BoundArguments BindArguments(Analyzer& analyzer, const Function& function,
                             std::vector<CallArgument> arguments, Position position);
ExprPtr CallBuiltin(Analyzer& analyzer, std::string_view name, std::vector<CallArgument> arguments,
                    Position position, bool safe = false);
CallArgument DatePartArgument(const ast::Identifier& name);
void RejectModifiers(const ast::Call& call, std::string_view function, Position position);

// aggregate_calls.cc
ExprPtr ResolveAggregateCall(const Context& context, const Function& function,
                             const ast::Call& call, Position position);
ExprPtr ResolveExtremeBy(const Context& context, const ast::Call& call, bool max,
                         Position position);
ExprPtr ResolveGroupingCall(const Context& context, const ast::Call& call, Position position);
AggregateCall ResolveCallAndModifiers(const Context& context, const Function& function,
                                      const ast::Call& call, Position position);
SortKey MakeSortKey(const ExprPtr& value, const ast::OrderItem& item);

// window_calls.cc
ExprPtr PartitionKeyOf(const ExprPtr& value, Position position);
op::Window ResolveWindow(const Context& context, const ast::WindowSpec& spec);  // Without calls.
ExprPtr ResolveWindowCall(const Context& context, const Function& function, const ast::Call& call,
                          Position position);

// match_recognize.cc: PREV, FIRST and the like. Null if `name`, in capitals, is none of them here.
ExprPtr TryResolveMatchFunction(const Context& context, std::string_view name,
                                const ast::Call& call, Position position);

// routines.cc
ExprPtr ResolveRoutineCall(const Context& context, const Routine& routine, const ast::Call& call,
                           Position position);

// Analyzes the body of a view or routine, which has surroundings of its own. An error in it is
// reported at `position`, since its own lies in another text.
void InDefinition(const Scope& user, const ObjectName& name, bool is_function, Position position,
                  absl::FunctionRef<void(const Scope&)> analyze);

}  // namespace bqemu::analysis
