#include <array>
#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

// Expressions, by precedence climbing.

namespace bqemu::grammar {
namespace {

using ast::Expr;

enum Precedence : uint8_t {
  kNone,
  kOr,
  kAnd,
  kNot,
  kComparison,
  kBitOr,
  kBitXor,
  kBitAnd,
  kShift,
  kAdditive,
  kMultiplicative,
  kUnary,
};

struct BinaryOperator {
  std::string_view symbol;
  Precedence precedence = kNone;
};

const Expr* ParseAbove(Parser& p, Precedence floor);

const Expr* MakeOperation(Parser& p, Position position, std::string_view symbol,
                          std::vector<const Expr*> operands) {
  return p.Make(Expr{position, ast::Operation{symbol, std::move(operands)}});
}

const Expr* NegateIf(Parser& p, bool negated, const Expr* operand) {
  return negated ? MakeOperation(p, operand->position, "NOT", {operand}) : operand;
}

BinaryOperator PeekOperator(const Parser& p) {
  static constexpr auto kOperators = std::to_array<BinaryOperator>(
      {{"=", kComparison},     {"AND", kAnd},           {"OR", kOr},
       {"+", kAdditive},       {"-", kAdditive},        {"*", kMultiplicative},
       {"/", kMultiplicative}, {"||", kMultiplicative}, {"<", kComparison},
       {">", kComparison},     {"<=", kComparison},     {">=", kComparison},
       {"!=", kComparison},    {"<>", kComparison},     {"IS", kComparison},
       {"IN", kComparison},    {"LIKE", kComparison},   {"BETWEEN", kComparison},
       {"<<", kShift},         {"&", kBitAnd},          {"^", kBitXor},
       {"|", kBitOr}});
  if (p.At(",") || p.At(")")) return {};
  if (p.At(">") && p.At(">", 1) && p.Touches(1)) return {">>", kShift};
  if (p.At("NOT") && p.AtAny({"IN", "LIKE", "BETWEEN"}, 1)) return {"NOT", kComparison};
  for (const BinaryOperator& candidate : kOperators) {
    if (p.At(candidate.symbol)) return candidate;
  }
  return {};
}

const Expr* ParseSubscript(Parser& p, const Expr* operand) {
  ast::Subscript subscript{operand};
  if (p.AtAny({"OFFSET", "SAFE_OFFSET", "ORDINAL", "SAFE_ORDINAL"}) && p.At("(", 1)) {
    subscript.wrapped = true;
    subscript.ordinal = p.AtAny({"ORDINAL", "SAFE_ORDINAL"});
    subscript.safe = p.AtAny({"SAFE_OFFSET", "SAFE_ORDINAL"});
    p.Advance();
    p.Advance();
  }
  subscript.index = ParseExpression(p);
  p.Expect(subscript.wrapped ? ") ]" : "]");
  return p.Make(Expr{operand->position, subscript});
}

// After a dot: a field, or a chained call, (x).UPPER() or (x).(SAFE.LEFT)(2).
const Expr* ParseMemberAccess(Parser& p, const Expr* operand) {
  const Position position = p.position();
  ast::Path name;
  if (p.Take("(")) {
    name = ParsePath(p);
    p.Expect(")");
  } else {
    name.push_back(p.ExpectIdentifier());
    if (!p.At("(")) return p.Make(Expr{operand->position, ast::FieldAccess{operand, name[0]}});
  }
  ast::Call call = ParseCall(p, std::move(name));
  call.arguments.insert(call.arguments.begin(), {operand, {}});
  return p.Make(Expr{position, std::move(call)});
}

const Expr* ParsePostfix(Parser& p, Parser::Nesting& nesting) {
  const Expr* operand = ParsePrimary(p);
  for (;; nesting.Deepen()) {
    if (p.Take("[")) {
      operand = ParseSubscript(p, operand);
    } else if (!p.At("*", 1) && p.Take(".")) {
      operand = ParseMemberAccess(p, operand);
    } else {
      return operand;
    }
  }
}

const Expr* ParsePrefix(Parser& p, Precedence floor, Parser::Nesting& nesting) {
  const Position position = p.position();
  if (floor <= kNot && p.Take("NOT"))
    return MakeOperation(p, position, "NOT", {ParseAbove(p, kNot)});
  if (!p.AtAny({"-", "+", "~"})) return ParsePostfix(p, nesting);
  const std::string_view symbol = p.Advance().text;
  // The sign is part of a number, or the least INT64 could not be written.
  if (symbol == "-" && (p.At(TokenKind::kInteger) || p.At(TokenKind::kFloat))) {
    const auto kind =
        p.At(TokenKind::kFloat) ? ast::Literal::Kind::kFloat : ast::Literal::Kind::kInteger;
    return p.Make(Expr{position, ast::Literal{kind, "-" + std::string(p.Advance().text)}});
  }
  return MakeOperation(p, position, symbol, {ParseAbove(p, kUnary)});
}

const Expr* ParseMembership(Parser& p, ast::Membership membership) {
  if (p.Take("UNNEST")) {
    p.Expect("(");
    membership.array = ParseExpression(p);
    p.Expect(")");
  } else if (p.At("(") && AtQuery(p, 1)) {
    membership.query = ParseParenthesizedQuery(p);
  } else if (p.At("(")) {
    membership.list = p.ParenthesizedList(ParseExpression);
  } else {
    p.Expected("\"(\" or keyword UNNEST");
  }
  return p.Make(Expr{membership.needle->position, std::move(membership)});
}

const Expr* ParseIs(Parser& p, const Expr* left) {
  const bool negated = p.Take("NOT");
  if (p.Take("DISTINCT FROM")) {
    return NegateIf(
        p, negated,
        MakeOperation(p, left->position, "IS DISTINCT FROM", {left, ParseAbove(p, kComparison)}));
  }
  for (const std::string_view test : {"IS NULL", "IS TRUE", "IS FALSE", "IS UNKNOWN"}) {
    if (p.Take(test.substr(3)))
      return NegateIf(p, negated, MakeOperation(p, left->position, test, {left}));
  }
  p.Expected(
      "keyword DISTINCT or keyword FALSE or keyword NULL or keyword TRUE or keyword UNKNOWN");
}

const Expr* ParseComparison(Parser& p, std::string_view symbol, const Expr* left) {
  using Test = ast::Membership::Test;
  if (p.Take("IS")) return ParseIs(p, left);
  const bool negated = p.Take("NOT");
  if (p.Take("IN")) return ParseMembership(p, {Test::kIn, negated, left});
  if (p.Take("LIKE ANY") || p.Take("LIKE SOME"))
    return ParseMembership(p, {Test::kLikeAny, negated, left});
  if (p.Take("LIKE ALL")) return ParseMembership(p, {Test::kLikeAll, negated, left});
  if (p.Take("BETWEEN")) {
    const Expr* low = ParseAbove(p, kComparison);
    p.Expect("AND");
    return NegateIf(
        p, negated,
        MakeOperation(p, left->position, "BETWEEN", {left, low, ParseAbove(p, kComparison)}));
  }
  p.Advance();
  symbol = negated ? "LIKE" : symbol == "<>" ? "!=" : symbol;
  return NegateIf(p, negated,
                  MakeOperation(p, left->position, symbol, {left, ParseAbove(p, kComparison)}));
}

// Parses an expression whose operators bind more tightly than `floor`.
const Expr* ParseAbove(Parser& p, Precedence floor) {
  Parser::Nesting nesting(p);
  const Expr* left = ParsePrefix(p, floor, nesting);
  for (BinaryOperator op = PeekOperator(p); op.precedence > floor; op = PeekOperator(p)) {
    nesting.Deepen();
    if (op.precedence == kComparison) {
      left = ParseComparison(p, op.symbol, left);
      if (PeekOperator(p).precedence == kComparison && !p.At("IS")) {
        FailAt(p.position(), "Syntax error: Expression to the left of %s must be parenthesized",
               AsciiUpper(p.Peek().text));
      }
      continue;
    }
    std::vector<const Expr*> operands{left};
    if (op.symbol == ">>") p.Advance();
    do {
      p.Advance();
      operands.push_back(ParseAbove(p, op.precedence));
    } while (op.precedence <= kAnd && p.At(op.symbol));
    left = MakeOperation(p, left->position, op.symbol, std::move(operands));
  }
  return left;
}

}  // namespace

const Expr* ParseExpression(Parser& p) { return ParseAbove(p, kNone); }
const Expr* ParseAboveComparison(Parser& p) { return ParseAbove(p, kComparison); }

ast::WrittenExpr ParseWrittenExpression(Parser& p) {
  const Token& first = p.Peek();
  const Expr* expr = ParseExpression(p);
  return {expr, p.TextSince(first)};
}

ast::NamedExpr ParseAliasedExpression(Parser& p) {
  return {ParseExpression(p), ParseOptionalAlias(p)};
}

}  // namespace bqemu::grammar
