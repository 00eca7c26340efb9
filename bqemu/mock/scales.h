#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "bqemu/metadata/descriptions.h"
#include "bqemu/mock/rules.h"

namespace bqemu::mock {

// The values of a number, a date or a time as whole ticks: cents, days, seconds.
struct Scale {
  Type type;
  int decimals = 0;
  int64_t least = 0;
  int64_t most = 0;

  int64_t size() const { return most - least + 1; }
  double ticks_per_unit() const;

  // Fails at `rule` if there are too many.
  int64_t TicksOf(const Value& value, const Rule& rule) const;

  std::string ValueSql(const std::string& ticks) const;
};

struct ScaleHints {
  int64_t rows = 0;
  Timestamp now;
  const TableInfo* partitioned = nullptr;  // By this column.
  bool is_unique = false;
};

// The rule's range, or else a plausible one for a column of this name.
Scale ChooseScale(const Type& type, const std::string& name, const Rule& rule,
                  const ScaleHints& hints);

// Whether one of the words of a name such as "unit_price" or "unitPrice" is among `words`.
bool Mentions(const std::string& name, std::initializer_list<std::string_view> words);

}  // namespace bqemu::mock
