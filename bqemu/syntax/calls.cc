#include <utility>

#include <absl/strings/str_split.h>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

// Function calls, with their modifiers and windows.

namespace bqemu::grammar {
namespace {

using BoundKind = ast::FrameBound::Kind;

ast::NamedExpr ParseArgument(Parser& p) {
  ast::NamedExpr argument{};
  if (p.AtIdentifier() && p.At("=>", 1)) {
    argument.name = p.ExpectIdentifier();
    p.Advance();
  }
  const Position position = p.position();
  if (p.AtAny({"TABLE", "MODEL"}) && p.AtIdentifier(1)) {
    p.Advance();
    argument.expr = p.Make(ast::Expr{position, ast::TableArgument{ParseObjectPath(p)}});
  } else if (p.At("->", p.At("(") ? p.PastParentheses(0) : 1)) {
    ast::Lambda lambda{p.At("(") ? ParseIdentifierList(p) : ast::Path{p.ExpectIdentifier()}};
    p.Expect("->");
    lambda.body = ParseExpression(p);
    argument.expr = p.Make(ast::Expr{position, std::move(lambda)});
  } else if (p.At("SELECT")) {
    FailAt(position,
           "Syntax error: Each function argument is an expression, not a query; to use a "
           "query as an expression, the query must be wrapped with additional parentheses "
           "to make it a scalar subquery expression");
  } else {
    argument.expr = ParseExpression(p);
  }
  return argument;
}

void ParseModifiers(Parser& p, ast::Call& call) {
  if (p.Take("IGNORE NULLS")) {
    call.ignore_nulls = true;
  } else if (p.Take("RESPECT NULLS")) {
    call.ignore_nulls = false;
  }
  if (p.Take("WHERE")) call.where = ParseExpression(p);
  if (p.At("GROUP")) NotImplemented("multi-level aggregation", p.position());
  if (p.Take("HAVING")) {
    call.having_max = p.Take("MAX");
    if (!call.having_max && !p.Take("MIN")) p.Expected("keyword MAX or keyword MIN");
    call.having = ParseExpression(p);
  }
  if (p.Take("ORDER BY")) call.order_by = p.List(ParseOrderItem);
  if (p.Take("LIMIT")) call.limit = ParseExpression(p);
}

ast::FrameBound ParseFrameBound(Parser& p) {
  if (p.Take("CURRENT ROW")) return {BoundKind::kCurrentRow};
  const ast::Expr* offset = p.Take("UNBOUNDED") ? nullptr : ParseExpression(p);
  if (p.Take("PRECEDING")) {
    return {offset != nullptr ? BoundKind::kPreceding : BoundKind::kUnboundedPreceding, offset};
  }
  if (!p.Take("FOLLOWING")) p.Expected("keyword FOLLOWING or keyword PRECEDING");
  return {offset != nullptr ? BoundKind::kFollowing : BoundKind::kUnboundedFollowing, offset};
}

ast::Frame ParseFrame(Parser& p) {
  ast::Frame frame{.position = p.position(), .by_range = p.At("RANGE")};
  p.Advance();
  const bool between = p.Take("BETWEEN");
  frame.start = ParseFrameBound(p);
  if (between) {
    p.Expect("AND");
    frame.end = ParseFrameBound(p);
  }
  return frame;
}

}  // namespace

ast::Call ParseCall(Parser& p, ast::Path function) {
  ast::Call call;
  for (const ast::Identifier& part : function) {
    for (std::string& piece : std::vector<std::string>(absl::StrSplit(part.name, '.'))) {
      call.function.push_back({std::move(piece), part.position});
    }
  }
  if (call.function.size() > 1 && EqualsIgnoreCase(call.function[0].name, "SAFE")) {
    call.safe = true;
    call.function.erase(call.function.begin());
  }
  p.Expect("(");
  call.distinct = p.Take("DISTINCT");
  call.star = p.Take("*");
  if (!call.star && !p.AtAny({")", "IGNORE", "RESPECT", "WHERE", "HAVING", "ORDER", "LIMIT"})) {
    call.arguments = p.List(ParseArgument);
  }
  ParseModifiers(p, call);
  p.Expect(")");
  if (p.Take("OVER")) call.over = ParseWindowSpec(p);
  return call;
}

const ast::WindowSpec* ParseWindowSpec(Parser& p) {
  ast::WindowSpec spec{.position = p.position()};
  const bool parenthesized = p.Take("(");
  if (!parenthesized || p.AtIdentifier()) spec.base = p.ExpectIdentifier();
  if (parenthesized) {
    if (p.Take("PARTITION BY")) spec.partition_by = p.List(ParseExpression);
    if (p.Take("ORDER BY")) spec.order_by = p.List(ParseOrderItem);
    if (p.AtAny({"ROWS", "RANGE"})) spec.frame = ParseFrame(p);
    p.Expect(")");
  }
  return p.Make(std::move(spec));
}

bool ParseSortDirection(Parser& p, ast::OrderItem& item) {
  item.descending = p.Take("DESC");
  const bool directed = item.descending || p.Take("ASC");
  if (!p.Take("NULLS")) return directed;
  item.nulls_first = p.Take("FIRST");
  if (!*item.nulls_first) p.Expect("LAST");
  return true;
}

ast::OrderItem ParseOrderItem(Parser& p) {
  ast::OrderItem item{ParseExpression(p)};
  if (p.Take("COLLATE")) item.collation = ParsePrimary(p);
  ParseSortDirection(p, item);
  return item;
}

}  // namespace bqemu::grammar
