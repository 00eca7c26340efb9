#include <utility>

#include "bqemu/syntax/grammar.h"

// The operators of pipe syntax.

namespace bqemu::grammar {
namespace {

using Node = decltype(ast::PipeOperator::node);
using SelectKind = ast::PipeSelect::Kind;

// A list here may end in a comma.
template <typename ParseItem>
auto PipeList(Parser& p, ParseItem parse) {
  std::vector items{parse(p)};
  while (p.Take(",") && !p.AtAny({"|>", ")", ";"}) && !p.At(TokenKind::kEnd))
    items.push_back(parse(p));
  return items;
}

Node ParseProjection(Parser& p, SelectKind kind, Position position) {
  ast::PipeSelect pipe{kind, {position}};
  if (kind == SelectKind::kSelect) {
    ParseSelectHead(p, pipe.select);
  } else {
    pipe.select.items = ParseSelectItems(p);
  }
  pipe.select.windows = ParseWindowClause(p);
  return pipe;
}

Node ParseAggregate(Parser& p, Position position) {
  ast::PipeSelect pipe{SelectKind::kAggregate, {position}};
  if (!p.At("GROUP")) pipe.select.items = ParseSelectItems(p, true);
  if (p.Take("GROUP")) {
    pipe.order_by_groups = p.Take("AND ORDER");
    ParseGroupBy(p, pipe.select, true);
  }
  return pipe;
}

ast::NamedExpr ParseAssignment(Parser& p) {
  ast::Identifier column = p.ExpectIdentifier();
  p.Expect("=");
  return {ParseExpression(p), std::move(column)};
}

std::pair<ast::Identifier, ast::Identifier> ParseRenaming(Parser& p) {
  ast::Identifier from = p.ExpectIdentifier();
  p.Take("AS");
  return {std::move(from), p.ExpectIdentifier()};
}

Node ParseNode(Parser& p) {
  const Position position = p.position();
  if (p.Take("SELECT")) return ParseProjection(p, SelectKind::kSelect, position);
  if (p.Take("EXTEND") || p.Take("WINDOW"))
    return ParseProjection(p, SelectKind::kExtend, position);
  if (p.Take("AGGREGATE")) return ParseAggregate(p, position);
  if (p.Take("WHERE")) return ast::PipeWhere{ParseExpression(p)};
  if (p.Take("SET")) return ast::PipeSet{PipeList(p, ParseAssignment)};
  if (p.Take("DROP")) return ast::PipeDrop{PipeList(p, ParseIdentifier)};
  if (p.Take("RENAME")) return ast::PipeRename{PipeList(p, ParseRenaming)};
  if (p.Take("AS")) return ast::PipeAlias{p.ExpectIdentifier()};
  if (p.Take("DISTINCT")) return ast::PipeDistinct{};
  if (p.Take("ORDER BY")) return ast::OrderBy{PipeList(p, ParseOrderItem)};
  if (p.At("LIMIT")) return ParseLimit(p);
  if (p.At("WITH")) return ParseWithClause(p);
  if (AtSetOperator(p))
    return ast::SetOperation{ParseSetOperator(p), PipeList(p, ParseParenthesizedQuery)};
  if (p.Take("CALL")) {
    return p.Make(ast::TableExpr{position,
                                 ast::TableFunction{ParseCall(p, ParseObjectPath(p)), true},
                                 ParseOptionalAlias(p)});
  }
  const ast::TableExpr* input = p.Make(ast::TableExpr{position, ast::PipeInput{}});
  if (const ast::TableExpr* joined = TryParseJoin(p, input)) return joined;
  if (const ast::TableExpr* modified = TryParseTableOperator(p, input)) return modified;
  p.Unexpected();
}

}  // namespace

ast::PipeOperator ParsePipeOperator(Parser& p) { return {p.position(), ParseNode(p)}; }

}  // namespace bqemu::grammar
