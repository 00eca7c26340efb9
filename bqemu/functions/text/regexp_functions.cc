#include <string>
#include <vector>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/regex.h"
#include "bqemu/functions/text/slice.h"

namespace bqemu {
namespace {

// A regular expression whose one group, or else whole match, is to be extracted.
struct Extractor : Regex {
  template <typename Text>
  static absl::StatusOr<Extractor> Prepare(Text pattern) {
    absl::StatusOr<Regex> regex = Regex::Prepare(pattern);
    if (!regex.ok()) return regex.status();
    if (regex->groups() <= 1) return Extractor{*std::move(regex)};
    return absl::InvalidArgumentError(
        "Regular expressions passed into extraction functions must not have more than 1 capturing "
        "group");
  }
};

// Each of a text's many searches may read all the rest of it.
bool FindNext(RegexScanner& scanner, std::string_view text, size_t offset) {
  if (text.size() - offset >= kLongTextBytes) CheckInterruption();
  return scanner.Find(offset);
}

// Steps through matches that do not overlap. Only empty text is searched at its very end.
template <typename Text>
class Extraction {
 public:
  Extraction(const Extractor& regex, std::string_view text)
      : scanner_(regex, text, regex.groups() + 1), text_(text), group_(regex.groups()) {}

  bool Next() {
    if ((offset_ > 0 && offset_ >= text_.size()) || !FindNext(scanner_, text_, offset_))
      return false;
    offset_ = scanner_.end();
    if (scanner_.begin() == offset_)
      offset_ += offset_ < text_.size() ? UnitSize<Text>(text_[offset_]) : 1;
    return true;
  }

  // False if there are fewer matches, or if the group took no part in that one.
  bool SkipTo(int64_t occurrence) {
    for (; occurrence > 0; --occurrence) {
      if (!Next()) return false;
    }
    return scanner_.begin(group_) != kNotFound;
  }

  std::string_view extracted() const { return scanner_.text(group_); }

 private:
  RegexScanner scanner_;
  std::string_view text_;
  size_t group_;
  size_t offset_ = 0;
};

// The extracted part of the given occurrence, searching as if the text began at `position`.
template <typename Text>
std::optional<std::string_view> FindOccurrence(const Extractor& regex, std::string_view text,
                                               int64_t position, int64_t occurrence) {
  if (position > 1) {
    text.remove_prefix(FirstUnits<Text>(text, position - 1).size());
    if (text.empty()) return std::nullopt;
  }
  Extraction<Text> extraction(regex, text);
  return extraction.SkipTo(occurrence) ? std::optional(extraction.extracted()) : std::nullopt;
}

RowFailure FailAsNotPositive(const Call& call, int64_t position) {
  return call.Fail("%s must be positive", position <= 0 ? "Position" : "Occurrence");
}

template <typename Text>
bool Contains(Text text, Prepared<Regex, Text> regex) {
  return RegexScanner(regex.value, text, 0).Find(0);
}

template <typename Text>
RowResult<Slice<Text>> Extract(Call& call, Text text, Prepared<Extractor, Text> regex,
                               int64_t position, int64_t occurrence) {
  if (position <= 0 || occurrence <= 0) return FailAsNotPositive(call, position);
  const auto found = FindOccurrence<Text>(regex.value, text, position, occurrence);
  return found ? RowResult<Slice<Text>>(Slice<Text>{*found}) : std::nullopt;
}

template <typename Text>
ArrayWriter<Text> ExtractAll(Call& call, Text text, Prepared<Extractor, Text> regex) {
  ArrayWriter<Text> out(call);
  for (Extraction<Text> extraction(regex.value, text); extraction.Next();)
    out.Add(Text(extraction.extracted()));
  return out;
}

template <typename Text>
RowResult<int64_t> Instr(Call& call, Text text, Prepared<Extractor, Text> regex, int64_t position,
                         int64_t occurrence, int64_t at_end) {
  if (position <= 0 || occurrence <= 0) return FailAsNotPositive(call, position);
  if (at_end != 0 && at_end != 1) return call.Fail("Occurrence position must be 0 or 1");
  if (regex->is_empty() || text.empty()) return 0;
  const auto found = FindOccurrence<Text>(regex.value, text, position, occurrence);
  if (!found) return 0;
  const size_t offset = found->begin() - text.begin() + at_end * found->size();
  return CountUnits<Text>(text.substr(0, offset)) + 1;
}

struct Replacement {
  struct Reference {
    size_t group = 0;
    std::string then;
  };

  static absl::StatusOr<Replacement> Prepare(std::string_view text) {
    Replacement parsed;
    for (size_t i = 0; i < text.size(); ++i) {
      const bool escaped = text[i] == '\\';
      if (escaped) ++i;
      if (!escaped || (i < text.size() && text[i] == '\\')) {
        (parsed.references.empty() ? parsed.start : parsed.references.back().then) += text[i];
      } else if (i < text.size() && IsDigit(text[i])) {
        const size_t group = text[i] - '0';
        parsed.references.push_back({group});
        parsed.last_group = std::max(parsed.last_group, group);
      } else {
        return absl::InvalidArgumentError(
            "Invalid REGEXP_REPLACE pattern: '\\' must be followed by a digit or '\\'");
      }
    }
    return parsed;
  }

  std::string start;
  std::vector<Reference> references;
  size_t last_group = 0;
};

template <typename Text>
RowResult<Text> Replace(Call& call, Text text, Prepared<Regex, Text> regex,
                        Prepared<Replacement, Text> replacement) {
  if (replacement->last_group > regex->groups()) {
    return call.Fail(
        "Rewrite schema requests %d matches, but the regexp only has %d parenthesized "
        "subexpressions",
        replacement->last_group, regex->groups());
  }
  RegexScanner scanner(regex.value, text, replacement->last_group + 1);
  std::string& out = call.scratch();
  size_t done = kNotFound;  // The end of the last match.
  const auto rest = [&] { return done == kNotFound ? 0 : done; };
  for (size_t offset = 0;
       offset <= text.size() && out.size() <= kMaxValueBytes && FindNext(scanner, text, offset);) {
    offset = scanner.end();
    if (scanner.begin() == offset)
      offset += offset < text.size() ? UnitSize<Text>(text[offset]) : 1;
    if (scanner.end() == done) continue;  // An empty match may not touch the one before.
    out.append(text.data() + rest(), scanner.begin() - rest()).append(replacement->start);
    for (const Replacement::Reference& reference : replacement->references)
      out.append(scanner.text(reference.group)).append(reference.then);
    done = scanner.end();
  }
  return done == kNotFound ? text : Text(out.append(text.substr(done)));
}

template <typename Text>
void RegisterFor(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, Overload overload) {
    registry.AddScalar(name, {std::move(overload)}, Function::kRejectsCollation);
  };
  add("REGEXP_CONTAINS", Lift<Contains<Text>>());
  add("REGEXP_EXTRACT", Lift<Extract<Text>>().Default(2, Value(1)).Default(3, Value(1)));
  add("REGEXP_EXTRACT_ALL", Lift<ExtractAll<Text>>());
  add("REGEXP_INSTR",
      Lift<Instr<Text>>().Default(2, Value(1)).Default(3, Value(1)).Default(4, Value(0)));
  add("REGEXP_REPLACE", Lift<Replace<Text>>());
}

}  // namespace

void RegisterRegexpFunctions(FunctionRegistry& registry) {
  RegisterFor<String>(registry);
  RegisterFor<Bytes>(registry);
  registry.AddAlias("REGEXP_SUBSTR", "REGEXP_EXTRACT");
}

}  // namespace bqemu
