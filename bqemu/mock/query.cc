#include "bqemu/mock/query.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <re2/re2.h>

#include "bqemu/base/error.h"
#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/metadata/ddl_text.h"
#include "bqemu/mock/values.h"

namespace bqemu::mock {
namespace {

// GENERATE_ARRAY gives no more than about this many, so larger counts take two.
constexpr int64_t kLongestArray = 1'000'000;

// Another number below `size` for each _row below `rows`.
std::string Shuffled(int64_t size, int64_t rows, Draws& draws) {
  // Near the golden section of the size, steps spread evenly.
  auto step = std::min(static_cast<int64_t>(static_cast<double>(size) * 0.618) + 1,
                       INT64_MAX / 2 / std::max<int64_t>(rows, 1));
  while (std::gcd(step, size) != 1) --step;
  return absl::StrFormat("MOD(_row * %d + %d, %d)", step, draws.Constant() % size, size);
}

// In code, rather than in a string or a comment.
bool HasWord(std::string sql, const std::string& pattern) {
  static const LazyRE2 kText = {R"('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|--.*|#.*)"};
  RE2::GlobalReplace(&sql, *kText, " ");
  return RE2::PartialMatch(sql, "(?i)\\b(?:" + pattern + ")\\b");
}

}  // namespace

// Decides where each column's values come from.
class Planner {
 public:
  Planner(Database& database, const Setting& setting, bool parents_elsewhere, Query& query)
      : database_(database),
        setting_(setting),
        parents_elsewhere_(parents_elsewhere),
        query_(query) {}

  void Plan() {
    const TableInfo& table = setting_.table;
    for (const KeyInfo& key : table.keys) {
      if (key.referenced_table) AddParent(key);
    }
    bool has_primary_key = false;
    for (const KeyInfo& key : table.keys) {
      if (!key.referenced_table) MakeUnique(key.columns, "the primary key");
      has_primary_key |= !key.referenced_table;
    }
    for (const ColumnInfo& column : table.schema) {
      const Rule& rule = RuleOf(column.name);
      const bool is_id = !has_primary_key && EqualsIgnoreCase(column.name, "id") &&
                         rule.written.file == nullptr && ParentOf(column.name) == nullptr &&
                         DomainOf(setting_, column).size >= setting_.distinct_rows;
      if ((rule.unique || is_id) && !values_.contains(column.name))
        MakeUnique({column.name}, column.name);
    }
    for (Parent& parent : parents_) JoinParent(parent);

    for (const ColumnInfo& column : table.schema) {
      query_.columns_.push_back(IdentifierText(column.name));
      if (!RuleOf(column.name).sql.empty()) continue;
      const auto settled = values_.find(column.name);
      Draws draws(setting_.seed, column.name + " nulls");
      query_.drawn_.push_back((settled != values_.end()
                                   ? WithNulls(RuleOf(column.name), settled->second, draws)
                                   : RandomValueSql(setting_, column)) +
                              " AS " + query_.columns_.back());
    }
    DeriveColumns();
  }

 private:
  struct Parent {
    const KeyInfo* key;
    std::string alias;
    int64_t rows;
    std::string number;  // Of its row, once that is settled.
  };

  const Rule& RuleOf(const std::string& column) const { return setting_.rules.For(column); }

  Parent* ParentOf(const std::string& column) {
    const auto found = std::ranges::find_if(parents_, [&](const Parent& parent) {
      return std::ranges::contains(parent.key->columns, column);
    });
    return found != parents_.end() ? &*found : nullptr;
  }

  void AddParent(const KeyInfo& key) {
    const auto is_taken = [&](const std::string& column) {
      return RuleOf(column).gives_values() || ParentOf(column) != nullptr;
    };
    if (std::ranges::any_of(key.columns, is_taken)) return;
    const std::string names = Join(key.referenced_columns, ", ", IdentifierText);
    const std::string keys = absl::StrFormat(
        "SELECT DISTINCT %s FROM %s WHERE %s", names, PathText(*key.referenced_table),
        Join(key.referenced_columns, " AND ",
             [](const std::string& name) { return IdentifierText(name) + " IS NOT NULL"; }));
    const int64_t rows =
        Unwrap(database_.Run("SELECT COUNT(*) FROM (" + keys + ")")).at(0, 0).as_int64();

    if (rows == 0 && !parents_elsewhere_ && setting_.distinct_rows > 0) {
      FailAs(Reason::kInvalid,
             "The foreign key on %s draws from %s, which has no rows; fill that first, or give the "
             "column a rule",
             Join(key.columns, ", "), key.referenced_table->ToPath());
    }
    const Parent& parent = parents_.emplace_back(
        Parent{&key, absl::StrFormat("_parent%d", parents_.size() + 1), rows});
    query_.parents_.push_back(absl::StrFormat(
        "%s AS (SELECT ROW_NUMBER() OVER (ORDER BY %s) - 1 AS _number, * FROM (%s))", parent.alias,
        names, keys));
    query_.largest_parent_ = std::max(query_.largest_parent_, rows);
  }

  void JoinParent(Parent& parent) {
    if (parent.number.empty())
      parent.number = Draws(setting_.seed, parent.key->columns[0])
                          .Below("(SELECT COUNT(*) FROM " + parent.alias + ")");
    absl::StrAppendFormat(&query_.joins_, "\n  LEFT JOIN %s ON %s._number = %s", parent.alias,
                          parent.alias, parent.number);
    for (size_t i = 0; i < parent.key->columns.size(); ++i)
      values_[parent.key->columns[i]] =
          parent.alias + "." + IdentifierText(parent.key->referenced_columns[i]);
  }

  // Numbering goes on from the rows that the table has.
  std::string NextNumber(const std::string& column) {
    const TableInfo& table = setting_.table;
    if (table.row_count == 0 || RuleOf(column).sequence || ParentOf(column) != nullptr)
      return "_row";
    const absl::StatusOr<Result> greatest =
        database_.Run("SELECT MAX(" + IdentifierText(column) + ") FROM " + PathText(table.name));
    const bool is_known = greatest.ok() && greatest->at(0, 0).type().is(TypeKind::kInt64) &&
                          !greatest->at(0, 0).is_null();
    return absl::StrFormat(
        "(_row + %d)",
        is_known ? std::max<int64_t>(greatest->at(0, 0).as_int64() + 1, 0) : table.row_count);
  }

  // A column, or all of a foreign key.
  struct Part {
    Domain domain;
    std::string column;
    Parent* parent;
    bool is_partitioning;
  };

  std::vector<Part> PartsOf(const std::vector<std::string>& columns) {
    std::vector<Part> parts;
    for (const std::string& name : columns) {
      Parent* parent = ParentOf(name);
      if (RuleOf(name).nulls > 0 && !RuleOf(name).unique)
        RuleOf(name).written.Fail("a primary key cannot have nulls");
      if (!RuleOf(name).sql.empty())
        RuleOf(name).written.Fail(
            "sql cannot be kept unique, as a primary key must be; use a sequence");
      if (parent != nullptr && std::ranges::contains(parts, parent, &Part::parent)) continue;
      const auto is_here = [&](const std::string& column) {
        return std::ranges::contains(columns, column);
      };
      // Part of a foreign key may repeat even where the whole does not.
      if (parent != nullptr && !std::ranges::all_of(parent->key->columns, is_here)) continue;
      parts.push_back({parent != nullptr
                           ? (parent->rows == 0 && parents_elsewhere_
                                  ? Domain{setting_.distinct_rows, nullptr, true}
                                  : Domain{parent->rows})
                           : DomainOf(setting_, *FindColumn(setting_.table.schema, name)),
                       name, parent,
                       setting_.table.partitioning && setting_.table.partitioning->column == name});
    }
    return parts;
  }

  void Settle(const Part& part, const std::string& number) {
    part.parent != nullptr ? part.parent->number = number
                           : values_[part.column] = part.domain.value_sql(number);
  }

  // One part with room for all rows is enough. Otherwise the parts are the digits of one number.
  void MakeUnique(const std::vector<std::string>& columns, const std::string& what) {
    const int64_t rows = std::max<int64_t>(setting_.distinct_rows, 1);
    Draws draws(setting_.seed, what);
    std::vector<Part> parts = PartsOf(columns);
    std::ranges::stable_sort(parts, {}, [&](const Part& part) {
      return std::pair(part.domain.size < rows, part.is_partitioning);
    });
    if (!parts.empty() && parts[0].domain.size >= rows)
      return Settle(parts[0], parts[0].domain.is_in_order
                                  ? NextNumber(parts[0].column)
                                  : Shuffled(parts[0].domain.size, rows, draws));
    Int128 combinations = 1;
    size_t used = 0;
    while (used < parts.size() && combinations < rows) combinations *= parts[used++].domain.size;
    if (combinations < rows && setting_.distinct_rows > 0) {
      FailAs(Reason::kInvalid,
             "Cannot draw %d unique values for %s: its rules, its type or its parent table allow "
             "only %d",
             rows, what, static_cast<int64_t>(combinations));
    }
    if (combinations == 0) return;
    const std::string number = combinations < INT64_MAX / 2
                                   ? Shuffled(static_cast<int64_t>(combinations), rows, draws)
                                   : "_row";
    int64_t place = 1;
    for (const Part& part : std::span(parts).first(used)) {
      Settle(part, absl::StrFormat("MOD(DIV(%s, %d), %d)", number, place, part.domain.size));
      if (&part != &parts[used - 1]) place *= part.domain.size;
    }
  }

  // Each goes after those that it mentions.
  void DeriveColumns() {
    std::vector<const ColumnInfo*> waiting;
    for (const ColumnInfo& column : setting_.table.schema) {
      if (!RuleOf(column.name).sql.empty()) waiting.push_back(&column);
    }
    while (!waiting.empty()) {
      const auto ready = std::ranges::find_if(waiting, [&](const ColumnInfo* column) {
        return std::ranges::none_of(waiting, [&](const ColumnInfo* other) {
          return other != column && HasWord(RuleOf(column->name).sql, RE2::QuoteMeta(other->name));
        });
      });
      if (ready == waiting.end())
        RuleOf(waiting[0]->name)
            .written.Fail("the sql of these columns refers to each other in a circle");
      Derive(**ready);
      waiting.erase(ready);
    }
  }

  void Derive(const ColumnInfo& column) {
    const Rule& rule = RuleOf(column.name);
    Draws draws(setting_.seed, column.name);
    if (HasWord(rule.sql, "OVER"))
      rule.written.Fail("sql sees one row, so it cannot have a window function; use a sequence");
    if (setting_.rules.duplicates > 0 && HasWord(rule.sql, "RAND|GENERATE_UUID"))
      rule.written.Fail("sql that is random would differ between duplicates; use a range");
    // The line break ends any comment.
    std::string value =
        absl::StrFormat("CAST((%s\n) AS %s)", rule.sql, column.type.WithoutParameters().ToString());
    if (const TypeModifiers& limits = column.type.modifiers(); limits.precision)
      value = absl::StrFormat("ROUND(%s, %d)", value, limits.scale);
    query_.derived_.push_back(WithNulls(rule, value, draws) + " AS " + IdentifierText(column.name));
    Query so_far = query_;
    so_far.columns_ = {IdentifierText(column.name)};
    const absl::StatusOr<Result> checked = database_.Run(so_far.Sql(0, 0), {.dry_run = true});
    const std::string message(checked.status().message());
    if (!checked.ok()) rule.written.Fail(message.substr(0, message.rfind(" at [")));
  }

  Database& database_;
  const Setting& setting_;
  bool parents_elsewhere_;
  Query& query_;
  std::vector<Parent> parents_;

  std::map<std::string, std::string> values_;  // Of the columns that keys settle.
};

Query::Query(Database& database, const TableInfo& table, const Rules& rules, int64_t rows,
             uint64_t seed, bool parents_elsewhere)
    : rows_(rows), distinct_rows_(rows), seed_(seed) {
  if (rows < 0 || rows > kMostRows)
    FailAs(Reason::kInvalid, "The number of rows must be from 0 to %d", kMostRows);
  if (rows > 0)
    distinct_rows_ = std::max<int64_t>(
        1, rows - std::llround(static_cast<double>(rows) * rules.duplicates.value_or(0)));
  const Timestamp now = Unwrap(database.Run("SELECT CURRENT_TIMESTAMP()")).at(0, 0).as_timestamp();
  const Setting setting{table, rules, distinct_rows_, seed, now};
  Planner(database, setting, parents_elsewhere, *this).Plan();
}

std::string Query::Sql(int64_t first, int64_t count) const {
  const std::string numbers =
      count <= kLongestArray
          ? absl::StrFormat("SELECT _n FROM UNNEST(GENERATE_ARRAY(%d, %d)) AS _n", first,
                            first + count - 1)
          : absl::StrFormat(
                "SELECT _high + _low AS _n\n  FROM UNNEST(GENERATE_ARRAY(%d, %d, %d)) AS _high, "
                "UNNEST(GENERATE_ARRAY(0, %d)) AS _low\n  WHERE _high + _low < %d",
                first, first + count - 1, kLongestArray, kLongestArray - 1, first + count);
  const auto hash_of = [&](const char* number) {
    return absl::StrFormat("(FARM_FINGERPRINT(CAST(%s AS STRING)) ^ %d)", number,
                           RandomKey(seed_).At(0) >> 1);
  };
  const std::string row = distinct_rows_ == rows_
                              ? "_n"
                              : absl::StrFormat("IF(_n < %d, _n, MOD(%s >> 1, %d))", distinct_rows_,
                                                hash_of("_n"), distinct_rows_);
  std::string sql = absl::StrFormat(
      "WITH _numbers AS (\n  %s\n),\n_hashes AS (\n  SELECT _row, %s AS _hash\n  FROM (SELECT %s "
      "AS _row FROM _numbers)\n),\n"
      "_bits AS (\n  SELECT _row, _hash >> 33 AS _a, _hash & 2147483647 AS _b FROM _hashes\n),\n",
      numbers, hash_of("_row"), row);
  for (const std::string& parent : parents_) sql += parent + ",\n";
  sql += "_step0 AS (\n  SELECT\n    _row, _a, _b";
  for (const std::string& column : drawn_) sql += ",\n    " + column;
  sql += "\n  FROM _bits" + joins_ + "\n)";
  for (size_t i = 0; i < derived_.size(); ++i)
    absl::StrAppendFormat(&sql, ",\n_step%d AS (SELECT *, %s FROM _step%d)", i + 1, derived_[i], i);
  return absl::StrFormat("%s\nSELECT %s FROM _step%d", sql, Join(columns_, ", "), derived_.size());
}

}  // namespace bqemu::mock
