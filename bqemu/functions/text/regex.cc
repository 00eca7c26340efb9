#include "bqemu/functions/text/regex.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <span>
#include <string>

#include <re2/re2.h>
#include <unicode/utf8.h>

#include "bqemu/base/error.h"

namespace bqemu {

// Every search locks its RE2, so threads get copies of their own.
class Regex::Automata {
 public:
  Automata(std::string_view pattern, bool is_utf8)
      : pattern_(pattern),
        may_cut_characters_(is_utf8 && (pattern.contains("\\B") || pattern.contains("\\C"))) {
    options_.set_log_errors(false);
    options_.set_encoding(is_utf8 ? RE2::Options::EncodingUTF8 : RE2::Options::EncodingLatin1);
  }

  // Even in UTF-8, RE2 lets \B match between two bytes of a character, and \C take one of them.
  bool may_cut_characters() const { return may_cut_characters_; }

  const RE2& ForThisThread() {
    static std::atomic<size_t> threads = 0;
    thread_local const size_t thread = threads++;
    Copy& copy = copies_[thread % copies_.size()];
    std::call_once(copy.compiled, [&] { copy.re2 = std::make_unique<RE2>(pattern_, options_); });
    return *copy.re2;
  }

 private:
  struct Copy {
    std::once_flag compiled;
    std::unique_ptr<RE2> re2;
  };

  std::string pattern_;
  bool may_cut_characters_;
  RE2::Options options_;
  std::array<Copy, 16> copies_;
};

absl::StatusOr<Regex> Regex::Compile(std::string_view pattern, bool is_utf8) {
  // RE2 would take seconds to find the same.
  constexpr size_t kMostPatternBytes = size_t{1} << 20;
  if (pattern.size() > kMostPatternBytes)
    return absl::InvalidArgumentError("Cannot parse regular expression: pattern too large");
  Regex regex;
  regex.automata_ = std::make_shared<Automata>(pattern, is_utf8);
  const RE2& re2 = regex.automata_->ForThisThread();
  if (!re2.ok())
    return absl::InvalidArgumentError("Cannot parse regular expression: " + re2.error());
  regex.simple_ = SimpleRegex::Parse(pattern);
  regex.groups_ = re2.NumberOfCapturingGroups();
  regex.is_empty_ = pattern.empty();
  return regex;
}

bool RegexScanner::FindWithAutomaton(size_t offset) {
  std::array<re2::StringPiece, Captures().size() / 2> groups;
  const bool may_cut = regex_.automata_->may_cut_characters();
  const auto cuts = [&](size_t at) {
    return may_cut && at < text_.size() && U8_IS_TRAIL(text_[at]);
  };
  const size_t wanted = std::max<size_t>(captured_, may_cut ? 1 : 0);
  for (;; offset = begin() + 1) {
    if (!regex_.automata_->ForThisThread().Match(text_, offset, text_.size(), RE2::UNANCHORED,
                                                 groups.data(), wanted)) {
      return false;
    }
    for (size_t i = 0; i < wanted; ++i) {
      captures_[2 * i] = groups[i].data() == nullptr ? kNotFound : groups[i].data() - text_.data();
      captures_[2 * i + 1] = captures_[2 * i] + groups[i].size();
    }
    if (!may_cut || !cuts(begin())) break;
    CheckInterruption();
  }
  if (std::ranges::any_of(std::span(captures_).first(2 * captured_), cuts))
    Fail("A regular expression's \\C matched part of a character; use BYTES to match bytes");
  return true;
}

}  // namespace bqemu
