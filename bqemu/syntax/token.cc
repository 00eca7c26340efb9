#include "bqemu/syntax/token.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <absl/strings/ascii.h>

#include "bqemu/base/error.h"
#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"

namespace bqemu {
namespace {

using enum TokenKind;

bool IsWordStart(char c) { return absl::ascii_isalpha(c) || c == '_'; }
bool IsWordPart(char c) { return IsWordStart(c) || IsDigit(c); }
bool IsQuote(char c) { return c == '\'' || c == '"'; }

// The space separators of Unicode that text pasted from a web page may hold.
bool IsWideSpace(char32_t code) {
  return code == 0xA0 || (code >= 0x2000 && code <= 0x200A) || code == 0x202F || code == 0x205F ||
         code == 0x3000;
}

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : text_(text) { tokens_.reserve(text.size() / 4 + 2); }

  std::vector<Token> Run() {
    try {
      if (const size_t valid = ValidUtf8Prefix(text_); valid < text_.size()) {
        Reject(valid, "The text is not valid UTF-8; save it with that encoding");
      }
      for (SkipSpace(); at_ < text_.size(); SkipSpace()) ReadToken();
      tokens_.push_back({kEnd, PositionOf(at_), text_.substr(at_)});
    } catch (const Error& error) {
      tokens_.push_back({kInvalid, error.position(), text_.substr(at_, 0), error.message()});
    }
    return std::move(tokens_);
  }

 private:
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool At(std::string_view prefix) const { return text_.substr(at_).starts_with(prefix); }

  // Offsets must not decrease from call to call.
  Position PositionOf(size_t offset) {
    for (; counted_ < offset; ++counted_) {
      const char c = text_[counted_];
      if (c == '\n' || (c == '\r' && !text_.substr(counted_).starts_with("\r\n"))) {
        position_ = {position_.line + 1, 1};
      } else if (c == '\t') {
        position_.column += kTabWidth - (position_.column - 1) % kTabWidth;
      } else if (!IsUtf8Continuation(c)) {
        ++position_.column;
      }
    }
    return position_;
  }

  [[noreturn]] void Reject(size_t offset, std::string problem) {
    Throw(Reason::kInvalidQuery, std::move(problem), PositionOf(offset));
  }

  void SkipWhile(bool (*accepts)(char)) {
    while (accepts(Peek())) ++at_;
  }

  void SkipSpace() {
    while (at_ < text_.size()) {
      size_t after = at_;
      if (const char c = Peek(); absl::ascii_isspace(c) || c == '\b') {
        ++at_;
      } else if (c == '#' || (c == '-' && Peek(1) == '-')) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (c == '/' && Peek(1) == '*') {
        const size_t end = text_.find("*/", at_ + 2);
        if (end == text_.npos) Reject(at_, "Unclosed comment");
        at_ = end + 2;
      } else if (!absl::ascii_isascii(c) && IsWideSpace(NextCodePoint(text_, after))) {
        at_ = after;
      } else {
        return;
      }
    }
  }

  bool Follows(size_t back, std::string_view symbol) const {
    return tokens_.size() >= back && tokens_[tokens_.size() - back].text == symbol;
  }

  // Whether a path may go on from the token `back` places ago.
  bool FollowsOperand(size_t back) const {
    if (tokens_.size() < back) return false;
    const TokenKind kind = tokens_[tokens_.size() - back].kind;
    return kind == kWord || kind == kQuotedIdentifier || Follows(back, ")") || Follows(back, "]");
  }

  void ReadToken() {
    const size_t start = at_;
    Token token{.position = PositionOf(start)};
    const char c = Peek();
    const bool after_dot = Follows(1, ".");
    const bool touches_operand = FollowsOperand(1) && tokens_.back().text.end() == &text_[at_];
    if (c == '`') {
      token.kind = kQuotedIdentifier;
      token.value = ReadQuoted(start, kQuotedIdentifier, false);
      if (token.value.empty()) Reject(start, "Invalid empty identifier");
    } else if (IsQuote(c) || IsWordStart(c) || (IsDigit(c) && after_dot)) {
      SkipWhile(IsWordPart);
      const std::string_view word = text_.substr(start, at_ - start);
      const std::string prefix = IsQuote(Peek()) ? AsciiLower(word) : "-";
      if (prefix.empty() || prefix == "r" || prefix == "b" || prefix == "rb" || prefix == "br") {
        token.kind = prefix.contains('b') ? kBytes : kString;
        token.value = ReadQuoted(start, token.kind, prefix.contains('r'));
      } else {
        const bool is_name = after_dot || Follows(1, "@") || Follows(1, "@@");
        token.kind = !is_name && IsReservedKeyword(word) ? kReserved : kWord;
      }
    } else if (IsDigit(c) || (c == '.' && IsDigit(Peek(1)) && !touches_operand)) {
      token.kind = ReadNumber();
    } else {
      token.kind = kSymbol;
      ReadSymbol();
    }
    token.text = text_.substr(start, at_ - start);
    tokens_.push_back(std::move(token));
  }

  // The length of an exponent's "e+" if one with digits is `ahead`, and otherwise 0.
  size_t ExponentPrefix(size_t ahead) const {
    if (AsciiLower(Peek(ahead)) != 'e') return 0;
    const size_t length = Peek(ahead + 1) == '+' || Peek(ahead + 1) == '-' ? 2 : 1;
    return IsDigit(Peek(ahead + length)) ? length : 0;
  }

  TokenKind ReadNumber() {
    TokenKind kind = kInteger;
    if (Peek() == '0' && AsciiLower(Peek(1)) == 'x' && absl::ascii_isxdigit(Peek(2))) {
      at_ += 2;
      SkipWhile([](char c) { return absl::ascii_isxdigit(c); });
    } else {
      SkipWhile(IsDigit);
      // In my-project-1.dataset the point belongs to the path.
      if (Peek() == '.' && ((!IsWordStart(Peek(1)) && Peek(1) != '`') || ExponentPrefix(1) > 0)) {
        kind = kFloat;
        ++at_;
        SkipWhile(IsDigit);
      }
      if (const size_t prefix = ExponentPrefix(0); prefix > 0) {
        kind = kFloat;
        at_ += prefix;
        SkipWhile(IsDigit);
      }
    }
    if (IsWordStart(Peek())) Reject(at_, "Missing whitespace between literal and alias");
    return kind;
  }

  // There is no ">>": it may close two types, so the parser looks for two that touch.
  void ReadSymbol() {
    static constexpr auto kPairs = std::to_array<std::string_view>(
        {"<=", ">=", "<>", "!=", "<<", "||", "|>", "=>", "->", "@@"});
    if (std::ranges::any_of(kPairs, [&](std::string_view pair) { return At(pair); })) {
      at_ += 2;
    } else if (std::string_view("(),.;*+-/=<>[]{}|&^~?@:$").contains(Peek())) {
      ++at_;
    } else {
      size_t after = at_;
      NextCodePoint(text_, after);
      Reject(at_, "Illegal input character " + StringLiteral(text_.substr(at_, after - at_)));
    }
  }

  std::string ReadQuoted(size_t start, TokenKind kind, bool raw) {
    const bool triple = kind != kQuotedIdentifier && Peek(1) == Peek() && Peek(2) == Peek();
    const std::string_view quote = text_.substr(at_, triple ? 3 : 1);
    std::string value;
    at_ += quote.size();
    for (bool escaped = false; escaped || !At(quote);) {
      const char c = Peek();
      if (at_ >= text_.size() || (!triple && (c == '\n' || c == '\r'))) {
        Reject(start, absl::StrFormat("Unclosed %s%s%s literal", triple ? "triple-quoted " : "",
                                      raw ? "raw " : "",
                                      kind == kString  ? "string"
                                      : kind == kBytes ? "bytes"
                                                       : "identifier"));
      }
      if (c == '\\' && !raw && at_ + 1 < text_.size()) {
        ReadEscape(kind == kBytes, value);
        continue;
      }
      escaped = c == '\\' && !escaped;
      // A line break means the same however the file was saved.
      at_ += At("\r\n") ? 2 : 1;
      value += c == '\r' ? '\n' : c;
    }
    at_ += quote.size();
    return value;
  }

  void ReadEscape(bool in_bytes, std::string& value) {
    constexpr std::string_view kLetters = "abfnrtv\\?\"'`";
    constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\?\"'`";
    const char letter = Peek(1);
    if (const size_t index = kLetters.find(letter); index != kLetters.npos) {
      value += kMeanings[index];
      at_ += 2;
      return;
    }
    const bool octal = letter >= '0' && letter <= '3';
    const bool unicode = AsciiLower(letter) == 'u' && !in_bytes;
    const size_t length = octal                       ? 3
                          : AsciiLower(letter) == 'x' ? 2
                          : !unicode                  ? 0
                          : letter == 'u'             ? 4
                                                      : 8;
    const size_t skipped = octal ? 1 : 2;
    const std::string_view digits = text_.substr(at_ + skipped, length);
    uint32_t code = 0;
    const char* end = std::from_chars(digits.begin(), digits.end(), code, octal ? 8 : 16).ptr;
    if (length == 0 || end != digits.data() + length || !IsScalarValue(code)) {
      const std::string_view written = text_.substr(at_, end - &text_[at_]);
      Reject(at_, absl::StrFormat("Illegal escape sequence: %s",
                                  written.substr(0, ValidUtf8Prefix(written))));
    }
    if (in_bytes) {
      value += static_cast<char>(code);
    } else {
      AppendCodePoint(value, code);
    }
    at_ += skipped + length;
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t counted_ = 0;
  Position position_{1, 1};
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> Tokenize(std::string_view text) { return Tokenizer(text).Run(); }

}  // namespace bqemu
