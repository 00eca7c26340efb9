#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "bqemu/mock/draws.h"
#include "bqemu/mock/rules.h"

// SQL for the value of one column, in a query with the columns _row, _a and _b.

namespace bqemu::mock {

struct Setting {
  const TableInfo& table;
  const Rules& rules;
  int64_t distinct_rows;
  uint64_t seed;
  Timestamp now;
};

// Different values, by number from 0.
struct Domain {
  int64_t size;
  std::function<std::string(const std::string& number)> value_sql;
  bool is_in_order = false;  // Rather than best shuffled.
};

std::string RandomValueSql(const Setting& setting, const ColumnInfo& column);

// Of a scalar column. Unless a rule or the type limits it, it has room for all rows.
Domain DomainOf(const Setting& setting, const ColumnInfo& column);

// `value`, or NULL for the rule's share of rows.
std::string WithNulls(const Rule& rule, std::string value, Draws& draws);

}  // namespace bqemu::mock
