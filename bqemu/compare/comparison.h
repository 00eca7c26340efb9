#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bqemu/database.h"

// Runs several ways of doing one job on the same data, and measures them.

namespace bqemu::compare {

struct Strategy {
  std::string name;
  std::string sql;
};

struct Settings {
  std::string table;
  std::vector<std::string> key;
  size_t runs = 3;
  double price_per_tib = 6.25;
  QueryOptions query;
  std::function<void(const std::string&)> on_progress;
};

struct Measurement {
  Strategy strategy;
  Statistics statistics;  // Of the first run.
  double dollars = 0;
  PartitionUse partitions;  // Of the table.
  int64_t rows_left = 0;
  std::optional<int64_t> duplicates_left;  // Rows past the first of each key.
  double seconds = 0;                      // The median.
  size_t peak_bytes = 0;                   // Beyond what the data held before.

  // How its rows differ from those of the first strategy; empty if they do not.
  std::string difference;
};

// All strategies on one set of data.
struct Comparison {
  std::string value;  // Of the name that is swept, if one is.
  int64_t rows_before = 0;
  std::set<std::string> partitions;
  std::vector<Measurement> measurements;
};

struct Report {
  std::string table;
  std::string swept;  // Empty if nothing is.
  size_t runs = 0;
  double price_per_tib = 0;
  std::vector<Comparison> comparisons;

  bool Agrees() const;
};

// A strategy's error is thrown with its place and its source line.
Comparison Compare(Database& data, const std::vector<Strategy>& strategies,
                   const Settings& settings);

}  // namespace bqemu::compare
