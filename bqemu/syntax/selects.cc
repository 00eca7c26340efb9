#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

// The clauses of one SELECT.

namespace bqemu::grammar {
namespace {

using GroupingKind = ast::Grouping::Kind;

// Whether a list that may end in a comma is over.
bool AtListEnd(const Parser& p) {
  return p.At(TokenKind::kEnd) || AtSetOperator(p) ||
         p.AtAny({"FROM", ")", ";", "|>", "WHERE", "GROUP", "ORDER", "LIMIT", "WINDOW", "HAVING",
                  "QUALIFY"});
}

void ParseItemOrder(Parser& p, ast::SelectItem& item) {
  if (ast::OrderItem order{item.expr}; ParseSortDirection(p, order)) item.order = order;
}

ast::SelectItem ParseSelectItem(Parser& p) {
  ast::SelectItem item{.position = p.position()};
  if (!p.At("*")) item.expr = ParseExpression(p);
  item.star = p.Take(item.expr == nullptr ? "*" : ". *");
  if (!item.star) {
    item.alias = ParseOptionalAlias(p);
    return item;
  }
  if (p.At("(", 1) && p.Take("EXCEPT")) item.except = ParseIdentifierList(p);
  if (p.Take("REPLACE")) {
    item.replace = p.ParenthesizedList([](Parser& in) {
      const ast::Expr* expr = ParseExpression(in);
      in.Take("AS");
      return ast::NamedExpr{expr, in.ExpectIdentifier()};
    });
  }
  return item;
}

// A list in parentheses is a set of columns only inside ROLLUP, CUBE or GROUPING SETS.
ast::Grouping ParseGrouping(Parser& p, bool nested) {
  const Parser::Nesting nesting(p);
  ast::Grouping grouping{.item = {.position = p.position()}};
  if (p.Take("( )")) {
    grouping.kind = GroupingKind::kList;
  } else if (p.At("ROLLUP") || p.At("CUBE") || (p.At("GROUPING") && p.At("SETS", 1))) {
    grouping.kind = p.At("ROLLUP") ? GroupingKind::kRollup
                    : p.At("CUBE") ? GroupingKind::kCube
                                   : GroupingKind::kSets;
    if (!p.Take("GROUPING SETS")) p.Advance();
    grouping.members = p.ParenthesizedList([](Parser& in) { return ParseGrouping(in, true); });
  } else {
    grouping.item.expr = ParseExpression(p);
    const auto* tuple = grouping.item.expr->As<ast::StructConstructor>();
    if (nested && tuple != nullptr && tuple->is_tuple) {
      grouping.kind = GroupingKind::kList;
      for (const ast::NamedExpr& field : tuple->fields) {
        grouping.members.push_back({.item = {field.expr->position, field.expr}});
      }
    }
  }
  return grouping;
}

}  // namespace

std::vector<ast::SelectItem> ParseSelectItems(Parser& p, bool with_order) {
  std::vector<ast::SelectItem> items;
  do {
    items.push_back(ParseSelectItem(p));
    if (with_order) ParseItemOrder(p, items.back());
  } while (p.Take(",") && !AtListEnd(p));
  return items;
}

void ParseSelectHead(Parser& p, ast::Select& select) {
  if (p.At("WITH") && p.AtIdentifier(1)) {
    NotImplemented("SELECT WITH " + AsciiUpper(p.Peek(1).text), p.position());
  }
  select.distinct = p.Take("DISTINCT");
  if (!select.distinct) p.Take("ALL");
  if (p.Take("AS STRUCT")) {
    select.shape = ast::Select::Shape::kStruct;
  } else if (p.Take("AS VALUE")) {
    select.shape = ast::Select::Shape::kValue;
  }
  if (p.At("FROM")) FailAt(p.position(), "Syntax error: SELECT list must not be empty");
  select.items = ParseSelectItems(p);
}

void ParseGroupBy(Parser& p, ast::Select& select, bool in_pipe) {
  p.Expect("BY");
  select.group_by_all = !in_pipe && p.Take("ALL");
  if (select.group_by_all) return;
  do {
    ast::Grouping& grouping = select.group_by.emplace_back(ParseGrouping(p, false));
    if (in_pipe && grouping.kind == GroupingKind::kExpr) {
      grouping.item.alias = ParseOptionalAlias(p);
      ParseItemOrder(p, grouping.item);
    }
  } while (p.Take(",") && !(in_pipe && AtListEnd(p)));
}

std::vector<ast::NamedWindow> ParseWindowClause(Parser& p) {
  if (!p.Take("WINDOW")) return {};
  return p.List([](Parser& in) {
    ast::Identifier name = in.ExpectIdentifier();
    in.Expect("AS");
    return ast::NamedWindow{std::move(name), ParseWindowSpec(in)};
  });
}

ast::Select ParseSelect(Parser& p) {
  ast::Select select{.position = p.position()};
  p.Expect("SELECT");
  ParseSelectHead(p, select);
  if (p.Take("FROM")) select.from = ParseFromClause(p);
  if (p.Take("WHERE")) select.where = ParseExpression(p);
  if (p.Take("GROUP")) ParseGroupBy(p, select, false);
  if (p.Take("HAVING")) select.having = ParseExpression(p);
  if (p.Take("QUALIFY")) select.qualify = ParseExpression(p);
  select.windows = ParseWindowClause(p);
  return select;
}

}  // namespace bqemu::grammar
