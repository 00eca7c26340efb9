#include "bqemu/compare/comparison.h"

#include <algorithm>
#include <sstream>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/conform.h"
#include "bqemu/formats/error_text.h"
#include "bqemu/formats/row_writers.h"
#include "bqemu/metadata/ddl_text.h"

namespace bqemu::compare {
namespace {

constexpr size_t kSampleRows = 10;

// Plain copies of what strategies leave, which need no partition filter.
class Evidence {
 public:
  explicit Evidence(const Database& data)
      : database_(data.Fork({.project = "bqemu-compare", .dataset = "d"})) {}

  void Keep(const char* name, const Result& rows) {
    Unwrap(database_.loader().Write({{{{"bqemu-compare", "d"}, name}}, Destination::Mode::kReplace},
                                    rows));
  }

  int64_t CountDuplicates(const char* name, const Schema& schema,
                          const std::vector<std::string>& key) {
    const std::string columns = Join(key, ", ", [&](const std::string& column) {
      return Groupable(*FindColumn(schema, column));
    });
    return Unwrap(
               database_.Run(absl::StrFormat(
                   "SELECT IFNULL(SUM(n - 1), 0) FROM (SELECT COUNT(*) AS n FROM %s GROUP BY %s)",
                   name, columns)))
        .at(0, 0)
        .as_int64();
  }

  // Of the tables `first` and `other`.
  std::string Difference(const Schema& first, const Schema& other, const std::string& first_name) {
    const bool has_same_columns =
        first.size() == other.size() && std::ranges::all_of(first, [&](const ColumnInfo& column) {
          const ColumnInfo* found = FindColumn(other, column.name);
          return found != nullptr && found->type == column.type;
        });
    if (!has_same_columns)
      return "its table is " + StructOf(other).ToString() + ", where " + first_name + " leaves " +
             StructOf(first).ToString() + "\n";
    const std::string columns = Join(first, ", ", [](const ColumnInfo& column) {
      return Groupable(column) + " AS " + IdentifierText(column.name);
    });
    const Result rows = Unwrap(database_.Run(
        absl::StrFormat("SELECT SUM(_side) AS extra_copies, * EXCEPT (_side) FROM (SELECT %s, 1 AS "
                        "_side FROM other UNION ALL SELECT %s, -1 FROM first) "
                        "GROUP BY ALL HAVING SUM(_side) != 0",
                        columns, columns)));
    if (rows.row_count() == 0) return "";
    std::ostringstream out;
    out << "these rows occur more or less often than " << first_name << " leaves them:\n";
    WriteShortTable(out, *rows.row_set(), kSampleRows, 60);
    return out.str();
  }

 private:
  // Under a collation, "a" and "A" would pass for the same.
  static std::string Groupable(const ColumnInfo& column) {
    const std::string name = IdentifierText(column.name);
    return column.type.SupportsGrouping() && !column.type.HasCollation()
               ? name
               : "CAST(TO_JSON_STRING(" + name + ") AS STRING)";
  }

  Database database_;
};

std::set<std::string> PartitionsOf(Database& data, const TableInfo& table) {
  if (!table.partitioning) return {""};
  const std::string view = QuotedIdentifier(table.name.in.project + "." + table.name.in.dataset +
                                            ".INFORMATION_SCHEMA.PARTITIONS");
  const Result ids = Unwrap(data.Run(
      "SELECT partition_id FROM " + view + " WHERE table_name = @name AND partition_id IS NOT NULL",
      {{{"name", Value(table.name.name)}}}));
  std::set<std::string> partitions;
  for (size_t row = 0; row < ids.row_count(); ++row) partitions.insert(ids.at(row, 0).as_string());
  return partitions;
}

// Returns the rows that the first run leaves.
Result Measure(Database& data, const ObjectName& table, const Settings& settings,
               Measurement& measured) {
  const Strategy& strategy = measured.strategy;
  QueryOptions options = settings.query;
  options.lists_tables = true;
  std::optional<Result> left;
  std::vector<double> timings;
  while (timings.size() < settings.runs) {
    if (settings.on_progress)
      settings.on_progress(
          absl::StrFormat("%s, run %d of %d", strategy.name, timings.size() + 1, settings.runs));
    Database fork = data.Fork();
    bool was_gone = false;
    options.on_statement = [&](const Result& statement) {
      was_gone |=
          !statement.statistics().ddl_operation.empty() && !fork.metadata().GetTable(table).ok();
    };
    const size_t before = fork.memory_bytes();
    fork.ResetPeakMemory();
    const auto start = std::chrono::steady_clock::now();
    const absl::StatusOr<Result> result = fork.Run(strategy.sql, options);
    timings.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (!result.ok())
      Throw(DetailsOf(result.status()).reason,
            DescribeError(result.status(), strategy.name, strategy.sql));
    measured.peak_bytes = std::max(measured.peak_bytes, fork.peak_memory_bytes() - before);
    if (left) continue;
    measured.statistics = result->statistics();
    const absl::StatusOr<Result> rows = fork.loader().ReadTable(table);
    if (!rows.ok())
      FailAs(Reason::kInvalid, "%s leaves no table to compare: %s", strategy.name,
             std::string(rows.status().message()));
    left = *rows;
    // Another table has taken its place.
    if (was_gone)
      measured.statistics.tables[table].rewritten =
          PartitionsOf(fork, Unwrap(fork.metadata().GetTable(table)));
  }
  std::ranges::sort(timings);
  measured.seconds = (timings[timings.size() / 2] + timings[(timings.size() - 1) / 2]) / 2;
  measured.dollars =
      static_cast<double>(measured.statistics.bytes_billed) / 0x1p40 * settings.price_per_tib;
  measured.partitions = measured.statistics.tables[table];
  measured.rows_left = static_cast<int64_t>(left->row_count());
  return *left;
}

}  // namespace

bool Report::Agrees() const {
  return std::ranges::all_of(comparisons, [](const Comparison& comparison) {
    return std::ranges::all_of(comparison.measurements, &std::string::empty,
                               &Measurement::difference);
  });
}

Comparison Compare(Database& data, const std::vector<Strategy>& strategies,
                   const Settings& settings) {
  const TableInfo table =
      Unwrap(data.metadata().GetTable(Unwrap(data.metadata().Qualify(settings.table))));
  Comparison comparison{.rows_before = table.row_count, .partitions = PartitionsOf(data, table)};
  Evidence evidence(data);
  Schema first;
  for (const Strategy& strategy : strategies) {
    Measurement& measured = comparison.measurements.emplace_back(Measurement{strategy});
    const Result left = Measure(data, table.name, settings, measured);
    comparison.partitions.insert(measured.partitions.rewritten.begin(),
                                 measured.partitions.rewritten.end());
    if (settings.on_progress) settings.on_progress(strategy.name + ", checking its rows");
    const Schema schema = SchemaOf(left.schema());
    const char* kept_as = first.empty() ? "first" : "other";
    evidence.Keep(kept_as, left);
    for (const std::string& column : settings.key) {
      if (FindColumn(schema, column) == nullptr)
        FailAs(Reason::kInvalid, "The key's column %s is not in %s", column, settings.table);
    }
    if (!settings.key.empty())
      measured.duplicates_left = evidence.CountDuplicates(kept_as, schema, settings.key);
    if (!first.empty())
      measured.difference = evidence.Difference(first, schema, strategies[0].name);
    if (first.empty()) first = schema;
  }
  return comparison;
}

}  // namespace bqemu::compare
