#include <string>

#include <absl/strings/str_format.h>
#include <benchmark/benchmark.h>

#include "bench/support.h"

// What a test harness and a script pay for each step, as opposed to each row.

namespace bqemu {
namespace {

void TinyTest(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state) {
    Database database = NewDatabase();
    MustRun(database, R"(
        CREATE TABLE t (day DATE, v INT64) PARTITION BY day;
        INSERT t VALUES ('2024-06-15', 1), ('2024-06-15', 1), ('2024-06-16', 2);
        CREATE OR REPLACE TABLE t PARTITION BY day AS SELECT DISTINCT * FROM t;
        ASSERT (SELECT COUNT(*) FROM t) = 2;)");
  }
}
BENCHMARK(TinyTest)->Unit(benchmark::kMicrosecond);

void WhileLoop(benchmark::State& state) {
  Database database = NewDatabase();
  for ([[maybe_unused]] auto turn : state) {
    MustRun(database,
            "DECLARE i, total INT64 DEFAULT 0; WHILE i < 1000000 DO SET total = total + i; SET i = "
            "i + 1; END WHILE");
  }
  state.SetItemsProcessed(state.iterations() * 1'000'000);
}
BENCHMARK(WhileLoop)->Unit(benchmark::kMillisecond);

// Each is a job of its own, parsed and planned afresh.
void SingleRowInserts(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state) {
    Database database = NewDatabase();
    MustRun(database, "CREATE TABLE t (id INT64, name STRING)");
    for (int64_t i = 0; i < state.range(0); ++i)
      MustRun(database, absl::StrFormat("INSERT t VALUES (%d, 'name %d')", i, i));
  }
}
BENCHMARK(SingleRowInserts)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);

Database WithPartitions(int64_t partitions, int64_t rows_each) {
  Database database = NewDatabase();
  MustRun(database, absl::StrFormat(R"(
      CREATE TABLE t PARTITION BY day AS SELECT DATE '2010-01-01' + n AS day, v
      FROM UNNEST(GENERATE_ARRAY(1, %d)) AS n, UNNEST(GENERATE_ARRAY(1, %d)) AS v)",
                                    partitions, rows_each));
  return database;
}

void ChangeOnePartition(benchmark::State& state) {
  Database database = WithPartitions(state.range(0), 1000);
  for ([[maybe_unused]] auto turn : state)
    MustRun(database, "UPDATE t SET v = v + 1 WHERE day = '2010-01-06'");
}
BENCHMARK(ChangeOnePartition)->Arg(10)->Arg(4000)->Unit(benchmark::kMicrosecond);

void Clone(benchmark::State& state) {
  Database database = WithPartitions(10, state.range(0) / 10);
  for ([[maybe_unused]] auto turn : state) MustRun(database, "CREATE OR REPLACE TABLE c CLONE t");
}
BENCHMARK(Clone)->Arg(100)->Arg(10'000'000)->Unit(benchmark::kMicrosecond);

void Fork(benchmark::State& state) {
  const Database database = WithPartitions(10, state.range(0) / 10);
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(database.Fork());
}
BENCHMARK(Fork)->Arg(100)->Arg(10'000'000)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace bqemu
