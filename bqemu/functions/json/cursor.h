#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Reads JSON text in place. BigQuery answers from the first part of a STRING even if the rest is
// cut off or malformed, which rules out parsers that look at the whole document first.

namespace bqemu::json {

inline constexpr size_t kMaxDepth = 500;

// Tokens and values are views of the text, with their quotes. An empty one means malformed text.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) {}

  const char* position() const { return next_; }
  bool at_end() const { return next_ == end_; }
  bool too_deep() const { return too_deep_; }

  // Skips space, and returns the next character, or 0 at the end.
  char Peek() {
    for (; next_ != end_; ++next_) {
      const char c = *next_;
      if (c > ' ' || (c != ' ' && c != '\n' && c != '\t' && c != '\r')) return c;
    }
    return 0;
  }
  bool Take(char c) {
    if (Peek() != c) return false;
    ++next_;
    return true;
  }
  bool AtContainer() { return Peek() == '{' || Peek() == '['; }

  std::string_view ReadString();
  std::string_view ReadScalar();
  std::string_view ReadValue();

  // Requires AtContainer(). Calls `visit` at each value inside, with its key if it has one; it
  // reads the value, or returns false to stop there. True if the container's end was reached.
  template <typename Visit>
  bool ForEachItem(Visit visit) {
    const char close = *next_++ == '{' ? '}' : ']';
    if (depth_ == kMaxDepth) too_deep_ = true;
    if (too_deep_) return false;
    if (Take(close)) return true;
    ++depth_;
    do {
      const std::string_view key = close == '}' ? ReadString() : std::string_view();
      if (close == '}' && (key.empty() || !Take(':'))) return false;
      if (!visit(key)) return false;
    } while (Take(','));
    --depth_;
    return Take(close);
  }

  // These move to a value inside the next one, if it is there.
  bool SeekMember(std::string_view name);
  bool SeekElement(int64_t index);

 private:
  bool SkipString();
  bool SkipNumber();
  bool SkipValue();

  const char* next_;
  const char* end_;
  size_t depth_ = 0;
  bool too_deep_ = false;
};

// The text that a string token stands for, in `buffer` if it has escapes. Empty if one is invalid.
std::optional<std::string_view> Unquote(std::string_view token, std::string& buffer);

// The order of the names that two valid string tokens stand for.
bool KeyLess(std::string_view a, std::string_view b);

}  // namespace bqemu::json
