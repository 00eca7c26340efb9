#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bqemu/functions/call.h"

namespace bqemu::json {

// Writes the values of a column as canonical JSON, in the encodings of TO_JSON.
class Encoder {
 public:
  explicit Encoder(Column column);

  const Column& column() const { return column_; }

  // False if the row has failed.
  bool Append(Call& call, std::string& out, size_t row, bool stringify_wide_numbers = false) const;

  // The elements of an ARRAY, with commas between them.
  bool AppendElements(Call& call, std::string& out, size_t row,
                      bool stringify_wide_numbers = false) const;

 private:
  bool AppendExactNumber(Call& call, std::string& out, size_t row, bool stringify) const;

  Column column_;
  std::vector<Encoder> children_;  // An ARRAY's elements, or a STRUCT's fields in the keys' order.
  std::vector<std::string> keys_;  // With their quotes and colons.
};

}  // namespace bqemu::json
