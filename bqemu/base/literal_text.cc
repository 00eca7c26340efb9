#include "bqemu/base/literal_text.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include "bqemu/base/interruption.h"
#include "bqemu/base/text.h"

namespace bqemu {
namespace {

// clang-format off
constexpr auto kReservedKeywords = std::to_array<std::string_view>({
    "ALL", "AND", "ANY", "ARRAY", "AS", "ASC", "ASSERT_ROWS_MODIFIED", "AT", "BETWEEN", "BY",
    "CASE", "CAST", "COLLATE", "CONTAINS", "CREATE", "CROSS", "CUBE", "CURRENT", "DEFAULT",
    "DEFINE", "DESC", "DISTINCT", "ELSE", "END", "ENUM", "ESCAPE", "EXCEPT", "EXCLUDE", "EXISTS",
    "EXTRACT", "FALSE", "FETCH", "FOLLOWING", "FOR", "FROM", "FULL", "GRAPH_TABLE", "GROUP",
    "GROUPING", "GROUPS", "HASH", "HAVING", "IF", "IGNORE", "IN", "INNER", "INTERSECT",
    "INTERVAL", "INTO", "IS", "JOIN", "LATERAL", "LEFT", "LIKE", "LIMIT", "LOOKUP", "MERGE",
    "NATURAL", "NEW", "NO", "NOT", "NULL", "NULLS", "OF", "ON", "OR", "ORDER", "OUTER", "OVER",
    "PARTITION", "PRECEDING", "PROTO", "QUALIFY", "RANGE", "RECURSIVE", "RESPECT", "RIGHT",
    "ROLLUP", "ROWS", "SELECT", "SET", "SOME", "STRUCT", "TABLESAMPLE", "THEN", "TO", "TREAT",
    "TRUE", "UNBOUNDED", "UNION", "UNNEST", "USING", "WHEN", "WHERE", "WINDOW", "WITH", "WITHIN"});
// clang-format on
static_assert(std::ranges::is_sorted(kReservedKeywords));

// Double quotes, unless single ones would save escapes.
char ChooseQuote(std::string_view text) {
  return text.contains('"') && !text.contains('\'') ? '\'' : '"';
}

void AppendEscaped(std::string& out, char c, char quote, bool keep) {
  if (c == '\\' || (c == quote && c != '\0')) {
    out += '\\';
    out += c;
  } else if (keep) {
    out += c;
  } else {
    absl::StrAppendFormat(&out, "\\x%02x", static_cast<unsigned char>(c));
  }
}

std::string Quote(std::string_view text, char quote) {
  std::string out(1, quote);
  for (const char c : text) {
    Pace(out.size());
    if (c == '\n') {
      out += "\\n";
    } else if (c == '\r') {
      out += "\\r";
    } else if (c == '\t') {
      out += "\\t";
    } else {
      AppendEscaped(out, c, quote, !absl::ascii_iscntrl(c));
    }
  }
  return out + quote;
}

}  // namespace

std::string StringLiteral(std::string_view text) { return Quote(text, ChooseQuote(text)); }

std::string EscapeBytes(std::string_view bytes, char quote) {
  std::string out;
  for (const char c : bytes) {
    Pace(out.size());
    AppendEscaped(out, c, quote, absl::ascii_isprint(c));
  }
  return out;
}

std::string BytesLiteral(std::string_view bytes) {
  const char quote = ChooseQuote(bytes);
  return absl::StrFormat("b%c%s%c", quote, EscapeBytes(bytes, quote), quote);
}

bool IsReservedKeyword(std::string_view word) {
  std::array<char, 20> upper{};
  if (word.size() < 2 || word.size() > upper.size()) return false;
  std::ranges::transform(word, upper.begin(), [](char c) { return AsciiUpper(c); });
  return std::ranges::binary_search(kReservedKeywords, std::string_view(upper.data(), word.size()));
}

std::string QuotedIdentifier(std::string_view name) { return Quote(name, '`'); }

std::string IdentifierText(std::string_view name) {
  const bool plain =
      !name.empty() && !IsDigit(name[0]) && !IsReservedKeyword(name) &&
      std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  return plain ? std::string(name) : QuotedIdentifier(name);
}

}  // namespace bqemu
