#include "bqemu/functions/json/path.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include <absl/strings/ascii.h>

#include "bqemu/base/text.h"

namespace bqemu::json {
namespace {

constexpr std::array<bool, 256> kNameCharacters = [] {
  std::array<bool, 256> table{};
  std::fill(table.begin() + 0x80, table.end(), true);
  for (char c = 'a'; c <= 'z'; ++c) table[c] = table[AsciiUpper(c)] = true;
  for (const char c : std::string_view("0123456789_-: \t\n\v\f\r")) table[c] = true;
  return table;
}();

bool Take(std::string_view& text, char c) {
  const bool found = text.starts_with(c);
  if (found) text.remove_prefix(1);
  return found;
}

std::string_view TakeName(std::string_view& text) {
  const std::string_view name = text.substr(0, PlainNameSize(text));
  text.remove_prefix(name.size());
  return name;
}

// Starts after the opening quote.
std::optional<Step> TakeQuoted(std::string_view& text, char quote) {
  Step step;
  while (!Take(text, quote)) {
    if (text.empty()) return std::nullopt;
    if (text.size() > 1 && text[0] == '\\' && (text[1] == quote || text[1] == '\\'))
      text.remove_prefix(1);
    step.name += text[0];
    text.remove_prefix(1);
  }
  return step;
}

// Starts after the opening bracket, and stops before the closing one.
std::optional<Step> TakeSubscript(std::string_view& text, bool legacy) {
  const std::string_view word = TrimAsciiSpace(TakeName(text));
  if (word.empty()) {
    const std::optional<Step> step =
        legacy && Take(text, '\'') ? TakeQuoted(text, '\'') : std::nullopt;
    return TrimAsciiSpace(TakeName(text)).empty() ? step : std::nullopt;
  }
  if (std::ranges::all_of(word, IsDigit)) {
    Step step{.index = INT64_MAX};  // Stays if the number is larger yet.
    std::from_chars(word.data(), word.data() + word.size(), step.index);
    return step;
  }
  return legacy ? std::optional(Step{std::string(word)}) : std::nullopt;
}

std::optional<Step> TakeStep(std::string_view& text, bool legacy) {
  if (legacy && text.starts_with(".[")) text.remove_prefix(1);
  if (Take(text, '[')) {
    const std::optional<Step> step = TakeSubscript(text, legacy);
    return Take(text, ']') ? step : std::nullopt;
  }
  if (!Take(text, '.')) return std::nullopt;
  if (!legacy && Take(text, '"')) return TakeQuoted(text, '"');
  const std::string_view name = TakeName(text);
  return name.empty() ? std::nullopt : std::optional(Step{std::string(name)});
}

std::optional<Mode> ParseMode(std::string_view keywords) {
  std::string words;
  for (const char c : TrimAsciiSpace(keywords)) {
    if (!absl::ascii_isspace(c)) {
      words += AsciiLower(c);
    } else if (!words.ends_with(' ')) {
      words += ' ';
    }
  }
  if (words == "strict") return Mode::kStrict;
  if (words == "lax") return Mode::kLax;
  if (words == "lax recursive" || words == "recursive lax") return Mode::kLaxRecursive;
  return std::nullopt;
}

absl::Status InvalidStep(std::string_view text) {
  for (const std::string_view unsupported : {"..", "*", "@"}) {
    if (text.substr(0, 2).contains(unsupported)) {
      return absl::InvalidArgumentError("Unsupported operator in JSONPath: " +
                                        std::string(unsupported));
    }
  }
  return absl::InvalidArgumentError("Invalid token in JSONPath at: " + std::string(text));
}

}  // namespace

absl::StatusOr<Path> Path::Parse(std::string_view text, Syntax syntax) {
  Path path;
  if (syntax == Syntax::kWithMode) {
    const std::string_view keywords = text.substr(0, text.find('$'));
    if (const std::optional<Mode> mode = ParseMode(keywords)) {
      path.mode = *mode;
      text.remove_prefix(keywords.size());
    }
  }
  if (!Take(text, '$')) return absl::InvalidArgumentError("JSONPath must start with '$'");
  const bool legacy = syntax == Syntax::kLegacy;
  while (!text.empty() && !(legacy && text == ".")) {
    const std::string_view rest = text;
    std::optional<Step> step = TakeStep(text, legacy);
    if (!step) return InvalidStep(rest);
    path.steps.push_back(*std::move(step));
  }
  return path;
}

size_t PlainNameSize(std::string_view text) {
  size_t size = 0;
  while (size < text.size() && kNameCharacters[static_cast<uint8_t>(text[size])]) ++size;
  return size;
}

void AppendPathKey(std::string& out, std::string_view name) {
  if (!name.empty() && PlainNameSize(name) == name.size()) {
    out += name;
    return;
  }
  out += '"';
  for (const char c : name) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

}  // namespace bqemu::json
