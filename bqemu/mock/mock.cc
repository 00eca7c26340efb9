#include "bqemu/mock/mock.h"

#include <algorithm>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/metadata/ddl_text.h"
#include "bqemu/mock/profile.h"
#include "bqemu/mock/query.h"

namespace bqemu {
namespace {

constexpr int64_t kBlockRows = int64_t{1} << 18;

TableInfo TableOf(Database& database, const MockOptions& options) {
  return Unwrap(database.metadata().GetTable(Unwrap(database.metadata().Qualify(options.table))));
}

mock::Rules RulesOf(Database& database, const TableInfo& table, const MockOptions& options) {
  mock::Rules rules;
  rules.Add(Document::ParseYaml({options.rules_file, options.rules, nullptr, options.rules_line}),
            table.schema);
  if (options.like.empty()) return rules;
  const std::string derived =
      mock::DeriveRules(database, table.schema, options.like, options.like_options);
  Document profile = Document::ParseYaml({"the profile of " + options.like, derived});
  // Keys hold whatever the sample has.
  std::erase_if(profile.items.back().items, [&](const Document& rule) {
    return std::ranges::any_of(table.keys, [&](const KeyInfo& key) {
      return std::ranges::contains(key.columns, rule.key);
    });
  });
  rules.Add(profile, table.schema);
  return rules;
}

}  // namespace

absl::StatusOr<std::string> MockSql(Database& database, const MockOptions& options) {
  return Guarded([&] {
    const TableInfo table = TableOf(database, options);
    return mock::Query(database, table, RulesOf(database, table, options), options.rows,
                       options.seed, true)
        .Sql(0, options.rows);
  });
}

absl::Status InsertMockRows(Database& database, const MockOptions& options) {
  return Guarded([&] {
    const TableInfo table = TableOf(database, options);
    const mock::Query query(database, table, RulesOf(database, table, options), options.rows,
                            options.seed, false);
    const std::string columns = Join(
        table.schema, ", ", [](const ColumnInfo& column) { return IdentifierText(column.name); });
    Unwrap(database.Run("INSERT " + PathText(table.name) + " (" + columns + ")\n" +
                        query.Sql(0, options.rows)));
  });
}

absl::Status StreamMockRows(Database& database, const MockOptions& options,
                            const std::function<void(const Result&)>& consume) {
  return Guarded([&] {
    const TableInfo table = TableOf(database, options);
    const mock::Rules rules = RulesOf(database, table, options);
    const mock::Query query(database, table, rules, options.rows, options.seed, false);
    // Only a table enforces NOT NULL, lengths and precisions on what a rule's SQL gives.
    const bool needs_table = std::ranges::any_of(
        rules.columns, [](const auto& entry) { return !entry.second.sql.empty(); });
    const Destination scratch{
        .table = {.name = {{"bqemu-mock", "d"}, table.name.name}, .schema = table.schema},
        .creates_dataset = true};
    const int64_t block = std::max(kBlockRows, query.largest_parent());
    int64_t first = 0;
    do {
      Result rows = Unwrap(database.Run(query.Sql(first, std::min(block, options.rows - first))));
      if (needs_table) {
        Database fork = database.Fork();
        Unwrap(fork.loader().Write(scratch, rows));
        rows = Unwrap(fork.loader().ReadTable(scratch.table.name));
      }
      consume(rows);
    } while ((first += block) < options.rows);
  });
}

absl::StatusOr<std::string> DeriveMockRules(Database& database, const MockOptions& options) {
  return Guarded([&] {
    return mock::DeriveRules(database, TableOf(database, options).schema, options.like,
                             options.like_options);
  });
}

}  // namespace bqemu
