#include "bqemu/functions/json/lookup.h"

#include <array>
#include <bit>
#include <cstddef>

#include "bqemu/base/interruption.h"
#include "bqemu/functions/byte_block.h"
#include "bqemu/functions/json/cursor.h"

namespace bqemu::json {
namespace {

// Pads the end of the text with zeros.
ByteBlock LoadPadded(std::string_view text) {
  if (text.size() >= kBlockBytes) return LoadBlock(&text.front());
  std::array<char, kBlockBytes> padded{};
  text.copy(padded.data(), text.size());
  return LoadBlock(padded.data());
}

// Finds the brackets and commas that are outside strings, in one block after another.
class Punctuation {
 public:
  uint32_t Next(ByteBlock block) {
    uint32_t escaped = escaped_ >> kBlockBytes;
    for (uint32_t rest = Bits(block == '\\'); rest != 0; rest &= rest - 1)
      escaped |= (rest & -rest & ~escaped) << 1;
    escaped_ = escaped;
    uint32_t quoted = Bits(block == '"') & ~escaped;
    for (size_t shift = 1; shift < kBlockBytes; shift *= 2) quoted ^= quoted << shift;
    quoted_ = quoted ^ -(quoted_ >> (kBlockBytes - 1) & 1);
    const ByteBlock braces = block | ('{' - '[');
    return Bits((braces == '{') | (braces == '}') | (block == ',')) & ~quoted_;
  }

 private:
  uint32_t escaped_ = 0;  // Of the last block, and the byte after it.
  uint32_t quoted_ = 0;
};

// The first item of a container that `wanted` accepts. An object's items include their keys.
template <typename Predicate>
std::string_view FindItem(std::string_view container, Predicate wanted) {
  Punctuation punctuation;
  const char* start = container.data() + 1;
  int depth = 0;
  for (size_t offset = 1; offset < container.size(); offset += kBlockBytes) {
    PaceOver(offset, offset + kBlockBytes);
    const ByteBlock block = LoadPadded(container.substr(offset));
    for (uint32_t marks = punctuation.Next(block); marks != 0; marks &= marks - 1) {
      const char* mark = &container[offset + std::countr_zero(marks)];
      if (*mark == '{' || *mark == '[') {
        ++depth;
      } else if (depth > 0) {
        depth -= *mark == ',' ? 0 : 1;
      } else if (mark != start && wanted(std::string_view(start, mark))) {
        return {start, mark};
      } else {
        start = mark + 1;
      }
    }
  }
  return {};
}

}  // namespace

std::optional<Json> FindMember(Json object, String name) {
  if (object[0] != '{') return std::nullopt;
  size_t key_size = 0;
  const std::string_view member = FindItem(object, [&](std::string_view item) {
    if (!name.empty() && item[1] != name[0] && item[1] != '\\') return false;
    const std::string_view key = Cursor(item).ReadString();
    key_size = key.size();
    return KeyIs(key, name);
  });
  return member.empty() ? std::nullopt : std::optional(Json(member.substr(key_size + 1)));
}

std::optional<Json> FindElement(Json array, int64_t index) {
  if (array[0] != '[' || index < 0) return std::nullopt;
  const std::string_view element = FindItem(array, [&](std::string_view) { return index-- == 0; });
  return element.empty() ? std::nullopt : std::optional(Json(element));
}

void VisitItems(Json container, absl::FunctionRef<bool(std::string_view item)> visit) {
  FindItem(container, [visit](std::string_view item) { return !visit(item); });
}

}  // namespace bqemu::json
