#include "bqemu/functions/text/letters.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/passages.h"
#include "bqemu/functions/text/units.h"

// Letter case.

namespace bqemu {
namespace {

// Flips the case of those of eight bytes that are one of the 26 letters from `kFirst` on.
template <char kFirst>
uint64_t FlipCase(uint64_t word) {
  const uint64_t low_bits = word & InEveryByte(0x7F);
  const uint64_t from_first = low_bits + InEveryByte(0x80 - kFirst);
  const uint64_t past_last = low_bits + InEveryByte(0x80 - kFirst - 26);
  return word ^ (from_first & ~past_last & ~word & InEveryByte(0x80)) >> 2;
}

template <char kFirst>
void AssignFlipped(std::string& out, std::string_view text) {
  out.resize(text.size());
  char* const bytes = out.data();
  if (text.size() < 8) {
    for (size_t i = 0; i < text.size(); ++i) bytes[i] = FlipCase<kFirst>(text[i]);
    return;
  }
  for (size_t block = 0; block < text.size(); block += 8) {
    const size_t offset = std::min(block, text.size() - 8);
    const uint64_t word = FlipCase<kFirst>(LoadWord(&text[offset]));
    std::memcpy(bytes + offset, &word, sizeof word);
  }
}

// Only a capital sigma looks at its neighbours, and it looks past those that letter case ignores.
bool MayCutForCase(char32_t before, char32_t after) {
  const auto stops_sigma = [](char32_t c) {
    return c != U'Σ' && u_hasBinaryProperty(c, UCHAR_CASE_IGNORABLE) == 0;
  };
  return stops_sigma(before) && stops_sigma(after);
}

template <typename Text, bool kUpper>
Text ChangeCase(Call& call, Text text) {
  std::string& out = call.scratch();
  if (HasByteUnits<Text>(text)) {
    AssignFlipped<kUpper ? 'a' : 'A'>(out, text);
    return Text(out);
  }
  icu::StringByteSink sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  ForEachPassage(text, kUpper ? CutAnywhere : MayCutForCase, [&](std::string_view passage) {
    (kUpper ? icu::CaseMap::utf8ToUpper("", 0, passage, sink, nullptr, status)
            : icu::CaseMap::utf8ToLower("", 0, passage, sink, nullptr, status));
  });
  return Text(out);
}

bool IsDefaultDelimiter(char32_t c) {
  static constexpr auto kAscii = [] {
    std::array<bool, 128> table{};
    for (const char delimiter : std::string_view(" \t\n\v\f\r[](){}/|\\<>!?@\"^#$&~_,.:;*%+-"))
      table[delimiter] = true;
    return table;
  }();
  return c < kAscii.size() ? kAscii[c] : u_isUWhiteSpace(c) != 0;
}

String Initcap(Call& call, String text, Optional<String> delimiters) {
  std::string& out = call.scratch();
  bool starts_word = true;
  for (size_t offset = 0; offset < text.size();) {
    if (delimiters && delimiters->size() >= kLongTextBytes) CheckInterruption();
    const size_t start = offset;
    char32_t c = NextUnit<String>(text, offset);
    const bool is_delimiter =
        delimiters ? delimiters->find(text.substr(start, offset - start)) != kNotFound
                   : IsDefaultDelimiter(c);
    if (!is_delimiter && c < 0x80) {
      c = starts_word ? FlipCase<'a'>(c) : FlipCase<'A'>(c);
    } else if (!is_delimiter) {
      c = starts_word ? u_toupper(c) : u_tolower(c);
    }
    AppendUnit<String>(out, c);
    starts_word = is_delimiter;
  }
  return String(out);
}

}  // namespace

void AssignAsciiLower(std::string& out, std::string_view text) { AssignFlipped<'A'>(out, text); }

void RegisterLetterFunctions(FunctionRegistry& registry) {
  registry.AddScalar("UPPER", {Lift<ChangeCase<String, true>>(), Lift<ChangeCase<Bytes, true>>()});
  registry.AddScalar("LOWER",
                     {Lift<ChangeCase<String, false>>(), Lift<ChangeCase<Bytes, false>>()});
  registry.AddScalar("INITCAP", {Lift<Initcap>()}, Function::kRejectsCollation);
}

}  // namespace bqemu
