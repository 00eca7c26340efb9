#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/base/limits.h"
#include "bqemu/syntax/grammar.h"

// What surrounds a SELECT: WITH, set operations, ORDER BY and LIMIT.

namespace bqemu::grammar {
namespace {

using Kind = ast::SetOperator::Kind;
using Matching = ast::SetOperator::Matching;

const ast::Query* ParseSetOperand(Parser& p) {
  if (p.At("(")) return ParseParenthesizedQuery(p);
  if (!p.At("SELECT")) p.Expected("\"(\" or keyword SELECT");
  return p.Make(ast::Query{.position = p.position(), .body = ParseSelect(p)});
}

bool SameColumns(const ast::Path& a, const ast::Path& b) {
  return std::ranges::equal(a, b, EqualsIgnoreCase, &ast::Identifier::name, &ast::Identifier::name);
}

ast::SetOperation ParseSetOperation(Parser& p, const ast::Query* first) {
  ast::SetOperation operation{ParseSetOperator(p), {first, ParseSetOperand(p)}};
  while (AtSetOperator(p)) {
    const Position position = p.position();
    const ast::SetOperator next = ParseSetOperator(p);
    if (next.kind != operation.op.kind || next.matching != operation.op.matching ||
        !SameColumns(next.columns, operation.op.columns)) {
      FailAt(position,
             "Syntax error: Different set operations cannot be used in the same query "
             "without using parentheses for grouping");
    }
    operation.inputs.push_back(ParseSetOperand(p));
  }
  return operation;
}

void ParseStandardBody(Parser& p, ast::Query& query) {
  const Position position = p.position();
  if (p.At("(")) {
    query.body = ParseParenthesizedQuery(p);
  } else if (p.At("SELECT")) {
    query.body = ParseSelect(p);
  } else if (query.with.tables.empty()) {
    p.Unexpected();
  } else {
    p.Expected("\"(\" or \",\" or keyword SELECT");
  }
  if (AtSetOperator(p)) {
    const auto* const* nested = std::get_if<const ast::Query*>(&query.body);
    query.body = ParseSetOperation(
        p, nested != nullptr
               ? *nested
               : p.Make(ast::Query{.position = position, .body = std::move(query.body)}));
  }
  if (p.Take("ORDER")) {
    p.Expect("BY");
    query.order_by.items = p.List(ParseOrderItem);
  }
  if (p.At("LIMIT")) query.limit = ParseLimit(p);
}

}  // namespace

bool AtQuery(const Parser& p, size_t ahead) {
  // In "((SELECT 1) + 1)" the inner parentheses hold a query, but the outer do not.
  // More of them than the limit on depth allows will be refused, whatever they hold.
  for (const size_t last = ahead + kMaxSyntaxDepth; ahead < last && p.At("(", ahead); ++ahead) {
    const size_t after = p.PastParentheses(ahead);
    if (!p.AtAny({")", "ORDER", "LIMIT", "|>", ";"}, after) && !p.At(TokenKind::kEnd, after) &&
        !AtSetOperator(p, after)) {
      return false;
    }
  }
  return p.AtAny({"SELECT", "FROM"}, ahead) || (p.At("WITH", ahead) && !p.At("(", ahead + 1));
}

bool AtSetOperator(const Parser& p, size_t ahead) {
  if (p.AtAny({"INNER", "FULL", "LEFT"}, ahead)) ++ahead;
  if (p.At("OUTER", ahead)) ++ahead;
  return p.AtAny({"UNION", "INTERSECT", "EXCEPT"}, ahead);
}

ast::SetOperator ParseSetOperator(Parser& p) {
  const Position position = p.position();
  std::optional<Matching> mode;
  if (p.Take("INNER")) {
    mode = Matching::kInner;
  } else if (p.Take("LEFT OUTER") || p.Take("LEFT")) {
    mode = Matching::kLeft;
  } else if (p.Take("FULL OUTER") || p.Take("FULL") || p.Take("OUTER")) {
    mode = Matching::kFull;
  }
  const std::string name = AsciiUpper(p.Advance().text);
  const bool all = p.Take("ALL");
  if (!all && !p.Take("DISTINCT")) p.Expected("keyword ALL or keyword DISTINCT");
  if (all && name != "UNION")
    FailAt(position, "%s ALL is not supported; use %s DISTINCT", name, name);

  ast::SetOperator op;
  if (!all)
    op.kind = name == "UNION"    ? Kind::kUnionDistinct
              : name == "EXCEPT" ? Kind::kExcept
                                 : Kind::kIntersect;
  if (p.Take("BY NAME")) {
    op.matching = mode.value_or(Matching::kStrict);
    if (p.Take("ON")) op.columns = ParseIdentifierList(p);
  } else if (p.AtAny({"STRICT", "CORRESPONDING"})) {
    const bool strict = p.Take("STRICT");
    if (strict && mode)
      FailAt(position, "STRICT cannot be used with an outer mode in set operations");
    p.Expect("CORRESPONDING");
    op.matching = strict ? Matching::kStrict : mode.value_or(Matching::kInner);
    if (p.Take("BY")) op.columns = ParseIdentifierList(p);
  } else if (mode) {
    FailAt(position, "An INNER, LEFT or FULL set operation requires BY NAME or CORRESPONDING");
  }
  return op;
}

ast::WithClause ParseWithClause(Parser& p) {
  p.Expect("WITH");
  ast::WithClause with{.recursive = p.Take("RECURSIVE")};
  do {
    if (!with.tables.empty() && p.AtAny({"SELECT", "FROM"})) {
      FailAt(p.position(),
             "Syntax error: Trailing comma after the WITH clause before the main query is not "
             "allowed");
    }
    ast::Identifier name = p.ExpectIdentifier();
    p.Expect("AS");
    with.tables.push_back({std::move(name), ParseParenthesizedQuery(p)});
  } while (p.Take(",") && !p.At("|>"));
  return with;
}

ast::Limit ParseLimit(Parser& p) {
  p.Expect("LIMIT");
  return {ParseExpression(p), p.Take("OFFSET") ? ParseExpression(p) : nullptr};
}

const ast::Query* ParseQuery(Parser& p) {
  Parser::Nesting nesting(p);
  ast::Query& query = *p.Make(ast::Query{.position = p.position()});
  if (p.At("WITH")) query.with = ParseWithClause(p);
  if (p.Take("FROM")) {
    query.body = ParseFromClause(p);
  } else if (p.At("(") && p.At("AS", p.PastParentheses(0)) &&
             p.At("|>", p.PastParentheses(0) + 2)) {
    query.body = ParseTablePrimary(p);
  } else {
    ParseStandardBody(p, query);
  }
  while (p.Take("|>")) {
    nesting.Deepen();
    query.pipes.push_back(ParsePipeOperator(p));
  }
  return &query;
}

const ast::Query* ParseParenthesizedQuery(Parser& p) {
  p.Expect("(");
  const ast::Query* query = ParseQuery(p);
  p.Expect(")");
  return query;
}

}  // namespace bqemu::grammar
