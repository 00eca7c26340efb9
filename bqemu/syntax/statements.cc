#include <memory>
#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/utf8.h"
#include "bqemu/syntax/grammar.h"
#include "bqemu/syntax/parse.h"

// Scripts and the procedural language.

namespace bqemu {
namespace grammar {
namespace {

using Node = decltype(ast::Statement::node);

// The statements of a body, each with its semicolon.
ast::Statements ParseBody(Parser& p) {
  ast::Statements body;
  while (!p.AtAny({"END", "ELSE", "ELSEIF", "WHEN", "EXCEPTION", "UNTIL"}) &&
         !p.At(TokenKind::kEnd)) {
    body.push_back(ParseStatement(p));
    p.Expect(";");
  }
  return body;
}

Node ParseDeclare(Parser& p) {
  ast::Declare declare{p.List(ParseIdentifier)};
  if (!p.At("DEFAULT")) declare.type = ParseType(p);
  if (p.Take("DEFAULT")) declare.default_value = ParseExpression(p);
  return declare;
}

Node ParseSet(Parser& p) {
  ast::Set set{.is_tuple = p.At("("), .is_system = p.Take("@@")};
  set.names = set.is_tuple    ? ParseIdentifierList(p)
              : set.is_system ? ParsePath(p)
                              : ast::Path{p.ExpectIdentifier()};
  p.Expect("=");
  set.value = ParseExpression(p);
  return set;
}

Node ParseBlock(Parser& p) {
  ast::Block block{ParseBody(p)};
  if (p.Take("EXCEPTION")) {
    p.Expect("WHEN ERROR THEN");
    block.handler = ParseBody(p);
  }
  p.Expect("END");
  return block;
}

Node ParseBranching(Parser& p, bool is_case) {
  ast::Branching branching;
  if (is_case) {
    if (!p.At("WHEN")) branching.operand = ParseExpression(p);
    p.Expect("WHEN");
  }
  do {
    const ast::Expr* condition = ParseExpression(p);
    p.Expect("THEN");
    branching.branches.emplace_back(condition, ParseBody(p));
  } while (p.Take(is_case ? "WHEN" : "ELSEIF"));
  if (p.Take("ELSE")) branching.otherwise = ParseBody(p);
  p.Expect(is_case ? "END CASE" : "END IF");
  return branching;
}

Node ParseLoop(Parser& p) {
  const std::string keyword = AsciiUpper(p.Advance().text);
  ast::Loop loop;
  if (keyword == "WHILE") {
    loop.while_condition = ParseExpression(p);
    p.Expect("DO");
  }
  loop.body = ParseBody(p);
  if (keyword == "REPEAT") {
    p.Expect("UNTIL");
    loop.until_condition = ParseExpression(p);
  }
  p.Expect("END " + keyword);
  return loop;
}

Node ParseFor(Parser& p) {
  ast::ForLoop loop{p.ExpectIdentifier()};
  p.Expect("IN");
  loop.query = ParseParenthesizedQuery(p);
  p.Expect("DO");
  loop.body = ParseBody(p);
  p.Expect("END FOR");
  return loop;
}

Node ParseJump(Parser& p) {
  using enum ast::Jump::Kind;
  ast::Jump jump{p.At("RETURN")                ? kReturn
                 : p.AtAny({"BREAK", "LEAVE"}) ? kBreak
                                               : kContinue,
                 p.Advance().text};
  if (jump.kind != kReturn && p.AtIdentifier()) jump.label = p.ExpectIdentifier();
  return jump;
}

Node ParseRaise(Parser& p) {
  if (!p.Take("USING")) return ast::Raise{};
  p.Expect("MESSAGE =");
  return ast::Raise{ParseExpression(p)};
}

Node ParseAssert(Parser& p) {
  ast::Assert assertion{ParseWrittenExpression(p)};
  if (p.Take("AS")) assertion.description = ParseStringLiteral(p);
  return assertion;
}

Node ParseExecute(Parser& p) {
  p.Expect("IMMEDIATE");
  ast::ExecuteImmediate execute{ParseExpression(p)};
  if (p.Take("INTO")) execute.into = p.List(ParseIdentifier);
  if (p.Take("USING")) execute.parameters = p.List(ParseAliasedExpression);
  return execute;
}

// The statements that may have a label.
std::optional<Node> TryParseLabelable(Parser& p) {
  if (p.AtAny({"LOOP", "WHILE", "REPEAT"})) return ParseLoop(p);
  if (p.Take("FOR")) return ParseFor(p);
  const bool opens_transaction = p.AtAny({";", "TRANSACTION"}, 1) || p.At(TokenKind::kEnd, 1);
  if (!opens_transaction && p.Take("BEGIN")) return ParseBlock(p);
  return std::nullopt;
}

Node ParseProcedural(Parser& p) {
  using enum ast::Transaction::Kind;
  if (std::optional<Node> node = TryParseLabelable(p)) return *std::move(node);
  if (p.Take("DECLARE")) return ParseDeclare(p);
  if (p.Take("SET")) return ParseSet(p);
  if (p.Take("IF")) return ParseBranching(p, false);
  if (p.Take("CASE")) return ParseBranching(p, true);
  if (p.AtAny({"BREAK", "LEAVE", "CONTINUE", "ITERATE", "RETURN"})) return ParseJump(p);
  if (p.Take("RAISE")) return ParseRaise(p);
  if (p.Take("ASSERT")) return ParseAssert(p);
  if (p.Take("EXECUTE")) return ParseExecute(p);
  if (p.Take("CALL"))
    return ast::CallProcedure{ParseObjectPath(p), p.ParenthesizedList(ParseExpression, true)};
  if (p.AtAny({"BEGIN", "COMMIT", "ROLLBACK"})) {
    const ast::Transaction transaction{p.At("BEGIN")    ? kBegin
                                       : p.At("COMMIT") ? kCommit
                                                        : kRollback};
    p.Advance();
    p.Take("TRANSACTION");
    return transaction;
  }
  if (p.At("EXPORT") && p.AtAny({"MODEL", "TABLE"}, 1))
    NotImplemented("EXPORT " + AsciiUpper(p.Peek(1).text), p.position());
  p.Unexpected();
}

void ParseLabeled(Parser& p, ast::Statement& statement) {
  statement.label = p.ExpectIdentifier();
  p.Expect(":");
  std::optional<Node> node = TryParseLabelable(p);
  if (!node) p.Unexpected();
  statement.node = *std::move(node);
  if (!p.AtIdentifier()) return;
  const ast::Identifier closing = p.ExpectIdentifier();
  if (!EqualsIgnoreCase(closing.name, statement.label.name)) {
    FailAt(closing.position, "Syntax error: Mismatched end label; expected %s, got %s",
           statement.label.name, closing.name);
  }
}

}  // namespace

const ast::Statement* ParseStatement(Parser& p) {
  const Parser::Nesting nesting(p);
  const Token& first = p.Peek();
  ast::Statement& statement = *p.Make(ast::Statement{first.position});
  if (p.AtIdentifier() && p.At(":", 1)) {
    ParseLabeled(p, statement);
  } else if (p.AtAny({"SELECT", "WITH", "FROM", "("})) {
    statement.node = ast::QueryStatement{ParseQuery(p), p.TextSince(first)};
  } else if (!TryParseDml(p, statement) && !TryParseDdl(p, statement)) {
    statement.node = ParseProcedural(p);
  }
  statement.text = p.TextSince(first);
  return &statement;
}

}  // namespace grammar

std::shared_ptr<ast::Script> ParseScript(std::string text, std::string name) {
  if (text.size() > kMaxQueryCharacters && CountCharacters(text) > kMaxQueryCharacters) {
    FailAs(Reason::kInvalid,
           "The query is too large. The maximum standard SQL query length is "
           "1024.00K characters, including comments and white space characters.");
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  auto script = std::make_shared<ast::Script>();
  script->name = std::move(name);
  script->text = std::move(text);
  Parser p(*script);
  while (!p.At(TokenKind::kEnd)) {
    script->statements.push_back(grammar::ParseStatement(p));
    if (!p.Take(";") && !p.At(TokenKind::kEnd)) p.Expected("end of input");
  }
  return script;
}

ast::Path ParseObjectName(std::string text) {
  ast::Script script{.text = std::move(text)};
  Parser p(script);
  ast::Path path = grammar::ParseObjectPath(p);
  if (!p.At(TokenKind::kEnd)) p.Expected("end of input");
  return path;
}

const ast::TypeName& ParseTypeName(std::string text, ast::Script& script) {
  script.text = std::move(text);
  Parser p(script);
  const ast::TypeName* type = grammar::ParseType(p);
  if (!p.At(TokenKind::kEnd)) p.Expected("end of input");
  return *type;
}

}  // namespace bqemu
