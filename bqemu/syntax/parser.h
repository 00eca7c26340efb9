#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "bqemu/base/text.h"
#include "bqemu/syntax/ast_statement.h"
#include "bqemu/syntax/token.h"

namespace bqemu {

// The state that the functions of grammar.h share: a cursor over tokens, and the arena.
// Where a method takes a `word`, that is a keyword in capitals or a symbol.
class Parser {
 public:
  explicit Parser(ast::Script& script);

  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  Position position() const { return Peek().position; }
  const Token& Advance();

  bool At(std::string_view word, size_t ahead = 0) const {
    const Token& token = Peek(ahead);
    return token.kind <= TokenKind::kSymbol && EqualsIgnoreCase(token.text, word);
  }
  bool At(TokenKind kind, size_t ahead = 0) const { return Peek(ahead).kind == kind; }
  bool AtAny(std::initializer_list<std::string_view> words, size_t ahead = 0) const;
  bool AtIdentifier(size_t ahead = 0) const {
    return At(TokenKind::kWord, ahead) || At(TokenKind::kQuotedIdentifier, ahead);
  }

  // Whether no space separates the token `ahead` from the one before it.
  bool Touches(size_t ahead = 0) const;

  // How far ahead the token is that follows the ")" of the "(" `ahead`.
  size_t PastParentheses(size_t ahead) const;

  // `words` is one word, or several with single spaces between them. Take consumes all or none.
  bool Take(std::string_view words);
  void Expect(std::string_view words);

  ast::Identifier ExpectIdentifier();

  [[noreturn]] void Unexpected() const;
  [[noreturn]] void Expected(std::string_view what) const;

  // The source from the start of `first` to the end of the last token consumed.
  std::string_view TextSince(const Token& first) const;

  template <typename Node>
  Node* Make(Node node) {
    return arena_.Make(std::move(node));
  }

  // item, item, ...
  template <typename ParseItem>
  auto List(ParseItem parse) {
    std::vector<std::invoke_result_t<ParseItem, Parser&>> items;
    do {
      items.push_back(parse(*this));
    } while (Take(","));
    return items;
  }

  // (item, item, ...)
  template <typename ParseItem>
  auto ParenthesizedList(ParseItem parse, bool may_be_empty = false) {
    Expect("(");
    decltype(List(parse)) items;
    if (!may_be_empty || !At(")")) items = List(parse);
    if (!Take(")")) Expected("\")\" or \",\"");
    return items;
  }

  size_t NextParameterOrdinal() { return parameters_++; }

  // Counts levels of the tree under construction against the limit, until it goes out of scope.
  class Nesting {
   public:
    explicit Nesting(Parser& parser) : parser_(parser), outer_(parser.depth_) { Deepen(); }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { parser_.depth_ = outer_; }
    void Deepen();

   private:
    Parser& parser_;
    size_t outer_;
  };

 private:
  Arena& arena_;
  std::vector<Token> tokens_;
  std::vector<size_t> closers_;  // For each "(", the index of its ")".
  size_t next_ = 0;
  size_t depth_ = 0;
  size_t parameters_ = 0;
};

}  // namespace bqemu
