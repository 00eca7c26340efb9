#pragma once

#include <string>
#include <string_view>

// Spells text as GoogleSQL source.

namespace bqemu {

// "text" or 'text', with escapes.
std::string StringLiteral(std::string_view text);

// b"bytes" or b'bytes', with escapes.
std::string BytesLiteral(std::string_view bytes);

// The bytes between the quotes of a bytes literal that is quoted with `quote`, or with nothing.
std::string EscapeBytes(std::string_view bytes, char quote = '\0');

bool IsReservedKeyword(std::string_view word);

std::string QuotedIdentifier(std::string_view name);

// `name`, in backticks if it needs them.
std::string IdentifierText(std::string_view name);

}  // namespace bqemu
