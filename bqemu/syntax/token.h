#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/base/position.h"

namespace bqemu {

enum class TokenKind : uint8_t {
  kWord,      // An identifier, or a keyword that is not reserved.
  kReserved,  // A reserved keyword.
  kSymbol,
  kQuotedIdentifier,
  kInteger,
  kFloat,
  kString,
  kBytes,
  kInvalid,  // Ends the tokens; the parser reports it when it gets there.
  kEnd,
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  Position position;
  std::string_view text;  // As written.
  std::string value;      // Of a quoted token, its content; of kInvalid, what is wrong.
};

// Splits GoogleSQL into tokens that refer to `text`. The last is kEnd or kInvalid.
std::vector<Token> Tokenize(std::string_view text);

}  // namespace bqemu
