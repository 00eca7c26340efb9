#include "bqemu/functions/json/cursor.h"

#include <charconv>

#include "bqemu/base/utf8.h"

namespace bqemu::json {
namespace {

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

[[gnu::noinline]] bool EscapedKeyIs(std::string_view token, std::string_view name) {
  std::string buffer;
  return Unquote(token, buffer) == name;
}

}  // namespace

// Escapes only lengthen a name, and it matches up to the first of them.
bool KeyIs(std::string_view token, std::string_view name) {
  const std::string_view text = Inside(token);
  if (text.size() < name.size()) return false;
  size_t same = 0;
  while (same < name.size() && text[same] == name[same] && text[same] != '\\') ++same;
  if (same == text.size()) return true;
  return text[same] == '\\' && EscapedKeyIs(token, name);
}

// These three work on a copy, which the compiler can keep in registers.

[[gnu::flatten]] Cursor::Skipped Cursor::SkipContainer(const char* next, const char* end,
                                                       size_t depth) {
  Cursor copy({next, end});
  copy.depth_ = depth;
  const bool complete =
      copy.ForEachItem([&](std::string_view /*key*/) { return copy.SkipValue(); });
  return {copy.next_, complete, copy.too_deep_};
}

[[gnu::flatten]] bool Cursor::SeekMember(std::string_view name) {
  if (Peek() != '{') return false;
  Cursor copy = *this;
  bool found = false;
  copy.ForEachItem([&](std::string_view key) {
    found = KeyIs(key, name);
    return !found && copy.SkipValue();
  });
  *this = copy;
  return found;
}

[[gnu::flatten]] bool Cursor::SeekElement(int64_t index) {
  if (Peek() != '[' || index < 0) return false;
  Cursor copy = *this;
  bool found = false;
  copy.ForEachItem([&](std::string_view /*key*/) {
    found = index-- == 0;
    return !found && copy.SkipValue();
  });
  *this = copy;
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
  for (size_t i = 1; a[i] != '\\' && b[i] != '\\'; ++i) {
    if (a[i] == '"' || b[i] == '"') return b[i] != '"';
    if (a[i] != b[i]) return static_cast<uint8_t>(a[i]) < static_cast<uint8_t>(b[i]);
  }
  std::string a_buffer;
  std::string b_buffer;
  return *Unquote(a, a_buffer) < *Unquote(b, b_buffer);
}

}  // namespace bqemu::json
