#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <absl/status/statusor.h>

#include "bqemu/functions/text/simple_regex.h"
#include "bqemu/functions/text/units.h"

namespace bqemu {

// A compiled regular expression in RE2's syntax, which threads may share.
class Regex {
 public:
  template <typename Text>
  static absl::StatusOr<Regex> Prepare(Text pattern) {
    return Compile(pattern, kIsString<Text>);
  }

  size_t groups() const { return groups_; }
  bool is_empty() const { return is_empty_; }

 private:
  friend class RegexScanner;
  class Automata;

  static absl::StatusOr<Regex> Compile(std::string_view pattern, bool is_utf8);

  std::shared_ptr<Automata> automata_;
  std::optional<SimpleRegex> simple_;
  size_t groups_ = 0;
  bool is_empty_ = false;
};

// Finds the matches in one text.
class RegexScanner {
 public:
  // `captured` counts the groups that the caller will ask for, the whole match being the first.
  RegexScanner(const Regex& regex, std::string_view text, size_t captured)
      : regex_(regex),
        text_(text),
        captured_(captured),
        budget_(regex.simple_ && HasByteUnits<String>(text) ? kStepsPerByte * (text.size() + 8)
                                                            : 0) {}

  // The leftmost match that begins at or after `offset`.
  bool Find(size_t offset) {
    if (budget_ > 0) {
      const SimpleRegex::Outcome outcome = regex_.simple_->Find(text_, offset, captures_, budget_);
      if (outcome != SimpleRegex::Outcome::kGaveUp) return outcome == SimpleRegex::Outcome::kMatch;
    }
    return FindWithAutomaton(offset);
  }

  // A group that took no part in the match begins at kNotFound and has no text.
  size_t begin(size_t group = 0) const { return captures_[2 * group]; }
  size_t end(size_t group = 0) const { return captures_[2 * group + 1]; }
  std::string_view text(size_t group) const {
    return begin(group) == kNotFound
               ? std::string_view()
               : std::string_view(text_.data() + begin(group), end(group) - begin(group));
  }

 private:
  static constexpr size_t kStepsPerByte = 6;

  bool FindWithAutomaton(size_t offset);

  const Regex& regex_;
  std::string_view text_;
  size_t captured_;
  int64_t budget_;  // Once it is spent RE2 takes over, so that time stays linear.
  Captures captures_;
};

}  // namespace bqemu
