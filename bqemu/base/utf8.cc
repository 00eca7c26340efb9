#include "bqemu/base/utf8.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include <unicode/utf8.h>

namespace bqemu {

bool IsAscii(std::string_view text) {
  uint8_t bits = 0;
  for (const char c : text) bits |= static_cast<uint8_t>(c);
  return bits < 0x80;
}

size_t ValidUtf8Prefix(std::string_view text) {
  if (IsAscii(text)) return text.size();
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    UChar32 code = 0;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): in ICU's macro.
    U8_NEXT(text.data(), offset, text.size(), code);
    if (code < 0) return start;
  }
  return text.size();
}

size_t CountCharacters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, IsUtf8Continuation);
}

char32_t NextCodePoint(std::string_view text, size_t& offset) {
  UChar32 code = 0;
  U8_NEXT_UNSAFE(text.data(), offset, code);
  return static_cast<char32_t>(code);
}

void AppendCodePoint(std::string& text, char32_t code) {
  std::array<uint8_t, U8_MAX_LENGTH> bytes{};
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code);
  text.append(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(size));
}

}  // namespace bqemu
