#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "bqemu/base/interruption.h"
#include "bqemu/base/text.h"
#include "bqemu/functions/byte_block.h"

// Reads JSON text in place. BigQuery answers from the first part of a STRING even if the rest is
// cut off or malformed, which rules out parsers that look at the whole document first.

namespace bqemu::json {

inline constexpr size_t kMaxDepth = 500;

// Tokens and values are views of the text, with their quotes. An empty one means malformed text.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) {}

  // Member by member: a copy of the whole would keep a cursor in memory, where a wide load of it
  // stalls behind the last step's narrow store.
  Cursor(const Cursor& other)
      : next_(other.next_), end_(other.end_), depth_(other.depth_), too_deep_(other.too_deep_) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it owns nothing.
  Cursor& operator=(const Cursor& other) {
    std::tie(next_, end_, depth_, too_deep_) =
        std::tie(other.next_, other.end_, other.depth_, other.too_deep_);
    return *this;
  }

  const char* position() const { return next_; }
  bool at_end() const { return next_ == end_; }
  bool too_deep() const { return too_deep_; }

  // Skips space, and returns the next character, or 0 at the end.
  char Peek() {
    for (; next_ != end_; ++next_) {
      const char c = *next_;
      if (c > ' ') [[likely]]
        return c;
      if (c == ' ') [[likely]]
        continue;
      if (c != '\n' && c != '\t' && c != '\r') return c;
    }
    return 0;
  }
  bool Take(char c) {
    if (Peek() != c) return false;
    ++next_;
    return true;
  }
  void SkipToEnd() { next_ = end_; }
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
      const size_t stretch = Stretch();
      const std::string_view key = close == '}' ? ReadString() : std::string_view();
      if (close == '}' && (key.empty() || !Take(':'))) return false;
      if (!visit(key)) return false;
      if (stretch != Stretch()) [[unlikely]]
        CheckInterruption();
    } while (Take(','));
    --depth_;
    return Take(close);
  }

  // These move to a value inside the next one, if it is there.
  bool SeekMember(std::string_view name);
  bool SeekElement(int64_t index);

 private:
  size_t Stretch() const { return reinterpret_cast<uintptr_t>(next_) / kStretch; }

  struct Skipped {
    const char* next;
    bool complete;
    bool too_deep;
  };

  [[gnu::noinline]] static Skipped SkipContainer(const char* next, const char* end, size_t depth);
  bool SkipString();
  bool SkipNumber();
  bool SkipValue();

  const char* next_;
  const char* end_;
  size_t depth_ = 0;
  bool too_deep_ = false;
};

// Most strings are too short to repay a call of memchr.
inline const char* FindQuoteOrBackslash(const char* next, const char* end) {
  for (; static_cast<size_t>(end - next) >= kBlockBytes; next += kBlockBytes) {
    const ByteBlock block = LoadBlock(next);
    if (const uint32_t found = Bits((block == '"') | (block == '\\')); found != 0)
      return next + std::countr_zero(found);
  }
  while (next != end && *next != '"' && *next != '\\') ++next;
  return next;
}

inline bool Cursor::SkipString() {
  for (const char* next = next_ + 1;; next += 2) {
    next = FindQuoteOrBackslash(next, end_);
    if (next != end_ && *next == '"') [[likely]] {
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

inline bool Cursor::SkipValue() {
  const auto skip_word = [&](std::string_view word) {
    const bool found = std::string_view(next_, end_).starts_with(word);
    if (found) next_ += word.size();
    return found;
  };
  switch (Peek()) {
    case '"':
      return SkipString();
    case '{':
    case '[': {
      const Skipped skipped = SkipContainer(next_, end_, depth_);
      next_ = skipped.next;
      too_deep_ = skipped.too_deep;
      return skipped.complete;
    }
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

inline std::string_view Cursor::ReadString() {
  if (Peek() != '"') return {};
  const char* start = next_;
  return SkipString() ? std::string_view(start, next_) : std::string_view();
}

inline std::string_view Cursor::ReadScalar() {
  return AtContainer() ? std::string_view() : ReadValue();
}

inline std::string_view Cursor::ReadValue() {
  Peek();
  const char* start = next_;
  return SkipValue() ? std::string_view(start, next_) : std::string_view();
}

// The text that a string token stands for, in `buffer` if it has escapes. Empty if one is invalid.
std::optional<std::string_view> Unquote(std::string_view token, std::string& buffer);

// Whether a string token stands for `name`.
bool KeyIs(std::string_view token, std::string_view name);

// The order of the names that two valid string tokens stand for.
bool KeyLess(std::string_view a, std::string_view b);

}  // namespace bqemu::json
