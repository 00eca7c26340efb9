#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "bqemu/base/interruption.h"
#include "bqemu/base/utf8.h"
#include "bqemu/functions/byte_block.h"
#include "bqemu/types/scalars.h"

// A STRING is a sequence of characters and BYTES one of bytes. Calling either a unit lets one
// template over `Text` serve both types. Offsets are always in bytes.

namespace bqemu {

template <typename Text>
inline constexpr bool kIsString = std::is_same_v<Text, String>;

inline constexpr size_t kNotFound = std::string_view::npos;

// The most that REPEAT, LPAD and RPAD may produce, and FORMAT may pad to.
inline constexpr size_t kMaxPaddedBytes = size_t{1} << 20;

constexpr uint64_t InEveryByte(uint8_t byte) { return byte * uint64_t{0x0101010101010101}; }

inline uint64_t LoadWord(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Whether each unit of `text` is a single byte.
template <typename Text>
bool HasByteUnits(std::string_view text) {
  if constexpr (!kIsString<Text>) return true;
  uint64_t bits = 0;
  if (text.size() < 8) {
    for (const char c : text) bits |= static_cast<uint8_t>(c);
  } else {
    for (size_t i = 0; i + 8 < text.size(); i += 8) bits |= LoadWord(&text[i]);
    bits |= LoadWord(&text[text.size() - 8]);
  }
  return (bits & InEveryByte(0x80)) == 0;
}

template <typename Text>
size_t CountUnits(std::string_view text) {
  return HasByteUnits<Text>(text) ? text.size() : CountCharacters(text);
}

// The size of the unit that starts with `lead`.
template <typename Text>
size_t UnitSize(char lead) {
  return kIsString<Text> ? std::max(1, std::countl_one(static_cast<uint8_t>(lead))) : 1;
}

// The first `count` units, or all if there are fewer.
template <typename Text>
std::string_view FirstUnits(std::string_view text, uint64_t count) {
  if (count >= text.size()) return text;
  if (HasByteUnits<Text>(text.substr(0, count))) return text.substr(0, count);
  size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    Pace(end);
    end += UnitSize<Text>(text[end]);
  }
  return text.substr(0, end);
}

template <typename Text>
std::string_view LastUnits(std::string_view text, uint64_t count) {
  if (count >= text.size()) return text;
  size_t begin = text.size() - count;
  if (!HasByteUnits<Text>(text.substr(begin))) {
    begin = text.size();
    while (count > 0 && begin > 0) count -= IsUtf8Continuation(text[--begin]) ? 0 : 1;
  }
  return text.substr(begin);
}

// The code point or byte at `offset`, which moves past it.
template <typename Text>
char32_t NextUnit(std::string_view text, size_t& offset) {
  Pace(offset);
  if (kIsString<Text> && (text[offset] & 0x80) != 0) return NextCodePoint(text, offset);
  return static_cast<uint8_t>(text[offset++]);
}

template <typename Text>
void AppendUnit(std::string& out, char32_t unit) {
  if (kIsString<Text> && unit >= 0x80) return AppendCodePoint(out, unit);
  out += static_cast<char>(unit);
}

// The offset of the first `needle` that starts at or after `from`, or kNotFound.
inline size_t FindText(std::string_view text, std::string_view needle, size_t from = 0) {
  constexpr size_t kLongNeedle = 32;  // Past this, only memmem's linear worst case will do.
  const size_t size = needle.size();
  if (size == 0 || size + kBlockBytes - 1 > text.size() || from > text.size())
    return text.find(needle, from);
  if (size > kLongNeedle) {
    const void* found = memmem(text.data() + from, text.size() - from, needle.data(), size);
    return found == nullptr ? kNotFound : static_cast<const char*>(found) - text.data();
  }
  // Tries a block of offsets at once for the needle's first and last byte.
  const auto first = static_cast<signed char>(needle.front());
  const auto last = static_cast<signed char>(needle.back());
  const size_t final_block = text.size() - size - (kBlockBytes - 1);
  for (; from + size <= text.size(); from += kBlockBytes) {
    const size_t block = std::min(from, final_block);
    const uint32_t both =
        Bits((LoadBlock(&text[block]) == first) & (LoadBlock(&text[block + size - 1]) == last));
    for (uint32_t hits = both >> (from - block); hits != 0; hits &= hits - 1) {
      const size_t offset = from + std::countr_zero(hits);
      if (size <= 2 || std::memcmp(&text[offset], needle.data(), size) == 0) return offset;
    }
  }
  return kNotFound;
}

}  // namespace bqemu
