#include "bqemu/functions/text/regex.h"

#include <array>
#include <atomic>
#include <mutex>
#include <string>

#include <re2/re2.h>

namespace bqemu {

// Every search locks its RE2, so threads get copies of their own.
class Regex::Automata {
 public:
  Automata(std::string_view pattern, bool is_utf8) : pattern_(pattern) {
    options_.set_log_errors(false);
    options_.set_encoding(is_utf8 ? RE2::Options::EncodingUTF8 : RE2::Options::EncodingLatin1);
  }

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
  RE2::Options options_;
  std::array<Copy, 16> copies_;
};

absl::StatusOr<Regex> Regex::Compile(std::string_view pattern, bool is_utf8) {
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
  if (!regex_.automata_->ForThisThread().Match(text_, offset, text_.size(), RE2::UNANCHORED,
                                               groups.data(), captured_)) {
    return false;
  }
  for (size_t i = 0; i < captured_; ++i) {
    captures_[2 * i] = groups[i].data() == nullptr ? kNotFound : groups[i].data() - text_.data();
    captures_[2 * i + 1] = captures_[2 * i] + groups[i].size();
  }
  return true;
}

}  // namespace bqemu
