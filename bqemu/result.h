#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/base/position.h"
#include "bqemu/base/statistics.h"
#include "bqemu/types/value.h"

namespace bqemu {

struct Outcome;
struct RowSet;

// What a statement or a script gave. It is immutable and cheap to copy, and may outlive the
// database that it came from.
class Result {
 public:
  explicit Result(Outcome outcome);

  const Statistics& statistics() const;

  // Where the statement starts in the script.
  Position position() const;

  // False unless the statement was a query. Then there are no columns and no rows either.
  bool has_rows() const { return row_set() != nullptr; }
  std::span<const Field> schema() const;
  size_t row_count() const;

  // These require a row and a column that exist.
  Value at(size_t row, size_t column) const;
  std::vector<Value> row(size_t index) const;

  std::vector<std::vector<Value>> rows() const;

  // The rows in columnar form, for the writers in formats/. Null if there are none.
  const RowSet* row_set() const;

 private:
  struct Impl;
  std::shared_ptr<const Impl> impl_;
};

}  // namespace bqemu
