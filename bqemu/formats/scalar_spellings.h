#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "bqemu/column/column.h"
#include "bqemu/formats/raw_cell.h"

// Reads cells as one type, in one way of spelling it.

namespace bqemu {

enum class SpellingStyle : uint8_t {
  kPlain,   // As CAST reads it.
  kEither,  // Both of the next two fit.
  kFirst,   // 1,234.5 and 04/13/2024.
  kSecond,  // 1.234,5 and 13/04/2024.
};

struct Spelling {
  Type type;
  SpellingStyle style = SpellingStyle::kPlain;
  bool is_guess = false;  // Then it fits only if the value keeps all that the text says.
};

// Whether a cell is NULL in a column of any type but STRING.
bool IsBlank(const RawCell& cell);

// The column, or the index of the first cell that does not fit. The style is not kEither.
std::variant<Column, size_t> ReadSpelled(RawCells cells, const Spelling& spelling,
                                         const ReadContext& context);

}  // namespace bqemu
