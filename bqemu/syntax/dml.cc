#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

namespace bqemu::grammar {
namespace {

using Match = ast::MergeClause::Match;
using Action = ast::MergeClause::Action;

const ast::Expr* ParseValue(Parser& p) {
  const Position position = p.position();
  return p.Take("DEFAULT") ? p.Make(ast::Expr{position, ast::Default{}}) : ParseExpression(p);
}

ast::ValuesRow ParseRow(Parser& p) { return {p.position(), p.ParenthesizedList(ParseValue)}; }

ast::Assignment ParseAssignment(Parser& p) {
  const ast::Expr* target = ParseAboveComparison(p);
  p.Expect("=");
  return {target, ParseValue(p)};
}

const ast::TableExpr* ParseTarget(Parser& p) {
  return p.Make(
      ast::TableExpr{p.position(), ast::TableName{ParseObjectPath(p)}, ParseOptionalAlias(p)});
}

const ast::Expr* ParseRequiredWhere(Parser& p, std::string_view verb, Position position) {
  if (p.Take("WHERE")) return ParseExpression(p);
  if (!p.At(TokenKind::kEnd) && !p.At(";")) p.Expected("keyword WHERE");
  FailAt(position, "%s must have a WHERE clause", verb);
}

ast::Insert ParseInsert(Parser& p) {
  p.Take("INTO");
  ast::Insert insert{ParseObjectPath(p)};
  if (p.At("(") && !AtQuery(p, 1)) insert.columns = ParseIdentifierList(p);
  if (p.Take("VALUES")) {
    insert.rows = p.List(ParseRow);
  } else {
    insert.query = ParseQuery(p);
  }
  return insert;
}

ast::Update ParseUpdate(Parser& p, Position position) {
  ast::Update update{ParseTarget(p)};
  p.Expect("SET");
  update.assignments = p.List(ParseAssignment);
  if (p.Take("FROM")) update.from = ParseFromClause(p);
  update.where = ParseRequiredWhere(p, "UPDATE", position);
  return update;
}

ast::MergeClause ParseMergeClause(Parser& p) {
  ast::MergeClause clause{p.position()};
  p.Expect("WHEN");
  if (p.Take("NOT MATCHED BY SOURCE")) {
    clause.match = Match::kNotBySource;
  } else if (p.Take("NOT MATCHED BY TARGET") || p.Take("NOT MATCHED")) {
    clause.match = Match::kNotByTarget;
  } else {
    p.Expect("MATCHED");
  }
  if (p.Take("AND")) clause.condition = ParseExpression(p);
  p.Expect("THEN");

  const Token& verb = p.Peek();
  if (p.Take("INSERT")) {
    clause.action = Action::kInsert;
    if (p.At("(")) clause.columns = ParseIdentifierList(p);
    if (!p.Take("ROW")) {
      p.Expect("VALUES");
      clause.row = ParseRow(p);
    }
  } else if (p.Take("UPDATE")) {
    clause.action = Action::kUpdate;
    p.Expect("SET");
    clause.assignments = p.List(ParseAssignment);
  } else if (!p.Take("DELETE")) {
    p.Expected("keyword DELETE or keyword INSERT or keyword UPDATE");
  }
  if ((clause.action == Action::kInsert) != (clause.match == Match::kNotByTarget)) {
    constexpr std::array kNames = {"MATCHED", "NOT MATCHED BY TARGET", "NOT MATCHED BY SOURCE"};
    FailAt(verb.position, "%s is not allowed for %s clause", AsciiUpper(verb.text),
           kNames[static_cast<size_t>(clause.match)]);
  }
  return clause;
}

ast::Merge ParseMerge(Parser& p) {
  p.Take("INTO");
  ast::Merge merge{ParseTarget(p)};
  p.Expect("USING");
  merge.source = ParseTablePrimary(p);
  p.Expect("ON");
  merge.on = ParseExpression(p);
  do {
    merge.clauses.push_back(ParseMergeClause(p));
  } while (p.At("WHEN"));
  return merge;
}

}  // namespace

bool TryParseDml(Parser& p, ast::Statement& statement) {
  if (p.Take("INSERT")) {
    statement.node = ParseInsert(p);
  } else if (p.Take("UPDATE")) {
    statement.node = ParseUpdate(p, statement.position);
  } else if (p.Take("DELETE FROM") || p.Take("DELETE")) {
    statement.node =
        ast::Delete{ParseTarget(p), ParseRequiredWhere(p, "DELETE", statement.position)};
  } else if (p.Take("MERGE")) {
    statement.node = ParseMerge(p);
  } else if (p.Take("TRUNCATE")) {
    p.Expect("TABLE");
    statement.node = ast::Truncate{ParseObjectPath(p)};
  } else {
    return false;
  }
  return true;
}

}  // namespace bqemu::grammar
