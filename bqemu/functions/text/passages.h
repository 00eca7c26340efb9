#pragma once

#include <cstddef>
#include <string_view>

#include "bqemu/base/interruption.h"
#include "bqemu/base/utf8.h"

// ICU cannot be interrupted, so it gets long text a passage at a time. `may_cut(before, after)`
// says of two neighbouring characters whether the work on one side is independent of the other
// side.

namespace bqemu {

inline constexpr size_t kPassageBytes = size_t{8} << 10;

inline bool CutAnywhere(char32_t, char32_t) { return true; }

// The first place after the byte at `from` where the text may be cut, or its end.
template <typename MayCut>
size_t NextCut(std::string_view text, size_t from, MayCut may_cut) {
  if (from >= text.size()) return text.size();
  while (IsUtf8Continuation(text[from])) --from;
  for (char32_t before = NextCodePoint(text, from); from < text.size();) {
    Pace(from);
    const size_t cut = from;
    const char32_t after = NextCodePoint(text, from);
    if (may_cut(before, after)) return cut;
    before = after;
  }
  return text.size();
}

template <typename MayCut, typename Visit>
void ForEachPassage(std::string_view text, MayCut may_cut, Visit visit) {
  for (size_t end = 0; (end = NextCut(text, kPassageBytes, may_cut)) < text.size();
       text.remove_prefix(end)) {
    visit(text.substr(0, end));
    CheckInterruption();
  }
  visit(text);
}

}  // namespace bqemu
