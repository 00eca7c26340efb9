#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bqemu/formats/document.h"

namespace bqemu::mock {

enum class Distribution : uint8_t { kUniform, kNormal, kExponential, kZipf };

// How one column or field is drawn. Values are of its type, or of its elements'.
struct Rule {
  struct Sequence {
    std::optional<Value> start;
    double step = 1;
  };

  Document written;  // For messages.
  std::optional<std::pair<Value, Value>> range;
  std::vector<std::pair<Value, double>> choices;  // With their weights.
  std::optional<Sequence> sequence;
  std::string sql;
  Distribution distribution = Distribution::kUniform;
  std::optional<double> mean;
  std::optional<double> stddev;
  std::optional<std::pair<int64_t, int64_t>> length;  // Of an ARRAY, or else of a STRING or BYTES.
  double nulls = 0;
  bool unique = false;

  bool gives_values() const { return range || !choices.empty() || sequence || !sql.empty(); }
};

struct Rules {
  // Those that are here already stay.
  void Add(const Document& written, const Schema& schema);

  const Rule& For(const std::string& path) const;

  std::map<std::string, Rule> columns;  // By a path such as "lines.sku", as the schema spells it.
  std::optional<double> duplicates;
};

}  // namespace bqemu::mock
