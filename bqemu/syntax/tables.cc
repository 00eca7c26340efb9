#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

// The FROM clause.

namespace bqemu::grammar {
namespace {

using ast::TableExpr;
using JoinKind = ast::Join::Kind;

// PIVOT and the like are not reserved, so only what follows tells them from an alias.
bool AtTableOperator(const Parser& p) {
  return (p.AtAny({"PIVOT", "UNPIVOT", "MATCH_RECOGNIZE"}) && p.At("(", 1)) ||
         (p.At("UNPIVOT") && p.At("NULLS", 2));
}

ast::Identifier ParseTableAlias(Parser& p) {
  return AtTableOperator(p) ? ast::Identifier() : ParseOptionalAlias(p);
}

const ast::Expr* ParseAsOf(Parser& p) {
  if (!p.Take("FOR SYSTEM_TIME") && !p.Take("FOR SYSTEM TIME")) return nullptr;
  p.Expect("AS OF");
  return ParseExpression(p);
}

ast::Pivot ParsePivot(Parser& p, const TableExpr* input) {
  ast::Pivot pivot{input};
  p.Expect("(");
  pivot.aggregates = p.List(ParseAliasedExpression);
  p.Expect("FOR");
  pivot.key = ParseAboveComparison(p);
  p.Expect("IN");
  pivot.values = p.ParenthesizedList(ParseAliasedExpression);
  p.Expect(")");
  return pivot;
}

ast::Path ParseUnpivotColumns(Parser& p) {
  return p.At("(") ? ParseIdentifierList(p) : ast::Path{p.ExpectIdentifier()};
}

ast::Unpivot ParseUnpivot(Parser& p, const TableExpr* input) {
  ast::Unpivot unpivot{input, p.Take("INCLUDE NULLS")};
  if (!unpivot.include_nulls) p.Take("EXCLUDE NULLS");
  p.Expect("(");
  unpivot.value_columns = ParseUnpivotColumns(p);
  p.Expect("FOR");
  unpivot.name_column = p.ExpectIdentifier();
  p.Expect("IN");
  unpivot.groups = p.ParenthesizedList([](Parser& in) {
    ast::Unpivot::Group group{ParseUnpivotColumns(in)};
    if (in.Take("AS") || !in.AtAny({",", ")"})) {
      if (!in.At(TokenKind::kString) && !in.At(TokenKind::kInteger)) in.Unexpected();
      group.label = ParsePrimary(in);
    }
    return group;
  });
  p.Expect(")");
  return unpivot;
}

std::optional<JoinKind> TakeJoinKind(Parser& p) {
  if (p.Take("JOIN")) return JoinKind::kInner;
  if (p.At("NATURAL")) FailAt(p.position(), "Natural join not supported");
  if (AtSetOperator(p)) return std::nullopt;
  static constexpr std::array<std::pair<std::string_view, JoinKind>, 5> kKinds = {
      {{"CROSS", JoinKind::kCross},
       {"INNER", JoinKind::kInner},
       {"LEFT", JoinKind::kLeft},
       {"RIGHT", JoinKind::kRight},
       {"FULL", JoinKind::kFull}}};
  for (const auto& [word, kind] : kKinds) {
    if (!p.Take(word)) continue;
    if (kind >= JoinKind::kLeft) p.Take("OUTER");
    p.Expect("JOIN");
    return kind;
  }
  return std::nullopt;
}

bool TakeJoinCondition(Parser& p, ast::Join& join) {
  if (p.Take("ON")) {
    join.on = ParseExpression(p);
  } else if (p.At("(", 1) && p.Take("USING")) {
    join.using_columns = ParseIdentifierList(p);
  }
  return join.on != nullptr || !join.using_columns.empty();
}

// In "a JOIN b JOIN c ON x ON y" the second condition belongs to the first join, and b joins c
// first. Finds the last join under `latest` that lacks a condition and regroups around it.
TableExpr* RegroupForCondition(Parser& p, const TableExpr* latest) {
  std::vector<const TableExpr*> later;
  for (const TableExpr* at = latest; const auto* join = at->As<ast::Join>(); at = join->left) {
    if (join->kind == JoinKind::kComma) break;
    if (join->kind == JoinKind::kCross || join->on != nullptr || !join->using_columns.empty()) {
      later.push_back(at);
      continue;
    }
    ast::Join regrouped = *join;
    for (auto it = later.rbegin(); it != later.rend(); ++it) {
      TableExpr* inner = p.Make(**it);
      std::get<ast::Join>(inner->node).left = std::exchange(regrouped.right, inner);
    }
    return p.Make(TableExpr{at->position, std::move(regrouped)});
  }
  p.Unexpected();
}

const TableExpr* ParseUnmodifiedTable(Parser& p) {
  TableExpr table{p.position()};
  if (p.Take("UNNEST")) {
    p.Expect("(");
    table.node = ast::Unnest{ParseExpression(p)};
    p.Expect(")");
  } else if (p.At("(") && AtQuery(p, 1)) {
    table.node = ast::TableSubquery{ParseParenthesizedQuery(p)};
  } else if (p.Take("(")) {
    const TableExpr* joined = ParseFromClause(p);
    const auto* join = joined->As<ast::Join>();
    if (join == nullptr || join->kind == JoinKind::kComma) p.Expected("keyword JOIN");
    p.Expect(")");
    return joined;
  } else if (p.At("GRAPH_TABLE")) {
    NotImplemented("graph queries", p.position());
  } else if (ast::Path path = ParseObjectPath(p); p.At("(")) {
    table.node = ast::TableFunction{ParseCall(p, std::move(path))};
  } else {
    table.node = ast::TableName{std::move(path)};
  }
  table.alias = ParseTableAlias(p);
  if (const Position position = p.position(); p.Take("WITH OFFSET")) {
    table.offset_alias = ParseTableAlias(p);
    if (!table.offset_alias) table.offset_alias = {"offset", position};
  }
  if (auto* name = std::get_if<ast::TableName>(&table.node)) name->as_of = ParseAsOf(p);
  return p.Make(std::move(table));
}

}  // namespace

ast::TableName ParseTableName(Parser& p) { return {ParseObjectPath(p), ParseAsOf(p)}; }

const TableExpr* TryParseTableOperator(Parser& p, const TableExpr* input) {
  TableExpr table{p.position()};
  if (p.Take("TABLESAMPLE")) {
    p.Expect("SYSTEM (");
    table.node = ast::Sample{input, ParseExpression(p)};
    p.Expect("PERCENT )");
    return p.Make(std::move(table));
  }
  if (!AtTableOperator(p)) return nullptr;
  if (p.Take("PIVOT")) {
    table.node = ParsePivot(p, input);
  } else if (p.Take("UNPIVOT")) {
    table.node = ParseUnpivot(p, input);
  } else {
    table.node = ParseMatchRecognize(p, input);
  }
  table.alias = ParseTableAlias(p);
  return p.Make(std::move(table));
}

const TableExpr* ParseTablePrimary(Parser& p) {
  Parser::Nesting nesting(p);
  const TableExpr* table = ParseUnmodifiedTable(p);
  while (const TableExpr* modified = TryParseTableOperator(p, table)) {
    nesting.Deepen();
    table = modified;
  }
  return table;
}

const TableExpr* TryParseJoin(Parser& p, const TableExpr* left) {
  const Position position = p.position();
  const std::optional<JoinKind> kind = TakeJoinKind(p);
  if (!kind) return nullptr;
  ast::Join join{*kind, left, ParseTablePrimary(p)};
  if (*kind != JoinKind::kCross) TakeJoinCondition(p, join);
  return p.Make(TableExpr{position, std::move(join)});
}

const TableExpr* ParseFromClause(Parser& p) {
  Parser::Nesting nesting(p);
  const TableExpr* from = ParseTablePrimary(p);
  for (bool after_comma = false;; nesting.Deepen()) {
    const Position position = p.position();
    if (after_comma && p.AtAny({"RIGHT", "FULL"}) && !AtSetOperator(p)) {
      FailAt(position, "Syntax error: %s JOIN must be parenthesized when following a comma join",
             AsciiUpper(p.Peek().text));
    }
    if (p.Take(",")) {
      after_comma = true;
      from = p.Make(TableExpr{position, ast::Join{JoinKind::kComma, from, ParseTablePrimary(p)}});
    } else if (const TableExpr* joined = TryParseJoin(p, from)) {
      from = joined;
    } else if (p.At("ON") || (p.At("USING") && p.At("(", 1))) {
      TableExpr* regrouped = RegroupForCondition(p, from);
      TakeJoinCondition(p, std::get<ast::Join>(regrouped->node));
      from = regrouped;
    } else {
      return from;
    }
  }
}

}  // namespace bqemu::grammar
