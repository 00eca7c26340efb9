#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

namespace bqemu {

// Well-typed queries that cannot fail, and whose rows BigQuery defines as a multiset. Every table
// and query has the columns a INT64, b INT64, s STRING and day DATE.
class RandomQueries {
 public:
  explicit RandomQueries(uint64_t seed) : random_(seed) {}

  // A list of rows, for VALUES.
  std::string Rows();

  // Over the tables p, q and r.
  std::string Query(int depth);

 private:
  enum class Kind : uint8_t { kInt, kText, kDate };
  using Aliases = std::vector<std::string>;

  size_t Below(size_t count) { return random_() % count; }
  std::string OneOf(std::initializer_list<std::string> choices) {
    return choices.begin()[Below(choices.size())];
  }
  Kind AnyKind() { return Below(2) == 0 ? Kind::kInt : static_cast<Kind>(Below(3)); }
  std::string NewAlias() { return "t" + std::to_string(++aliases_); }

  std::string Literal(Kind kind);
  std::string Column(Kind kind, const Aliases& scope);
  std::string Value(Kind kind, const Aliases& scope, int depth);
  std::string Condition(const Aliases& scope, int depth);
  std::string Equality(const Aliases& left, const Aliases& right);
  std::string Table(int depth);
  std::string From(Aliases& scope, int depth);
  std::string Items(const Aliases& scope, int depth);

  std::mt19937_64 random_;
  int aliases_ = 0;
};

}  // namespace bqemu
