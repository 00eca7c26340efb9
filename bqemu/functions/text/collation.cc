#include "bqemu/functions/text/collation.h"

#include <algorithm>
#include <memory>

#include <unicode/ucol.h>
#include <unicode/usearch.h>
#include <unicode/ustring.h>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"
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

}  // namespace

void AppendCollationKey(std::string& out, std::string_view text) {
  thread_local std::u16string wide;
  AssignUtf16(wide, text);
  const size_t start = out.size();
  size_t size = 2 * text.size() + 8;
  for (size_t room = 0; size > room;) {
    room = size;
    out.resize(start + room);
    size = ucol_getSortKey(Collator(), wide.data(), wide.size(),
                           reinterpret_cast<uint8_t*>(&out[start]), room);
  }
  out.resize(start + size);
}

bool CollatedEqual(std::string_view a, std::string_view b) {
  UErrorCode status = U_ZERO_ERROR;
  const UCollationResult order =
      ucol_strcollUTF8(Collator(), a.data(), a.size(), b.data(), b.size(), &status);
  CheckStatus(status);
  return order == UCOL_EQUAL;
}

std::vector<Occurrence> CollatedOccurrences(std::string_view text, std::string_view needle) {
  if (text.empty()) return {};
  if (IsPrintableAscii(text) && IsPrintableAscii(needle))
    return AsciiOccurrences(AsciiLower(text), AsciiLower(needle));
  std::u16string wide_text;
  std::u16string wide_needle;
  AssignUtf16(wide_text, text);
  AssignUtf16(wide_needle, needle);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUStringSearchPointer search(
      usearch_openFromCollator(wide_needle.data(), wide_needle.size(), wide_text.data(),
                               wide_text.size(), Collator(), nullptr, &status));
  usearch_setAttribute(search.getAlias(), USEARCH_OVERLAP, USEARCH_ON, &status);
  CheckStatus(status);
  std::vector<Occurrence> found;
  OffsetConverter begins(text);
  OffsetConverter ends(text);
  for (int32_t at = usearch_first(search.getAlias(), &status); at != USEARCH_DONE;
       at = usearch_next(search.getAlias(), &status)) {
    found.push_back(
        {begins.ToUtf8(at), ends.ToUtf8(at + usearch_getMatchedLength(search.getAlias()))});
  }
  CheckStatus(status);
  return found;
}

}  // namespace bqemu
