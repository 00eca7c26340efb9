#pragma once

#include <string>
#include <string_view>
#include <vector>

// 'und:ci', the one collation that BigQuery has besides the default.

namespace bqemu {

// Writes bytes that compare as `text` does under the collation.
void AppendCollationKey(std::string& out, std::string_view text);

// Negative, zero or positive.
int CompareCollated(std::string_view a, std::string_view b);

inline bool CollatedEqual(std::string_view a, std::string_view b) {
  return CompareCollated(a, b) == 0;
}

// The offsets of a part of some text.
struct Occurrence {
  size_t begin = std::string_view::npos;
  size_t end = std::string_view::npos;

  explicit operator bool() const { return begin != std::string_view::npos; }
};

// Every part of `text` that equals `needle` under the collation, in order; they may overlap.
// The needle must not be equal to the empty string.
std::vector<Occurrence> CollatedOccurrences(std::string_view text, std::string_view needle);

}  // namespace bqemu
