#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "bqemu/formats/scalar_spellings.h"

namespace bqemu {

// Reads a column of scalars in the first of a list of spellings that fits all of it. A column with
// no declared type has the spellings of all types on its list, and STRING as the last.
class ScalarReader {
 public:
  ScalarReader() = default;
  explicit ScalarReader(Type declared) : declared_(std::move(declared)) {}

  Type type() const { return SpellingAt(index_).type; }

  // Moves down the list as far as these cells need, and fails past its end.
  Column Read(RawCells cells, std::string_view column, const ReadContext& context);

  // For readers that have each seen other cells of one column. What was read before a move must be
  // read again.
  void Merge(const ScalarReader& later);
  bool SameAs(const ScalarReader& other) const { return index_ == other.index_; }

  // Fails if all cells could be read in two ways, and some would differ.
  void RejectAmbiguity(std::string_view column) const;

 private:
  struct Doubt {
    const Source* source;
    const char* origin;
    std::string text;
  };

  Spelling SpellingAt(size_t index) const;
  bool LooksLikeLabels(const Column& numbers, RawCells cells);
  bool Clashes(double number, size_t final_zeros);
  std::variant<Column, size_t> TryRead(RawCells cells, Spelling spelling,
                                       const ReadContext& context);
  Column EnforceParameters(const Column& values, RawCells cells, std::string_view column,
                           const ReadContext& context) const;

  std::optional<Type> declared_;
  size_t index_ = 0;
  std::optional<Doubt> doubt_;
  absl::flat_hash_map<double, size_t> final_zeros_;  // Of the first so many distinct fractions.
};

}  // namespace bqemu
