#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

namespace bqemu::grammar {
namespace {

using ast::RowPattern;
using Kind = RowPattern::Kind;

RowPattern ParseChoice(Parser& p);

RowPattern ParseAtom(Parser& p) {
  const Position position = p.position();
  if (p.Take("^")) return {Kind::kStart, position};
  if (p.Take("$")) return {Kind::kEnd, position};
  if (!p.Take("(")) return {Kind::kSymbol, position, p.ExpectIdentifier()};
  RowPattern group = ParseChoice(p);
  p.Expect(")");
  return group;
}

RowPattern ParseQuantified(Parser& p) {
  RowPattern atom = ParseAtom(p);
  RowPattern repeat{Kind::kRepeat, p.position()};
  if (p.Take("?")) {
    repeat.most = 1;
  } else if (p.Take("+")) {
    repeat.least = 1;
  } else if (p.Take("{")) {
    if (!p.At(",")) repeat.written_least = repeat.written_most = ParsePrimary(p);
    if (p.Take(",")) repeat.written_most = p.At("}") ? nullptr : ParsePrimary(p);
    p.Expect("}");
  } else if (!p.Take("*")) {
    return atom;
  }
  repeat.reluctant = p.Take("?");
  repeat.parts.push_back(std::move(atom));
  return repeat;
}

RowPattern ParseChoice(Parser& p) {
  Parser::Nesting nesting(p);
  RowPattern choice{Kind::kChoice, p.position()};
  choice.parts.emplace_back();
  while (!p.At(")")) {
    if (p.Take("||")) {
      choice.parts.resize(choice.parts.size() + 2);
    } else if (p.Take("|")) {
      choice.parts.emplace_back();
    } else {
      choice.parts.back().parts.push_back(ParseQuantified(p));
    }
  }
  return choice;
}

ast::NamedExpr ParseMeasure(Parser& p) {
  ast::NamedExpr measure = ParseAliasedExpression(p);
  if (!measure.name) p.Expected("keyword AS");
  return measure;
}

ast::NamedExpr ParseDefinition(Parser& p) {
  ast::Identifier symbol = p.ExpectIdentifier();
  p.Expect("AS");
  return {ParseExpression(p), std::move(symbol)};
}

}  // namespace

ast::MatchRecognize ParseMatchRecognize(Parser& p, const ast::TableExpr* input) {
  p.Expect("MATCH_RECOGNIZE (");
  ast::WindowSpec window{p.position()};
  if (p.Take("PARTITION BY")) window.partition_by = p.List(ParseExpression);
  p.Expect("ORDER BY");
  window.order_by = p.List(ParseOrderItem);
  ast::MatchRecognize match{input, p.Make(std::move(window))};
  p.Expect("MEASURES");
  match.measures = p.List(ParseMeasure);
  if (p.Take("AFTER MATCH SKIP")) {
    match.overlaps = p.Take("TO NEXT ROW");
    if (!match.overlaps) p.Expect("PAST LAST ROW");
  }
  p.Expect("PATTERN (");
  match.pattern = p.Make(ParseChoice(p));
  p.Expect(") DEFINE");
  match.definitions = p.List(ParseDefinition);
  if (p.Take("OPTIONS (") && !p.Take(")")) {
    p.Expect("USE_LONGEST_MATCH =");
    match.use_longest_match = ParseExpression(p);
    p.Expect(")");
  }
  p.Expect(")");
  return match;
}

}  // namespace bqemu::grammar
