#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <absl/strings/string_view.h>

namespace bqemu {

// Debian builds Abseil with a string_view of its own.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view ToStd(absl::string_view text) { return {text.data(), text.size()}; }

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr char AsciiLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char AsciiUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
std::string AsciiLower(std::string_view text);
std::string AsciiUpper(std::string_view text);

constexpr bool EqualsIgnoreCase(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (AsciiLower(a[i]) != AsciiLower(b[i])) return false;
  }
  return true;
}

std::string_view TrimAsciiSpace(std::string_view text);

// "15.3 MiB".
std::string FormatBytes(int64_t bytes);

// `format(item)` for each item, with `separator` between them.
template <typename Range, typename Format>
std::string Join(const Range& items, std::string_view separator, Format format) {
  std::string joined;
  bool first = true;
  for (const auto& item : items) {
    if (!first) joined += separator;
    joined += format(item);
    first = false;
  }
  return joined;
}

std::string Join(std::span<const std::string> items, std::string_view separator);

// "; Did you mean X?" if one of `candidates` is a likely spelling of `name`, and otherwise "".
std::string DidYouMean(std::string_view name, std::span<const std::string> candidates);

}  // namespace bqemu
