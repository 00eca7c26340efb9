#include <algorithm>
#include <cmath>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/column/compare.h"
#include "bqemu/eval/compiler.h"

namespace bqemu::analysis {
namespace {

using BoundKind = ast::FrameBound::Kind;

// Adds what `spec` inherits. A named window may build only on those before it.
ast::WindowSpec Complete(const ast::WindowSpec& spec, std::span<const ast::NamedWindow> named) {
  if (!spec.base) return spec;
  CheckStack();
  const auto base = std::ranges::find_last_if(named, [&](const ast::NamedWindow& window) {
                      return EqualsIgnoreCase(window.name.name, spec.base.name);
                    }).begin();
  if (base == named.end())
    FailAt(spec.base.position, "Unrecognized window alias %s", spec.base.name);
  ast::WindowSpec whole = Complete(*base->spec, {named.begin(), base});
  if (!spec.partition_by.empty())
    FailAt(spec.position, "If a window has a referenced window, it cannot contain PARTITION BY");
  if (!spec.order_by.empty()) {
    if (!whole.order_by.empty() || whole.frame)
      FailAt(spec.position,
             "ORDER BY cannot be added to a referenced window that has one, or a window frame");
    whole.order_by = spec.order_by;
  }
  if (spec.frame && whole.frame)
    FailAt(spec.position,
           "A window and the window that it references cannot both have a window frame clause");
  if (spec.frame) whole.frame = spec.frame;
  return whole;
}

Value ResolveOffset(const Context& context, const ast::Expr& written, const Type& type) {
  const ExprPtr offset = Resolve({context.analyzer, context.scope, "window frame"}, written);
  if (!offset->is_invariant() || offset->reads_state)
    FailAt(written.position, "Window framing expression must be a literal or parameter");
  if (!Coerces(*offset, type)) {
    FailAt(written.position, "Window framing expression has type %s that cannot coerce to %s",
           offset->type.ToString(), type.ToString());
  }
  Value value = EvaluateToValue(*Convert(context.analyzer, offset, type), context.analyzer.run);
  if (value.is_null()) FailAt(written.position, "Window framing expression cannot be NULL");
  const std::string text = value.ToString();
  if ((text.starts_with('-') && text != "-0.0") || text == "nan") {
    FailAt(written.position,
           "Window frame offset for PRECEDING or FOLLOWING must not be negative or NaN, but was %s",
           text);
  }
  return value;
}

WindowFrame ResolveFrame(const Context& context, const ast::Frame& written,
                         const std::vector<SortKey>& order) {
  if (written.start.kind == BoundKind::kUnboundedFollowing)
    FailAt(written.position, "Starting window frame boundary cannot be UNBOUNDED FOLLOWING");
  if (written.end.kind == BoundKind::kUnboundedPreceding)
    FailAt(written.position, "Ending window frame boundary cannot be UNBOUNDED PRECEDING");
  if (written.start.kind > written.end.kind)
    FailAt(written.position, "Starting window framing expression cannot come after the ending one");
  const bool is_whole = written.start.kind == BoundKind::kUnboundedPreceding &&
                        written.end.kind == BoundKind::kUnboundedFollowing;
  if (written.by_range && order.empty() && !is_whole) {
    FailAt(written.position,
           "A RANGE-based window without an ORDER BY clause must be UNBOUNDED in both directions");
  }
  const auto resolve = [&](const ast::FrameBound& bound) -> WindowFrame::Bound {
    if (bound.offset == nullptr) return {bound.kind};
    if (written.by_range && order.size() != 1)
      FailAt(written.position,
             "A RANGE-based window with OFFSET PRECEDING or OFFSET FOLLOWING boundaries must have "
             "exactly one ORDER BY key");
    const Type type = written.by_range ? order[0].value->type : TypeKind::kInt64;
    if (!type.is_number())
      FailAt(written.position,
             "ORDER BY key must be numeric in a RANGE-based window with OFFSET PRECEDING or OFFSET "
             "FOLLOWING boundaries, but has type %s",
             type.ToString());
    return {bound.kind, ResolveOffset(context, *bound.offset, type)};
  };
  return {written.by_range, resolve(written.start), resolve(written.end)};
}

void CheckWindowAllowed(const Function& function, const ast::Call& call,
                        const ast::WindowSpec& spec, Position position) {
  const std::string& name = function.name;
  const bool is_aggregate = function.kind == Function::Kind::kAggregate;
  if (function.has(Function::kNoOver))
    FailAt(position, "Aggregate function %s does not support an OVER clause", name);
  if (call.where != nullptr || call.having != nullptr || !call.order_by.empty() ||
      call.limit != nullptr) {
    FailAt(
        position,
        "WHERE, HAVING, ORDER BY and LIMIT in arguments are not supported on analytic functions");
  }
  if (spec.order_by.empty() && function.has(Function::kRequiresOrder))
    FailAt(position, "Window ORDER BY is required for analytic function %s", name);
  if (!spec.order_by.empty() && (function.has(Function::kForbidsOrder) || call.distinct)) {
    FailAt(position, "Window ORDER BY is not allowed %s",
           call.distinct ? "if DISTINCT is specified" : "for analytic function " + name);
  }
  if (spec.frame && !is_aggregate && !function.has(Function::kFrame)) {
    FailAt(spec.frame->position, "Window framing clause is not allowed for analytic function %s",
           name);
  }
}

bool SameWindow(const op::Window& a, const op::Window& b) {
  return std::ranges::equal(a.partition_by, b.partition_by, SameExprEqual()) &&
         std::ranges::equal(a.order_by, b.order_by, [](const SortKey& x, const SortKey& y) {
           return x.order == y.order && SameExpr(*x.value, *y.value);
         });
}

}  // namespace

ExprPtr PartitionKeyOf(const ExprPtr& value, Position position) {
  if (!value->type.SupportsOrdering() || value->type.is(TypeKind::kFloat64)) {
    FailAt(position, "Partitioning by expressions of type %s is not allowed",
           KindName(value->type.kind()));
  }
  return CollationKey(value);
}

op::Window ResolveWindow(const Context& context, const ast::WindowSpec& spec) {
  op::Window window;
  for (const ast::Expr* written : spec.partition_by)
    window.partition_by.push_back(PartitionKeyOf(Resolve(context, *written), written->position));
  for (const ast::OrderItem& item : spec.order_by)
    window.order_by.push_back(MakeSortKey(Resolve(context, *item.expr), item));
  return window;
}

ExprPtr ResolveWindowCall(const Context& context, const Function& function, const ast::Call& call,
                          Position position) {
  if (context.windowing == nullptr ||
      (context.windowing->of_match != nullptr && call.over != context.windowing->of_match))
    FailAt(position, "Analytic function not allowed in %s", context.clause);
  Windowing& windowing = *context.windowing;
  const ast::WindowSpec spec = Complete(*call.over, windowing.named);
  CheckWindowAllowed(function, call, spec, position);

  const Context inner{context.analyzer, context.scope,
                      "the arguments or window of another analytic function", context.aggregation};
  WindowCall planned{ResolveCallAndModifiers(inner, function, call, position)};
  op::Window window = ResolveWindow(inner, spec);
  if (spec.frame) {
    planned.frame = ResolveFrame(context, *spec.frame, window.order_by);
  } else if (!window.order_by.empty()) {
    planned.frame = {
        .by_range = function.kind == Function::Kind::kAggregate || function.has(Function::kFrame),
        .end = {BoundKind::kCurrentRow}};
  }

  planned.call.result = context.analyzer.NewColumn(planned.call.result.type);
  windowing.results.insert(planned.call.result.id);
  auto same = std::ranges::find_if(
      windowing.windows, [&](const op::Window& other) { return SameWindow(window, other); });
  if (same == windowing.windows.end()) same = windowing.windows.insert(same, std::move(window));
  return MakeRef(same->calls.emplace_back(std::move(planned)).call.result, position);
}

}  // namespace bqemu::analysis
