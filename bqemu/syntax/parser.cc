#include "bqemu/syntax/parser.h"

#include "bqemu/base/error.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/utf8.h"

namespace bqemu {
namespace {

using enum TokenKind;

std::string Describe(const Token& token) {
  constexpr size_t kLongestQuote = 60;
  std::string_view text = token.text.substr(0, kLongestQuote);
  text = text.substr(0, ValidUtf8Prefix(text));
  switch (token.kind) {
    case kWord:
      return absl::StrFormat("identifier \"%s\"", text);
    case kReserved:
      return "keyword " + AsciiUpper(text);
    case kQuotedIdentifier:
      return absl::StrFormat("identifier %s", text);
    case kInteger:
      return absl::StrFormat("integer literal \"%s\"", text);
    case kFloat:
      return absl::StrFormat("floating point literal \"%s\"", text);
    case kString:
      return absl::StrFormat("string literal %s", text);
    case kBytes:
      return absl::StrFormat("bytes literal %s", text);
    case kSymbol:
      return absl::StrFormat("\"%s\"", text);
    case kEnd:
      return "end of script";
    case kInvalid:
      break;
  }
  FailAt(token.position, "Syntax error: %s", token.value);
}

// Removes and returns the first of `words`.
std::string_view NextWord(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

}  // namespace

Parser::Parser(ast::Script& script)
    : arena_(script.arena),
      tokens_(Tokenize(script.text)),
      closers_(tokens_.size(), tokens_.size()) {
  std::vector<size_t> open;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (At("(", i)) {
      open.push_back(i);
    } else if (At(")", i) && !open.empty()) {
      closers_[open.back()] = i;
      open.pop_back();
    }
  }
}

const Token& Parser::Advance() {
  if (next_ + 1 == tokens_.size()) Unexpected();
  return tokens_[next_++];
}

bool Parser::AtAny(std::initializer_list<std::string_view> words, size_t ahead) const {
  return std::ranges::any_of(words, [&](std::string_view word) { return At(word, ahead); });
}

bool Parser::Touches(size_t ahead) const {
  const size_t index = next_ + ahead;
  return index > 0 && index < tokens_.size() &&
         tokens_[index - 1].text.end() == tokens_[index].text.begin();
}

size_t Parser::PastParentheses(size_t ahead) const { return closers_[next_ + ahead] + 1 - next_; }

bool Parser::Take(std::string_view words) {
  if (Peek().text.empty() || AsciiUpper(Peek().text[0]) != words[0]) return false;
  size_t count = 0;
  while (!words.empty()) {
    if (!At(NextWord(words), count++)) return false;
  }
  next_ += count;
  return true;
}

void Parser::Expect(std::string_view words) {
  while (!words.empty()) {
    const std::string_view word = NextWord(words);
    if (Take(word)) continue;
    Expected(word[0] >= 'A' && word[0] <= 'Z' ? absl::StrFormat("keyword %s", word)
                                              : absl::StrFormat("\"%s\"", word));
  }
}

ast::Identifier Parser::ExpectIdentifier() {
  if (!AtIdentifier()) Unexpected();
  const Token& token = Advance();
  return {token.kind == kWord ? std::string(token.text) : token.value, token.position};
}

void Parser::Unexpected() const {
  FailAt(position(), "Syntax error: Unexpected %s", Describe(Peek()));
}

void Parser::Expected(std::string_view what) const {
  FailAt(position(), "Syntax error: Expected %s but got %s", what, Describe(Peek()));
}

std::string_view Parser::TextSince(const Token& first) const {
  return {first.text.begin(), tokens_[next_ - 1].text.end()};
}

void Parser::Nesting::Deepen() {
  CheckStack();
  if (++parser_.depth_ > kMaxSyntaxDepth) {
    Throw(
        Reason::kResourcesExceeded,
        absl::StrFormat("The query is too deeply nested: the limit is %d levels", kMaxSyntaxDepth),
        parser_.position());
  }
}

}  // namespace bqemu
