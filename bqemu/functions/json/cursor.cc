#include "bqemu/functions/json/cursor.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"

namespace bqemu::json {
namespace {

// Looks at eight bytes at a time: most strings are too short to repay a call of memchr.
inline const char* FindQuoteOrBackslash(const char* next, const char* end) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  for (; end - next >= 8; next += 8) {
    uint64_t word = 0;
    std::memcpy(&word, next, sizeof word);
    const uint64_t found =
        (((word ^ kOnes * '"') - kOnes) | ((word ^ kOnes * '\\') - kOnes)) & ~word & kOnes * 0x80;
    if (found != 0) return next + std::countr_zero(found) / 8;
  }
  while (next != end && *next != '"' && *next != '\\') ++next;
  return next;
}

std::optional<char32_t> TakeCodeUnit(std::string_view& text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  uint16_t unit = 0;
  if (std::from_chars(&text[2], text.data() + 6, unit, 16).ptr != text.data() + 6)
    return std::nullopt;
  text.remove_prefix(6);
  return unit;
}

std::optional<char32_t> TakeEscape(std::string_view& text) {
  if (const size_t index = std::string_view("\"\\/bfnrt").find(text[1]); index != text.npos) {
    text.remove_prefix(2);
    return "\"\\/\b\f\n\r\t"[index];
  }
  const std::optional<char32_t> high = TakeCodeUnit(text);
  if (!high || IsScalarValue(*high)) return high;
  const std::optional<char32_t> low = TakeCodeUnit(text);
  if (*high >= 0xDC00 || !low || *low < 0xDC00 || *low > 0xDFFF) return std::nullopt;
  return 0x10000 + ((*high - 0xD800) << 10) + (*low - 0xDC00);
}

std::string_view Inside(std::string_view token) { return {token.data() + 1, token.size() - 2}; }

// Escapes only lengthen a name, and it matches up to the first of them.
inline bool KeyIs(std::string_view token, std::string_view name) {
  const std::string_view text = Inside(token);
  if (text.size() < name.size()) return false;
  size_t same = 0;
  while (same < name.size() && text[same] == name[same] && text[same] != '\\') ++same;
  if (same == text.size()) return true;
  if (text[same] != '\\') return false;
  std::string buffer;
  return Unquote(token, buffer) == name;
}

}  // namespace

inline bool Cursor::SkipString() {
  for (const char* next = next_ + 1;; next += 2) {
    next = FindQuoteOrBackslash(next, end_);
    if (next != end_ && *next == '"') {
      next_ = next + 1;
      return true;
    }
    if (end_ - next < 2) return false;
  }
}

inline bool Cursor::SkipNumber() {
  const char* next = next_;
  const auto take = [&](char a, char b) {
    const bool found = next != end_ && (*next == a || *next == b);
    if (found) ++next;
    return found;
  };
  const auto take_digits = [&] {
    const char* first = next;
    while (next != end_ && IsDigit(*next)) ++next;
    return next != first;
  };
  take('-', '-');
  if (take('0', '0') ? take_digits() : !take_digits()) return false;
  if (take('.', '.') && !take_digits()) return false;
  if (take('e', 'E')) {
    take('+', '-');
    if (!take_digits()) return false;
  }
  next_ = next;
  return true;
}

bool Cursor::SkipValue() {
  const auto skip_word = [&](std::string_view word) {
    const bool found = std::string_view(next_, end_).starts_with(word);
    if (found) next_ += word.size();
    return found;
  };
  switch (Peek()) {
    case '"':
      return SkipString();
    case '{':
    case '[':
      return ForEachItem([this](std::string_view /*key*/) { return SkipValue(); });
    case 't':
      return skip_word("true");
    case 'f':
      return skip_word("false");
    case 'n':
      return skip_word("null");
    default:
      return SkipNumber();
  }
}

std::string_view Cursor::ReadString() {
  if (Peek() != '"') return {};
  const char* start = next_;
  return SkipString() ? std::string_view(start, next_) : std::string_view();
}

std::string_view Cursor::ReadScalar() { return AtContainer() ? std::string_view() : ReadValue(); }

std::string_view Cursor::ReadValue() {
  Peek();
  const char* start = next_;
  return SkipValue() ? std::string_view(start, next_) : std::string_view();
}

bool Cursor::SeekMember(std::string_view name) {
  bool found = false;
  if (Peek() != '{') return false;
  ForEachItem([&](std::string_view key) {
    found = KeyIs(key, name);
    return !found && SkipValue();
  });
  return found;
}

bool Cursor::SeekElement(int64_t index) {
  bool found = false;
  if (Peek() != '[' || index < 0) return false;
  ForEachItem([&](std::string_view /*key*/) {
    found = index-- == 0;
    return !found && SkipValue();
  });
  return found;
}

std::optional<std::string_view> Unquote(std::string_view token, std::string& buffer) {
  std::string_view text = Inside(token);
  size_t escape = text.find('\\');
  if (escape == text.npos) return text;
  buffer.clear();
  for (; escape != text.npos; escape = text.find('\\')) {
    buffer += text.substr(0, escape);
    text.remove_prefix(escape);
    const std::optional<char32_t> code = TakeEscape(text);
    if (!code) return std::nullopt;
    AppendCodePoint(buffer, *code);
  }
  return buffer += text;
}

bool KeyLess(std::string_view a, std::string_view b) {
  if (a[1] != b[1] && std::min(a[1], b[1]) > '\\') return a[1] < b[1];
  std::string a_buffer;
  std::string b_buffer;
  return *Unquote(a, a_buffer) < *Unquote(b, b_buffer);
}

}  // namespace bqemu::json
