#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bqemu/base/status.h"
#include "bqemu/result.h"

namespace bqemu::testing {

struct RowComparison {
  bool ordered = false;
  std::vector<std::string> ignore_columns;
  double tolerance = 0;  // How far FLOAT64, NUMERIC and BIGNUMERIC values may differ.
  bool colour = false;

  bool Ignores(std::string_view column) const;
};

// Rows as a file has them: the name's extension gives the format.
struct ExpectedRows {
  std::string name;
  std::string text;
  size_t first_line = 1;
  bool is_json_from_yaml = false;
};

// Compares as multisets, by column name, in the types of `actual`, on the columns that `expected`
// names. It gives nothing if they match, and otherwise a table with the differing cells marked.
absl::StatusOr<std::string> DiffRows(const Result& actual, const ExpectedRows& expected,
                                     const RowComparison& how = {});

}  // namespace bqemu::testing
