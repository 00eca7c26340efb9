#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bqemu/formats/csv_scanner.h"
#include "bqemu/metadata/descriptions.h"

namespace bqemu {

// What the first lines of a CSV file show.
struct CsvLayout {
  CsvDialect dialect;
  std::vector<std::string> names;  // Of each column; empty for one without.
  const char* header = nullptr;    // Where the names are, or would be.
  std::string_view data;
  bool quotes_everything = false;  // Then "" is how it writes NULL.
};

// Finds the separator and the header, below any title. `schema` may be null.
CsvLayout FindCsvLayout(const Source& source, const Schema* schema, const ReadOptions& options);

}  // namespace bqemu
