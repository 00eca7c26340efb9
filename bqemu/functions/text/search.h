#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/collation.h"
#include "bqemu/functions/text/units.h"

// The two ways to look for a needle in text, with one interface, so that each function that
// searches is written once.

namespace bqemu {

// Two bytes settle most cases without a call to memcmp.
inline bool OccursAt(std::string_view text, size_t offset, std::string_view needle) {
  if (needle.empty()) return true;
  return offset + needle.size() <= text.size() && text[offset] == needle.front() &&
         text[offset + needle.size() - 1] == needle.back() &&
         (needle.size() <= 2 || std::memcmp(&text[offset], &needle.front(), needle.size()) == 0);
}

// The offset of the last `needle` that starts at or before `from`, or kNotFound.
size_t FindTextBackwards(std::string_view text, std::string_view needle, size_t from);

class ExactSearch {
 public:
  ExactSearch(std::string_view text, std::string_view needle) : text_(text), needle_(needle) {}

  // An empty needle occurs at every offset.
  bool needle_is_empty() const { return needle_.empty(); }

  // The nearest occurrence that begins at or after `offset`, and at or before it.
  Occurrence Next(size_t offset) const { return At(FindText(text_, needle_, offset)); }
  Occurrence Previous(size_t offset) const { return At(FindTextBackwards(text_, needle_, offset)); }

  Occurrence Prefix() const { return At(OccursAt(text_, 0, needle_) ? 0 : kNotFound); }
  Occurrence Suffix() const {
    const size_t begin = text_.size() - std::min(text_.size(), needle_.size());
    return At(OccursAt(text_, begin, needle_) ? begin : kNotFound);
  }

 private:
  Occurrence At(size_t begin) const { return {begin, begin + needle_.size()}; }

  std::string_view text_;
  std::string_view needle_;
};

// Characters that the collation ignores may stand anywhere: in the needle, or before a prefix.
class CollatedSearch {
 public:
  CollatedSearch(std::string_view text, std::string_view needle)
      : text_(text), needle_is_empty_(CollatedEqual(needle, "")) {
    if (!needle_is_empty_) found_ = CollatedOccurrences(text, needle);
  }

  bool needle_is_empty() const { return needle_is_empty_; }

  Occurrence Next(size_t offset) const {
    if (needle_is_empty_) return offset > text_.size() ? Occurrence() : Occurrence{offset, offset};
    const auto next = std::ranges::lower_bound(found_, offset, {}, &Occurrence::begin);
    return next == found_.end() ? Occurrence() : *next;
  }
  Occurrence Previous(size_t offset) const {
    if (needle_is_empty_) return {offset, offset};
    const auto next = std::ranges::upper_bound(found_, offset, {}, &Occurrence::begin);
    return next == found_.begin() ? Occurrence() : next[-1];
  }

  Occurrence Prefix() const {
    const Occurrence first = Next(0);
    return first && CollatedEqual(text_.substr(0, first.begin), "") ? first : Occurrence();
  }
  Occurrence Suffix() const {
    const Occurrence last = Previous(text_.size());
    return last && CollatedEqual(text_.substr(last.end), "") ? last : Occurrence();
  }

 private:
  std::string_view text_;
  bool needle_is_empty_;
  std::vector<Occurrence> found_;
};

// An overload that runs `kCollated` when its arguments have a collation, and otherwise `kExact`.
template <auto kExact, auto kCollated>
Overload LiftCollatable() {
  Overload overload = Lift<kExact>();
  overload.kernel = [](Call& call) {
    return call.collation().empty() ? LiftedFunction<kExact>::Run(call)
                                    : LiftedFunction<kCollated>::Run(call);
  };
  return overload;
}

}  // namespace bqemu
