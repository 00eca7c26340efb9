#include "bqemu/cli/reports.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

namespace bqemu::cli {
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
                         ShowPlace(script, at), details.stack);
}

std::string FormatBytes(int64_t bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  if (bytes < 1024) return absl::StrFormat("%d B", bytes);
  auto amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return absl::StrFormat("%.1f %s", amount, kUnits[unit]);
}

std::string DescribeStatistics(const Result& result, std::string_view file) {
  const Statistics& statistics = result.statistics();
  const bool is_script = statistics.statement_type == "SCRIPT";
  std::string line = absl::StrFormat(
      "%s%s: %s: %.3f ms, %s processed, %s billed, partitions: %d read, %d rewritten", file,
      is_script ? "" : absl::StrFormat(":%d", result.position().line), statistics.statement_type,
      std::chrono::duration<double, std::milli>(statistics.elapsed).count(),
      FormatBytes(statistics.bytes_processed), FormatBytes(statistics.bytes_billed),
      statistics.partitions_read, statistics.partitions_rewritten);
  if (statistics.dml && !is_script) {
    absl::StrAppendFormat(&line, ", rows: %d inserted, %d updated, %d deleted",
                          statistics.dml->inserted, statistics.dml->updated,
                          statistics.dml->deleted);
  }
  return line + "\n";
}

}  // namespace bqemu::cli
