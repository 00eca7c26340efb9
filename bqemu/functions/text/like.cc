#include <string>
#include <vector>

#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/search.h"

// LIKE needs no backtracking: between its `%`s, the leftmost match of each part is the best one.

namespace bqemu {
namespace {

// Trying such a part at each place in long text takes quadratic time.
constexpr size_t kLongPartUnits = 32;

// What stands between two `%`s.
struct Part {
  struct Gap {
    size_t units = 0;  // How many `_`s.
    std::string then;
  };

  std::string literal;
  std::vector<Gap> gaps;
  size_t units = 0;
};

// The commonest patterns are "abc%", "%abc" and "%abc%".
enum class Shape : uint8_t { kPrefix, kSuffix, kInfix, kLiterals, kOther };

Shape ShapeOf(const std::vector<Part>& parts, bool has_gaps) {
  if (has_gaps || parts.size() == 1) return Shape::kOther;
  const bool open_start = parts.front().units == 0;
  const bool open_end = parts.back().units == 0;
  if (parts.size() == 2 && open_end) return Shape::kPrefix;
  if (parts.size() == 2 && open_start) return Shape::kSuffix;
  return parts.size() == 3 && open_start && open_end ? Shape::kInfix : Shape::kLiterals;
}

struct LikePattern {
  template <typename Text>
  static absl::StatusOr<LikePattern> Prepare(Text text) {
    LikePattern pattern;
    for (size_t i = 0; i < text.size(); ++i) {
      Pace(i);
      Part& part = pattern.parts.back();
      if (text[i] == '%') {
        if (part.units > 0 || pattern.parts.size() == 1) pattern.parts.emplace_back();
      } else if (text[i] == '_') {
        if (part.gaps.empty() || !part.gaps.back().then.empty()) part.gaps.emplace_back();
        ++part.gaps.back().units;
        ++part.units;
        pattern.has_gaps = true;
      } else {
        if (text[i] == '\\') ++i;
        if (i == text.size())
          return absl::InvalidArgumentError("LIKE pattern ends with a backslash");
        (part.gaps.empty() ? part.literal : part.gaps.back().then) += text[i];
        if (!kIsString<Text> || !IsUtf8Continuation(text[i])) ++part.units;
      }
    }
    pattern.shape = ShapeOf(pattern.parts, pattern.has_gaps);
    return pattern;
  }

  std::vector<Part> parts{1};
  bool has_gaps = false;
  Shape shape = Shape::kOther;
};

// Matches a pattern that has a `%` and no `_`.
template <typename Search>
bool MatchesLiterals(std::string_view text, const std::vector<Part>& parts) {
  if (parts.front().units > 0) {
    const Occurrence prefix = Search(text, parts.front().literal).Prefix();
    if (!prefix) return false;
    text.remove_prefix(prefix.end);
  }
  if (parts.back().units > 0) {
    const Occurrence suffix = Search(text, parts.back().literal).Suffix();
    if (!suffix) return false;
    text = text.substr(0, suffix.begin);
  }
  for (auto part = parts.begin() + 1; part + 1 != parts.end(); ++part) {
    const Occurrence found = Search(text, part->literal).Next(0);
    if (!found) return false;
    text.remove_prefix(found.end);
  }
  return true;
}

// Removes `part` from the start of `text`, if it is there.
template <typename Text>
bool TakePart(std::string_view& text, const Part& part) {
  if (!OccursAt(text, 0, part.literal)) return false;
  size_t end = part.literal.size();
  for (const Part::Gap& gap : part.gaps) {
    for (size_t i = 0; i < gap.units; ++i) {
      if (end == text.size()) return false;
      end += UnitSize<Text>(text[end]);
    }
    if (!OccursAt(text, end, gap.then)) return false;
    end += gap.then.size();
  }
  text.remove_prefix(end);
  return true;
}

template <typename Text>
[[gnu::noinline]] bool MatchesWithGaps(std::string_view text, const std::vector<Part>& parts) {
  if (!TakePart<Text>(text, parts.front())) return false;
  if (parts.size() == 1) return text.empty();
  size_t attempts = 0;
  for (auto part = parts.begin() + 1; part + 1 != parts.end(); ++part) {
    while (true) {
      const size_t begin = FindText(text, part->literal);
      if (begin >= text.size()) return false;
      text.remove_prefix(begin);
      if (TakePart<Text>(text, *part)) break;
      part->units >= kLongPartUnits ? CheckInterruption() : Pace(++attempts);
      text.remove_prefix(UnitSize<Text>(text.front()));
    }
  }
  text = LastUnits<Text>(text, parts.back().units);
  return TakePart<Text>(text, parts.back());
}

template <typename Text>
bool Like(Text text, Prepared<LikePattern, Text> pattern) {
  const std::vector<Part>& parts = pattern->parts;
  switch (pattern->shape) {
    case Shape::kPrefix:
      return OccursAt(text, 0, parts[0].literal);
    case Shape::kSuffix:
      return static_cast<bool>(ExactSearch(text, parts[1].literal).Suffix());
    case Shape::kInfix:
      return FindText(text, parts[1].literal) != kNotFound;
    case Shape::kLiterals:
      return MatchesLiterals<ExactSearch>(text, parts);
    case Shape::kOther:
      break;
  }
  return OccursAt(text, 0, parts[0].literal) && MatchesWithGaps<Text>(text, parts);
}

RowResult<bool> CollatedLike(Call& call, String text, Prepared<LikePattern> pattern) {
  if (pattern->has_gaps)
    return call.Fail("LIKE pattern has '_' which is not allowed when its operands have collation");
  return pattern->parts.size() == 1 ? CollatedEqual(text, pattern->parts[0].literal)
                                    : MatchesLiterals<CollatedSearch>(text, pattern->parts);
}

}  // namespace

void RegisterLikeOperator(FunctionRegistry& registry) {
  registry.AddScalar("LIKE", {LiftCollatable<Like<String>, CollatedLike>(), Lift<Like<Bytes>>()});
}

}  // namespace bqemu
