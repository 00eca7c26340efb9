#include "bqemu/formats/csv_scanner.h"

#include <bit>
#include <cstring>

namespace bqemu {
namespace {

using Token = RawCell::Token;

// From just after an opening quote, in which two quotes stand for one.
size_t FindClosingQuote(std::string_view text, size_t from, char quote) {
  for (size_t at = text.find(quote, from); at != text.npos; at = text.find(quote, at + 2)) {
    if (at + 1 == text.size() || text[at + 1] != quote) return at;
  }
  return text.npos;
}

// A quote in the middle of a cell, as in 5" pipe, is text.
bool OpensCell(std::string_view text, size_t at, CsvDialect dialect) {
  while (dialect.skips_spaces && at > 0 && text[at - 1] == ' ') --at;
  return at == 0 || text[at - 1] == dialect.separator || text[at - 1] == dialect.line_end;
}

}  // namespace

// Looks at eight bytes at a time.
const char* CsvScanner::FindCellEnd(const char* from) const {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const uint64_t separators = kOnes * static_cast<uint8_t>(dialect_.separator);
  const uint64_t line_ends = kOnes * static_cast<uint8_t>(dialect_.line_end);
  const auto zero_bytes = [](uint64_t word) { return (word - kOnes) & ~word & kOnes * 0x80; };
  for (; end_ - from >= 8; from += 8) {
    uint64_t word = 0;
    std::memcpy(&word, from, sizeof word);
    if (const uint64_t found = zero_bytes(word ^ separators) | zero_bytes(word ^ line_ends))
      return from + std::countr_zero(found) / 8;
  }
  while (from != end_ && *from != dialect_.separator && *from != dialect_.line_end) ++from;
  return from;
}

CsvScanner::Fault CsvScanner::ReadQuoted(RawCell& cell) {
  const std::string_view rest(next_ + 1, end_);
  const size_t close = FindClosingQuote(rest, 0, dialect_.quote);
  std::string_view text = rest.substr(0, close);
  if (text.contains(dialect_.quote) || (dialect_.unifies_line_ends && text.contains('\r'))) {
    std::string& plain = unescaped_.emplace_back();
    for (size_t i = 0; i < text.size(); ++i) {
      if (text[i] == dialect_.quote ||
          (dialect_.unifies_line_ends && text.substr(i).starts_with("\r\n")))
        ++i;
      if (i < text.size()) plain += text[i] == dialect_.line_end ? '\n' : text[i];
    }
    text = plain;
  }
  cell = RawCell::Of(next_, text, Token::kText);
  if (close == rest.npos) {
    next_ = end_;
    return Fault::kUnclosedQuote;
  }
  const char* after = rest.data() + close + 1;
  next_ = FindCellEnd(after);
  const bool is_clean = std::string_view(after, next_).find_first_not_of(" \r") == rest.npos;
  return is_clean ? Fault::kNone : Fault::kTextAfterQuote;
}

CsvScanner::Fault CsvScanner::ReadRecord(std::vector<RawCell>& cells) {
  cells.clear();
  while (true) {
    while (dialect_.skips_spaces && next_ != end_ && *next_ == ' ') ++next_;
    if (next_ != end_ && *next_ == dialect_.quote && dialect_.quote != 0) {
      if (const Fault fault = ReadQuoted(cells.emplace_back()); fault != Fault::kNone) return fault;
    } else {
      const char* start = next_;
      const char* stop = next_ = FindCellEnd(start);
      while (stop != start && stop[-1] == '\r' && (next_ == end_ || *next_ == '\n')) --stop;
      // In place: a copy would have to wait for the parts to be stored.
      RawCell& cell = cells.emplace_back();
      cell.origin = cell.data = start;
      cell.size = static_cast<uint32_t>(stop - start);
      cell.token = stop == start ? Token::kNull : Token::kText;
    }
    if (next_ == end_) return Fault::kNone;
    if (*next_++ == dialect_.line_end) return Fault::kNone;
  }
}

std::vector<std::string_view> CutCsv(std::string_view text, CsvDialect dialect, size_t size) {
  std::vector<std::string_view> pieces;
  while (text.size() > size) {
    size_t cut = text.find(dialect.line_end, size);
    size_t at = 0;
    while (dialect.quote != 0 && cut != text.npos &&
           (at = text.substr(0, cut).find(dialect.quote, at)) != text.npos) {
      if (OpensCell(text, at, dialect)) at = FindClosingQuote(text, at + 1, dialect.quote);
      if (at > cut) cut = text.find(dialect.line_end, at);
      ++at;
    }
    if (cut == text.npos) break;
    pieces.push_back(text.substr(0, cut + 1));
    text.remove_prefix(cut + 1);
  }
  pieces.push_back(text);
  return pieces;
}

}  // namespace bqemu
