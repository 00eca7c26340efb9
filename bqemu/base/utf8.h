#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bqemu {

constexpr bool IsUtf8Continuation(char byte) { return (byte & 0xC0) == 0x80; }

bool IsAscii(std::string_view text);

// The length of the longest prefix that is well-formed UTF-8.
size_t ValidUtf8Prefix(std::string_view text);
inline bool IsValidUtf8(std::string_view text) { return ValidUtf8Prefix(text) == text.size(); }

// These take well-formed text, which every STRING is.
size_t CountCharacters(std::string_view text);
char32_t NextCodePoint(std::string_view text, size_t& offset);

constexpr bool IsScalarValue(long long code) {
  return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

// Requires IsScalarValue(code).
void AppendCodePoint(std::string& text, char32_t code);

}  // namespace bqemu
