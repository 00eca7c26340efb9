#include <charconv>

#include "bqemu/base/error.h"
#include "bqemu/syntax/grammar.h"

namespace bqemu::grammar {
namespace {

ast::TypeName ParseTypeName(Parser& p, bool in_schema);

int64_t ParseTypeParameter(Parser& p) {
  int64_t number = 0;
  const std::string_view text = p.Peek().text;
  if (!p.At(TokenKind::kInteger) ||
      std::from_chars(text.begin(), text.end(), number).ec != std::errc()) {
    p.Unexpected();
  }
  p.Advance();
  return number;
}

void ParseReferences(Parser& p, ast::KeyConstraint& key) {
  p.Expect("REFERENCES");
  key.referenced_table = ParseObjectPath(p);
  key.referenced_columns = ParseIdentifierList(p);
}

void ExpectNotEnforced(Parser& p, const ast::KeyConstraint& key) {
  if (p.Take("NOT ENFORCED")) return;
  FailAt(key.position, "Enforcement of %s keys is not supported; add NOT ENFORCED",
         key.referenced_table.empty() ? "primary" : "foreign");
}

void ParseAttributes(Parser& p, ast::ColumnDefinition& column) {
  while (true) {
    if (p.Take("NOT NULL")) {
      column.not_null = true;
    } else if (p.Take("DEFAULT")) {
      column.default_value = ParseWrittenExpression(p);
    } else if (p.At("OPTIONS")) {
      column.options = ParseOptions(p);
    } else if (p.AtAny({"PRIMARY", "REFERENCES"})) {
      ast::KeyConstraint key{.position = p.position(), .columns = {column.name}};
      if (!p.Take("PRIMARY KEY")) ParseReferences(p, key);
      ExpectNotEnforced(p, key);
      column.keys.push_back(std::move(key));
    } else if (p.At("GENERATED")) {
      NotImplemented("generated columns", p.position());
    } else {
      return;
    }
  }
}

ast::ColumnDefinition ParseMember(Parser& p, bool may_be_named, bool in_schema) {
  ast::ColumnDefinition member;
  const bool type_follows =
      p.AtIdentifier(1) || p.AtAny({"ARRAY", "STRUCT", "RANGE", "INTERVAL"}, 1);
  if (may_be_named && p.AtIdentifier() && type_follows) member.name = p.ExpectIdentifier();
  member.type = ParseTypeName(p, in_schema);
  if (in_schema) ParseAttributes(p, member);
  return member;
}

std::vector<ast::ColumnDefinition> ParseFields(Parser& p, bool in_schema) {
  if (p.Take("<>") || p.Take("< >")) return {};
  p.Expect("<");
  auto fields = p.List([&](Parser&) { return ParseMember(p, true, in_schema); });
  if (!p.Take(">")) p.Expected("\",\" or \">\"");
  return fields;
}

ast::TypeName ParseTypeName(Parser& p, bool in_schema) {
  const Parser::Nesting nesting(p);
  ast::TypeName type;
  if (p.AtAny({"ARRAY", "RANGE", "STRUCT", "INTERVAL"})) {
    type.name = {AsciiUpper(p.Peek().text), p.position()};
    p.Advance();
  } else {
    type.name = p.ExpectIdentifier();
  }
  if (type.name.name == "STRUCT") {
    type.members = ParseFields(p, in_schema);
  } else if (type.name.name == "ARRAY" || type.name.name == "RANGE") {
    p.Expect("<");
    type.members.push_back(ParseMember(p, false, in_schema));
    p.Expect(">");
  } else {
    if (p.At("(")) type.parameters = p.ParenthesizedList(ParseTypeParameter);
    if (p.Take("COLLATE")) type.collation = ParsePrimary(p);
  }
  return type;
}

}  // namespace

const ast::TypeName* ParseType(Parser& p) { return p.Make(ParseTypeName(p, false)); }

const ast::TypeName* ParseTableType(Parser& p) {
  const Position position = p.position();
  p.Expect("TABLE");
  return p.Make(ast::TypeName{.name = {"STRUCT", position}, .members = ParseFields(p, false)});
}

ast::ColumnDefinition ParseColumnDefinition(Parser& p) {
  ast::ColumnDefinition column{.name = p.ExpectIdentifier(), .type = ParseTypeName(p, true)};
  ParseAttributes(p, column);
  return column;
}

bool AtKeyConstraint(const Parser& p) {
  return (p.AtAny({"PRIMARY", "FOREIGN"}) && p.At("KEY", 1)) ||
         (p.At("CONSTRAINT") && p.AtAny({"PRIMARY", "FOREIGN"}, 2));
}

ast::KeyConstraint ParseKeyConstraint(Parser& p) {
  ast::KeyConstraint key{.position = p.position()};
  if (p.Take("CONSTRAINT")) key.name = p.ExpectIdentifier();
  const bool primary = p.Take("PRIMARY KEY");
  if (primary && key.name) FailAt(key.name.position, "A primary key cannot have a name");
  if (!primary) p.Expect("FOREIGN KEY");
  key.columns = ParseIdentifierList(p);
  if (!primary) ParseReferences(p, key);
  ExpectNotEnforced(p, key);
  return key;
}

ast::Option ParseOption(Parser& p) {
  ast::Identifier name = p.ExpectIdentifier();
  p.Expect("=");
  return {std::move(name), ParseExpression(p)};
}

ast::Options ParseOptions(Parser& p) {
  ast::Options options;
  if (!p.Take("OPTIONS")) return options;
  p.Expect("(");
  while (!p.At(")")) {
    options.push_back(ParseOption(p));
    if (!p.Take(",")) break;
  }
  p.Expect(")");
  return options;
}

}  // namespace bqemu::grammar
