#include "bqemu/functions/text/collation.h"

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <utility>

#include <unicode/uchar.h>
#include <unicode/ucol.h>
#include <unicode/uiter.h>
#include <unicode/usearch.h>
#include <unicode/ustring.h>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"
#include "bqemu/functions/text/passages.h"
#include "bqemu/functions/text/units.h"

namespace bqemu {
namespace {

void CheckStatus(UErrorCode status) {
  if (U_FAILURE(status) != 0) InternalError(u_errorName(status));
}

// Secondary strength tells accents apart, but not letter case.
const UCollator* Collator() {
  static const UCollator* const kCollator = [] {
    UErrorCode status = U_ZERO_ERROR;
    UCollator* collator = ucol_open("", &status);
    CheckStatus(status);
    ucol_setStrength(collator, UCOL_SECONDARY);
    return collator;
  }();
  return kCollator;
}

void AssignUtf16(std::u16string& out, std::string_view text) {
  out.resize(text.size());
  int32_t size = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(out.data(), out.size(), &size, text.data(), text.size(), &status);
  CheckStatus(status);
  out.resize(size);
}

// Reads UTF-8 for ICU, through which nothing may be thrown: if the job is interrupted, the text
// just ends, and Check fails.
class InterruptibleText : public UCharIterator {
 public:
  explicit InterruptibleText(std::string_view text) {
    uiter_setUTF8(this, text.empty() ? "" : text.data(), static_cast<int32_t>(text.size()));
    if (text.size() > kStretch) read_ = std::exchange(next, Next);
  }

  void Check(UErrorCode status) const {
    if (failure_) std::rethrow_exception(failure_);
    CheckStatus(status);
  }

 private:
  static UChar32 Next(UCharIterator* iterator) {
    auto& self = *static_cast<InterruptibleText*>(iterator);
    try {
      Pace(++self.steps_);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return self.failure_ ? U_SENTINEL : self.read_(iterator);
  }

  UCharIteratorNext* read_ = nullptr;
  size_t steps_ = 0;
  std::exception_ptr failure_;
};

// In such text nothing is ignored and nothing combines, so only letter case does not count.
bool IsPrintableAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

std::vector<Occurrence> AsciiOccurrences(std::string_view text, std::string_view needle) {
  std::vector<Occurrence> found;
  for (size_t at = FindText(text, needle); at != kNotFound; at = FindText(text, needle, at + 1))
    found.push_back({at, at + needle.size()});
  return found;
}

// A letter, digit or symbol that has a weight and joins no other of its like.
bool StandsAlone(char32_t c) {
  if (c < 0x80) return c >= ' ' && c <= '~';
  constexpr uint32_t kKinds = U_GC_LC_MASK | U_GC_LO_MASK | U_GC_ND_MASK | U_GC_SO_MASK;
  const int32_t joining = u_getIntPropertyValue(c, UCHAR_GRAPHEME_CLUSTER_BREAK);
  return (U_GET_GC_MASK(c) & kKinds) != 0 &&
         (joining == U_GCB_OTHER || joining == U_GCB_LV || joining == U_GCB_LVT) &&
         u_hasBinaryProperty(c, UCHAR_LOGICAL_ORDER_EXCEPTION) == 0 &&
         u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0;
}

bool MayCutForSearch(char32_t before, char32_t after) {
  return after == ' ' || (StandsAlone(before) && StandsAlone(after));
}

// Turns rising UTF-16 offsets into UTF-8 ones.
class OffsetConverter {
 public:
  explicit OffsetConverter(std::string_view text) : text_(text) {}

  size_t ToUtf8(int32_t utf16) {
    while (utf16_ < utf16) utf16_ += U16_LENGTH(NextCodePoint(text_, utf8_));
    return utf8_;
  }

 private:
  std::string_view text_;
  size_t utf8_ = 0;
  int32_t utf16_ = 0;
};

// Adds those that start in the first `size` bytes of `window`, which is at `begin` in the text.
void AddOccurrences(std::string_view window, size_t begin, size_t size,
                    const std::u16string& needle, std::vector<Occurrence>& found) {
  std::u16string wide;
  AssignUtf16(wide, window);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUStringSearchPointer search(usearch_openFromCollator(
      needle.data(), needle.size(), wide.data(), wide.size(), Collator(), nullptr, &status));
  CheckStatus(status);
  OffsetConverter begins(window);
  OffsetConverter ends(window);
  // ICU's own overlapping search goes on by one unit, and so never gets past a surrogate pair.
  for (int32_t from = 0; from < std::ssize(wide);) {
    Pace(found.size());
    const int32_t at = usearch_following(search.getAlias(), from, &status);
    CheckStatus(status);
    if (at == USEARCH_DONE || begins.ToUtf8(at) >= size) return;
    found.push_back({begin + begins.ToUtf8(at),
                     begin + ends.ToUtf8(at + usearch_getMatchedLength(search.getAlias()))});
    from = std::max(from, at);
    from += U16_IS_LEAD(wide[from]) ? 2 : 1;
  }
}

}  // namespace

void AppendCollationKey(std::string& out, std::string_view text) {
  const size_t start = out.size();
  for (size_t room = 2 * text.size() + 8;; room *= 2) {
    out.resize(start + room);
    InterruptibleText reader(text);
    std::array<uint32_t, 2> state{};
    UErrorCode status = U_ZERO_ERROR;
    const size_t size = ucol_nextSortKeyPart(
        Collator(), &reader, state.data(), reinterpret_cast<uint8_t*>(&out[start]), room, &status);
    reader.Check(status);
    if (size < room) return out.resize(start + size);
  }
}

int CompareCollated(std::string_view a, std::string_view b) {
  InterruptibleText x(a);
  InterruptibleText y(b);
  UErrorCode status = U_ZERO_ERROR;
  const UCollationResult order = ucol_strcollIter(Collator(), &x, &y, &status);
  x.Check(status);
  y.Check(status);
  return order;
}

std::vector<Occurrence> CollatedOccurrences(std::string_view text, std::string_view needle) {
  if (text.empty()) return {};
  if (IsPrintableAscii(text) && IsPrintableAscii(needle))
    return AsciiOccurrences(AsciiLower(text), AsciiLower(needle));
  std::u16string wide_needle;
  AssignUtf16(wide_needle, needle);
  // Long text is searched in parts that overlap. A match has no more places to cut than the needle
  // has collation elements.
  constexpr size_t kMostElementsOfUnit = 18;
  const auto past_any_match = [&](size_t at) {
    for (size_t i = 0; at < text.size() && i <= kMostElementsOfUnit * wide_needle.size(); ++i)
      at = NextCut(text, at, MayCutForSearch);
    return std::min(at, text.size());
  };
  std::vector<Occurrence> found;
  for (size_t begin = 0, next = 0; begin < text.size(); begin = next) {
    if (begin > 0) CheckInterruption();
    next = past_any_match(begin + kStretch);
    AddOccurrences(text.substr(begin, past_any_match(next) - begin), begin, next - begin,
                   wide_needle, found);
  }
  return found;
}

}  // namespace bqemu
