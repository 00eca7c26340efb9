#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bqemu {

// The offsets at which the whole match and its groups begin and end, in pairs.
using Captures = std::array<size_t, 20>;

// Most regular expressions in SQL are a plain sequence of repeated character classes, such as
// `^(\w+)-\d{4}`. On short ASCII text, trying them directly takes a fraction of RE2's time.
class SimpleRegex {
 public:
  enum class Outcome : uint8_t { kMatch, kNoMatch, kGaveUp };

  // Takes a pattern that RE2 has accepted. Empty if it is not of this kind.
  static std::optional<SimpleRegex> Parse(std::string_view pattern);

  // Finds what RE2 would in ASCII `text`. Each step uses up `budget`, which bounds backtracking.
  Outcome Find(std::string_view text, size_t from, Captures& captures, int64_t& budget) const;

 private:
  class Parser;
  using CharacterSet = std::array<bool, 128>;

  struct Run {
    CharacterSet set{};
    size_t least = 1;
    size_t most = 1;
    bool lazy = false;
    bool gives_back = false;  // Whether another length could let the rest match.
    uint32_t marks = 0;       // A bit for each of the captures that is where this run begins.
  };

  bool MatchRuns(const Run* run, std::string_view text, size_t offset, Captures& captures,
                 int64_t& budget) const;
  size_t NextStart(std::string_view text, size_t from) const;

  std::vector<Run> runs_;  // The last is empty, and only carries marks.
  std::string prefix_;     // What every match starts with.
  bool at_start_ = false;
  bool at_end_ = false;
};

}  // namespace bqemu
