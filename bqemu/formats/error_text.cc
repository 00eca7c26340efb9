#include "bqemu/formats/error_text.h"

#include <algorithm>
#include <vector>

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "bqemu/base/status.h"

namespace bqemu {
namespace {

// The characters of a line, with tabs as the spaces that positions count them as.
std::vector<std::string> CharactersOfLine(std::string_view script, size_t line) {
  if (script.starts_with("\xEF\xBB\xBF")) script.remove_prefix(3);
  const std::string text = absl::StrReplaceAll(std::string(script), {{"\r\n", "\n"}, {"\r", "\n"}});
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  std::vector<std::string> characters;
  for (const char c : line <= lines.size() ? lines[line - 1] : "") {
    if (c == '\t') {
      characters.resize((characters.size() / kTabWidth + 1) * kTabWidth, " ");
    } else if ((c & 0xC0) == 0x80 && !characters.empty()) {
      characters.back() += c;
    } else {
      characters.emplace_back(1, static_cast<unsigned char>(c) < ' ' ? '?' : c);
    }
  }
  return characters;
}

std::string ShowPlace(std::string_view script, Position position) {
  constexpr size_t kContext = 60;
  const std::vector<std::string> characters = CharactersOfLine(script, position.line);
  const size_t at = position.column - 1;
  const size_t begin = at > kContext + kContext / 2 ? at - kContext : 0;
  const size_t end = std::min(characters.size(), at + kContext);
  std::string shown = begin > 0 ? "..." : "";
  const size_t indent = shown.size() + at - begin;
  for (size_t i = begin; i < end; ++i) shown += characters[i];
  return absl::StrFormat("%5d | %s%s\n      | %s^\n", position.line, shown,
                         end < characters.size() ? "..." : "", std::string(indent, ' '));
}

}  // namespace

std::string DescribeError(const absl::Status& status, std::string_view file,
                          std::string_view script) {
  const ErrorDetails details = DetailsOf(status);
  const Position at = details.position;
  if (!at) return absl::StrFormat("%s: error: %s\n", file, status.message());
  return absl::StrFormat("%s:%d:%d: error: %s\n%s%s", file, at.line, at.column, status.message(),
                         ShowPlace(script, at), details.notes);
}

}  // namespace bqemu
