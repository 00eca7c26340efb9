#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>

#include "bqemu/base/buffer.h"
#include "bqemu/formats/source.h"
#include "bqemu/types/time_zone.h"

// What the readers of CSV and JSON cut a file into, before any of it has a type.

namespace bqemu {

struct RawCell {
  // As wide as the padding would be, which makes a copy two plain moves.
  enum class Token : uint32_t {
    kAbsent,
    kNull,
    kText,        // Of CSV, where nothing shows the type.
    kJsonString,  // Without its quotes and escapes.
    kJsonBare,    // A number, true or false.
    kJsonObject,
    kJsonArray,
  };

  const char* origin = nullptr;  // In the file.
  const char* data = nullptr;
  uint32_t size = 0;
  Token token = Token::kAbsent;

  static RawCell Of(const char* origin, std::string_view text, Token token) {
    return {origin, text.data(), static_cast<uint32_t>(text.size()), token};
  }

  std::string_view text() const { return {data, size}; }
  bool is_null() const { return token <= Token::kNull; }
};

using RawCells = std::span<const RawCell>;

// What the reading of one piece of a file goes by.
struct ReadContext {
  const Source& source;
  const ReadOptions& options;
  TimeZone zone;
  bool has_semicolons = false;        // As files with decimal commas do.
  bool extends_schema = false;        // With the columns and fields that it lacks.
  std::deque<std::string> unescaped;  // The text of cells that is not in the file as it is.
};

}  // namespace bqemu
