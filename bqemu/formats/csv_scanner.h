#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/formats/raw_cell.h"

namespace bqemu {

struct CsvDialect {
  char separator = ',';
  char quote = '"';                // Zero for none.
  char line_end = '\n';            // With any '\r' before it.
  bool skips_spaces = false;       // After a separator.
  bool unifies_line_ends = false;  // Inside quotes, where a change of line ends changed them too.
};

// Cuts CSV text into records of cells. An empty cell is null, unless it has quotes.
class CsvScanner {
 public:
  enum class Fault : uint8_t { kNone, kUnclosedQuote, kTextAfterQuote };

  CsvScanner(std::string_view text, CsvDialect dialect, std::deque<std::string>& unescaped)
      : next_(text.data()),
        end_(text.data() + text.size()),
        dialect_(dialect),
        unescaped_(unescaped) {}

  const char* position() const { return next_; }
  bool done() const { return next_ == end_; }

  // Requires !done(). After a fault, the last cell is the one at fault.
  Fault ReadRecord(std::vector<RawCell>& cells);

 private:
  const char* FindCellEnd(const char* from) const;
  Fault ReadQuoted(RawCell& cell);

  const char* next_;
  const char* end_;
  CsvDialect dialect_;
  std::deque<std::string>& unescaped_;
};

// Cuts `text` between records, into at least one piece of about `size` bytes each.
std::vector<std::string_view> CutCsv(std::string_view text, CsvDialect dialect, size_t size);

}  // namespace bqemu
