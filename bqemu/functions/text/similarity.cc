#include <array>
#include <numeric>
#include <vector>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/units.h"

// How alike two words are spelt, and how they sound.

namespace bqemu {
namespace {

// Myers's algorithm: a word holds the differences down one column of the distance table.
// `shorter` has from 1 to 64 bytes.
size_t BitParallelDistance(std::string_view shorter, std::string_view longer) {
  std::array<uint64_t, 256> places;
  for (const std::string_view text : {shorter, longer}) {
    for (const char c : text) places[static_cast<uint8_t>(c)] = 0;
  }
  for (size_t i = 0; i < shorter.size(); ++i)
    places[static_cast<uint8_t>(shorter[i])] |= uint64_t{1} << i;
  uint64_t rises_down = UINT64_MAX;
  uint64_t falls_down = 0;
  size_t distance = shorter.size();
  const size_t bottom = shorter.size() - 1;
  for (const char c : longer) {
    const uint64_t equal = places[static_cast<uint8_t>(c)];
    const uint64_t level = (((equal & rises_down) + rises_down) ^ rises_down) | equal | falls_down;
    const uint64_t rises_across = falls_down | ~(level | rises_down);
    const uint64_t falls_across = rises_down & level;
    distance += (rises_across >> bottom & 1) - (falls_across >> bottom & 1);
    rises_down = falls_across << 1 | ~(level | rises_across << 1 | 1);
    falls_down = (rises_across << 1 | 1) & level;
  }
  return distance;
}

// Fills only the cells within `most` of the diagonal, so it is exact up to `most`.
size_t BandedDistance(std::u32string_view a, std::u32string_view b, size_t most) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= most) return most;
  std::vector<size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    CheckInterruption();
    const size_t first = i > most ? i - most : 1;
    size_t diagonal = std::exchange(row[first - 1], i);
    for (size_t j = first; j <= std::min(b.size(), i + most); ++j) {
      const size_t substituted = diagonal + (a[i - 1] == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({substituted, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

template <typename Text>
std::u32string Units(Text text) {
  std::u32string units;
  for (size_t offset = 0; offset < text.size();) units += NextUnit<Text>(text, offset);
  return units;
}

template <typename Text>
RowResult<int64_t> EditDistance(Call& call, Text a, Text b, int64_t most) {
  if (most < 0) return call.Fail("max_distance must be non-negative");
  if (a.size() > b.size()) std::swap(a, b);
  const bool fits_a_word =
      !a.empty() && a.size() <= 64 && HasByteUnits<Text>(a) && HasByteUnits<Text>(b);
  return std::min<int64_t>(
      most, fits_a_word ? BitParallelDistance(a, b) : BandedDistance(Units(a), Units(b), most));
}

String Soundex(Call& call, String text) {
  // For A to Z. A vowel (0) parts two equal digits, but H and W (-) do not.
  constexpr std::string_view kDigits = "0123012-02245501262301-202";
  std::string& code = call.scratch();
  char previous = 0;
  for (size_t i = 0; i < text.size() && code.size() < 4; ++i) {
    const char letter = AsciiUpper(text[i]);
    if (letter < 'A' || letter > 'Z') continue;
    const char digit = kDigits[letter - 'A'];
    if (code.empty()) {
      code += text[i];
    } else if (digit > '0' && digit != previous) {
      code += digit;
    }
    if (digit != '-') previous = digit;
  }
  if (!code.empty()) code.resize(4, '0');
  return String(code);
}

}  // namespace

void RegisterSimilarityFunctions(FunctionRegistry& registry) {
  for (Overload overload : {Lift<EditDistance<String>>(), Lift<EditDistance<Bytes>>()}) {
    registry.AddScalar(
        "EDIT_DISTANCE",
        {std::move(overload).NamedOnly(2, "max_distance").Default(2, Value(int64_t{INT64_MAX}))},
        Function::kRejectsCollation);
  }
  registry.AddScalar("SOUNDEX", {Lift<Soundex>()});
}

}  // namespace bqemu
