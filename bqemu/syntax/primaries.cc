#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

// The expressions that operators take as operands.

namespace bqemu::grammar {
namespace {

using ast::Expr;
using Node = decltype(Expr::node);
using LiteralKind = ast::Literal::Kind;

// Neighbouring literals are one.
std::string ParseQuotedChunks(Parser& p) {
  const TokenKind kind = p.Peek().kind;
  std::string text = p.Advance().value;
  while (p.At(TokenKind::kString) || p.At(TokenKind::kBytes)) {
    if (!p.At(kind)) {
      FailAt(p.position(), "Syntax error: string and bytes literals cannot be concatenated");
    }
    if (p.Touches()) {
      FailAt(
          p.position(),
          "Syntax error: concatenated string literals must be separated by whitespace or comments");
    }
    text += p.Advance().value;
  }
  return text;
}

Node ParseCase(Parser& p) {
  ast::Case node;
  if (!p.At("WHEN")) node.operand = ParseExpression(p);
  p.Expect("WHEN");
  do {
    const Expr* condition = ParseExpression(p);
    p.Expect("THEN");
    node.branches.emplace_back(condition, ParseExpression(p));
  } while (p.Take("WHEN"));
  if (p.Take("ELSE")) node.otherwise = ParseExpression(p);
  p.Expect("END");
  return node;
}

Node ParseCast(Parser& p) {
  ast::Cast cast{.safe = !p.At("CAST")};
  p.Advance();
  p.Expect("(");
  cast.operand = ParseExpression(p);
  p.Expect("AS");
  cast.type = ParseType(p);
  if (p.Take("FORMAT")) {
    cast.format = ParseExpression(p);
    if (p.Take("AT TIME ZONE")) cast.time_zone = ParseExpression(p);
  }
  p.Expect(")");
  return cast;
}

Node ParseExtract(Parser& p) {
  ast::Extract extract;
  p.Expect("(");
  extract.part = ParseExpression(p);
  p.Expect("FROM");
  extract.operand = ParseExpression(p);
  if (p.Take("AT TIME ZONE")) extract.time_zone = ParseExpression(p);
  p.Expect(")");
  return extract;
}

Node ParseInterval(Parser& p) {
  ast::Interval interval{ParseExpression(p), p.ExpectIdentifier()};
  if (p.Take("TO")) interval.last_part = p.ExpectIdentifier();
  return interval;
}

Node ParseArray(Parser& p) {
  if (p.At("ARRAY") && p.At("(", 1)) {
    p.Advance();
    return ast::Subquery{ast::Subquery::Kind::kArray, ParseParenthesizedQuery(p)};
  }
  ast::ArrayConstructor array;
  if (p.At("<", 1)) {
    array.type = ParseType(p);
  } else {
    p.Take("ARRAY");
  }
  p.Expect("[");
  if (!p.At("]")) array.elements = p.List(ParseExpression);
  if (!p.Take("]")) p.Expected("\",\" or \"]\"");
  return array;
}

Node ParseStruct(Parser& p) {
  ast::StructConstructor node;
  if (p.At("(", 1)) {
    p.Advance();
  } else {
    node.type = ParseType(p);
  }
  node.fields = p.ParenthesizedList(
      [](Parser& in) {
        return ast::NamedExpr{ParseExpression(in),
                              in.At("AS") ? ParseOptionalAlias(in) : ast::Identifier()};
      },
      true);
  return node;
}

Node ParseWith(Parser& p) {
  ast::With with;
  p.Expect("(");
  do {
    ast::Identifier name = p.ExpectIdentifier();
    p.Expect("AS");
    with.bindings.push_back({ParseExpression(p), std::move(name)});
    p.Expect(",");
  } while (p.AtIdentifier() && p.At("AS", 1));
  with.result = ParseExpression(p);
  p.Expect(")");
  return with;
}

const Expr* ParseParenthesized(Parser& p) {
  const Position position = p.position();
  if (AtQuery(p, 1)) {
    return p.Make(
        Expr{position, ast::Subquery{ast::Subquery::Kind::kScalar, ParseParenthesizedQuery(p)}});
  }
  p.Expect("(");
  const std::vector<const Expr*> items = p.List(ParseExpression);
  if (!p.Take(")")) p.Expected("\",\"");
  if (items.size() == 1) return p.Make(Expr{items[0]->position, items[0]->node, true});
  ast::StructConstructor tuple{.is_tuple = true};
  for (const Expr* item : items) tuple.fields.push_back({item, {}});
  return p.Make(Expr{position, std::move(tuple)});
}

Node ParseNameOrCall(Parser& p) {
  if (p.At(TokenKind::kString, 1) && p.AtAny({"DATE", "TIME", "DATETIME", "TIMESTAMP", "NUMERIC",
                                              "DECIMAL", "BIGNUMERIC", "BIGDECIMAL", "JSON"})) {
    return ast::TypedLiteral{ParseType(p), ParseStringLiteral(p)};
  }
  if (p.At("SAFE_CAST") && p.At("(", 1)) return ParseCast(p);
  ast::Path path = ParsePath(p);
  if (p.At("(")) return ParseCall(p, std::move(path));
  return ast::Name{std::move(path)};
}

Node ParseKeywordExpression(Parser& p) {
  const Position position = p.position();
  if (p.Take("NULL")) return ast::Literal{LiteralKind::kNull};
  if (p.AtAny({"TRUE", "FALSE"}))
    return ast::Literal{LiteralKind::kBool, AsciiLower(p.Advance().text)};
  if (p.Take("CASE")) return ParseCase(p);
  if (p.At("CAST")) return ParseCast(p);
  if (p.Take("EXTRACT")) return ParseExtract(p);
  if (p.Take("INTERVAL")) return ParseInterval(p);
  if (p.At("ARRAY")) return ParseArray(p);
  if (p.At("STRUCT")) return ParseStruct(p);
  if (p.Take("EXISTS"))
    return ast::Subquery{ast::Subquery::Kind::kExists, ParseParenthesizedQuery(p)};
  if (p.At("RANGE") && p.At("<", 1)) return ast::TypedLiteral{ParseType(p), ParseStringLiteral(p)};
  if (p.At("(", 1) && p.Take("WITH")) return ParseWith(p);
  if (p.At("(", 1) && p.AtAny({"IF", "LEFT", "RIGHT", "RANGE", "GROUPING", "COLLATE"})) {
    return ParseCall(p, {{std::string(p.Advance().text), position}});
  }
  p.Unexpected();
}

Node ParseSymbolExpression(Parser& p) {
  if (p.At("[")) return ParseArray(p);
  if (p.Take("?")) return ast::Parameter{.ordinal = p.NextParameterOrdinal()};
  if (p.Take("@")) return ast::Parameter{p.ExpectIdentifier().name};
  if (p.Take("@@")) return ast::SystemVariable{ParsePath(p)};
  p.Unexpected();
}

Node ParseNode(Parser& p) {
  switch (p.Peek().kind) {
    case TokenKind::kInteger:
      return ast::Literal{LiteralKind::kInteger, std::string(p.Advance().text)};
    case TokenKind::kFloat:
      return ast::Literal{LiteralKind::kFloat, std::string(p.Advance().text)};
    case TokenKind::kString:
      return ast::Literal{LiteralKind::kString, ParseQuotedChunks(p)};
    case TokenKind::kBytes:
      return ast::Literal{LiteralKind::kBytes, ParseQuotedChunks(p)};
    case TokenKind::kWord:
    case TokenKind::kQuotedIdentifier:
      return ParseNameOrCall(p);
    case TokenKind::kReserved:
      return ParseKeywordExpression(p);
    default:
      return ParseSymbolExpression(p);
  }
}

}  // namespace

const Expr* ParsePrimary(Parser& p) {
  if (p.At("(")) return ParseParenthesized(p);
  return p.Make(Expr{p.position(), ParseNode(p)});
}

std::string ParseStringLiteral(Parser& p) {
  if (!p.At(TokenKind::kString)) p.Expected("string literal");
  return ParseQuotedChunks(p);
}

}  // namespace bqemu::grammar
