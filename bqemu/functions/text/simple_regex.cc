#include "bqemu/functions/text/simple_regex.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include <absl/strings/ascii.h>

#include "bqemu/base/text.h"
#include "bqemu/functions/text/units.h"

namespace bqemu {
namespace {

constexpr size_t kUnbounded = SIZE_MAX;
constexpr size_t kMostRuns = 128;

bool IsInPerlClass(char letter, char c) {
  if (letter == 'd') return IsDigit(c);
  if (letter == 'w') return absl::ascii_isalnum(c) || c == '_';
  return absl::ascii_isspace(c) && c != '\v';
}

}  // namespace

// Each step is false at any syntax that it does not know.
class SimpleRegex::Parser {
 public:
  explicit Parser(std::string_view pattern) : rest_(pattern) {}

  bool Parse(SimpleRegex& regex) {
    ignores_case_ = Take("(?i)");
    regex.at_start_ = Take("^");
    std::vector<size_t> open;
    size_t groups = 0;
    uint32_t marks = 1;
    while (!rest_.empty()) {
      if (Take("(")) {
        if (2 * ++groups == Captures().size()) return false;
        open.push_back(groups);
        marks |= 1U << 2 * groups;
      } else if (Take(")")) {
        marks |= 2U << 2 * open.back();
        open.pop_back();
      } else if (Take("$")) {
        regex.at_end_ = true;
      } else {
        Run& run = regex.runs_.emplace_back();
        run.marks = std::exchange(marks, 0);
        if (regex.at_end_ || regex.runs_.size() > kMostRuns || !TakeSet(run.set) || !TakeCount(run))
          return false;
      }
    }
    regex.runs_.push_back({.least = 0, .most = 0, .marks = marks | 2});
    return true;
  }

 private:
  bool Take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool TakeCharacter(char& c) {
    constexpr std::string_view kLetters = "tnrf";
    const bool escaped = Take("\\");
    c = rest_[0];
    rest_.remove_prefix(1);
    if (!escaped || absl::ascii_ispunct(c)) return true;
    if (kLetters.find(c) == kNotFound) return false;
    c = "\t\n\r\f"[kLetters.find(c)];
    return true;
  }

  // A character, a class such as \d or, in brackets, a range.
  bool TakeMember(CharacterSet& set, bool in_brackets) {
    if (rest_[0] == '\\' && std::string_view("dwsDWS").find(rest_[1]) != kNotFound) {
      for (size_t c = 0; c < set.size(); ++c)
        set[c] |= IsInPerlClass(AsciiLower(rest_[1]), c) == absl::ascii_islower(rest_[1]);
      rest_.remove_prefix(2);
      return true;
    }
    char low = 0;
    if (!TakeCharacter(low)) return false;
    char high = low;
    if (in_brackets && !rest_.starts_with("-]") && Take("-") && !TakeCharacter(high)) return false;
    for (size_t c = static_cast<uint8_t>(low); c <= static_cast<uint8_t>(high); ++c) {
      set[c] = true;
      if (ignores_case_) set[absl::ascii_tolower(c)] = set[absl::ascii_toupper(c)] = true;
    }
    return true;
  }

  bool TakeSet(CharacterSet& set) {
    if (Take(".")) {
      set.fill(true);
      set['\n'] = false;
      return true;
    }
    if (!Take("["))
      return std::string_view("|^?*+{").find(rest_[0]) == kNotFound && TakeMember(set, false);
    const bool negated = Take("^");
    do {
      if (rest_.starts_with("[:") || !TakeMember(set, true)) return false;
    } while (!Take("]"));
    for (bool& member : set) member = member != negated;
    return true;
  }

  // RE2 reads braces around a long number, or one with a leading zero, as plain text.
  bool TakeNumber(size_t& number) {
    const size_t size = std::from_chars(rest_.begin(), rest_.end(), number).ptr - rest_.begin();
    if (size == 0 || size > 3 || (size > 1 && rest_[0] == '0')) return false;
    rest_.remove_prefix(size);
    return true;
  }

  bool TakeCount(Run& run) {
    if (Take("?")) {
      run.least = 0;
    } else if (Take("+")) {
      run.most = kUnbounded;
    } else if (Take("*")) {
      run.least = 0;
      run.most = kUnbounded;
    } else if (Take("{")) {
      if (!TakeNumber(run.least)) return false;
      run.most = Take(",") ? kUnbounded : run.least;
      if (!Take("}") && !(run.most == kUnbounded && TakeNumber(run.most) && Take("}")))
        return false;
    }
    run.lazy = Take("?");
    return true;
  }

  std::string_view rest_;
  bool ignores_case_ = false;
};

std::optional<SimpleRegex> SimpleRegex::Parse(std::string_view pattern) {
  SimpleRegex regex;
  if (!IsAscii(pattern) || !Parser(pattern).Parse(regex)) return std::nullopt;
  for (auto run = regex.runs_.begin(); run + 1 != regex.runs_.end(); ++run) {
    const Run& next = run[1];
    const bool may_overlap =
        next.least == 0
            ? run + 2 != regex.runs_.end()
            : !std::ranges::equal(run->set, next.set, [](bool a, bool b) { return !(a && b); });
    run->gives_back = run->least < run->most && (run->lazy || may_overlap);
  }
  for (const Run& run : regex.runs_) {
    if (run.least != 1 || run.most != 1 || std::ranges::count(run.set, true) != 1) break;
    regex.prefix_ += static_cast<char>(std::ranges::find(run.set, true) - run.set.begin());
  }
  return regex;
}

bool SimpleRegex::MatchRuns(const Run* run, std::string_view text, size_t offset,
                            Captures& captures, int64_t& budget) const {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (;; ++run) {
    for (uint32_t marks = run->marks; marks != 0; marks &= marks - 1)
      captures[std::countr_zero(marks)] = offset;
    if (run == &runs_.back()) return !at_end_ || offset == text.size();
    const size_t shortest = offset + run->least;
    const size_t longest = offset + std::min(run->most, text.size() - offset);
    const size_t limit = run->lazy ? std::min(shortest, longest) : longest;
    size_t end = offset;
    while (end < limit && run->set[bytes[end]]) ++end;
    budget -= static_cast<int64_t>(end - offset) + 1;
    if (end < shortest) return false;
    while (run->gives_back &&
           (run->lazy ? end < longest && run->set[bytes[end]] : end > shortest)) {
      if (budget < 0) return false;
      if (MatchRuns(run + 1, text, end, captures, budget)) return true;
      end = run->lazy ? end + 1 : end - 1;
    }
    if (budget < 0) return false;
    offset = end;
  }
}

size_t SimpleRegex::NextStart(std::string_view text, size_t from) const {
  if (at_start_) return from == 0 ? 0 : kNotFound;
  if (!prefix_.empty()) return FindText(text, prefix_, from);
  const Run& first = runs_.front();
  if (first.least == 0) return from;
  while (from < text.size() && !first.set[static_cast<uint8_t>(text[from])]) ++from;
  return from < text.size() ? from : kNotFound;
}

SimpleRegex::Outcome SimpleRegex::Find(std::string_view text, size_t from, Captures& captures,
                                       int64_t& budget) const {
  const Run& first = runs_.front();
  for (size_t start = NextStart(text, from); start <= text.size();
       start = NextStart(text, start + 1)) {
    if (MatchRuns(&first, text, start, captures, budget)) return Outcome::kMatch;
    if (budget < 0) return Outcome::kGaveUp;
    // A later start in the same unbounded run has no choices that this one lacked.
    while (first.most == kUnbounded && start < text.size() &&
           first.set[static_cast<uint8_t>(text[start])]) {
      ++start;
    }
  }
  return Outcome::kNoMatch;
}

}  // namespace bqemu
