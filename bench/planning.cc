#include <string>

#include <absl/strings/str_format.h>
#include <benchmark/benchmark.h>

#include "bench/support.h"

// Generated SQL, at two sizes. The items per second should be about the same.

namespace bqemu {
namespace {

// `item` is a format, given each number from 1 and the one before it.
void Generated(benchmark::State& state, std::string sql, const char* item, const char* tail) {
  const auto format = absl::ParsedFormat<'d', 'd'>::NewAllowIgnored(item);
  for (int64_t i = 1; i <= state.range(0); ++i) absl::StrAppendFormat(&sql, *format, i, i - 1);
  absl::StrAppendFormat(&sql, *absl::ParsedFormat<'d'>::NewAllowIgnored(tail), state.range(0));
  Database database = NewDatabase();
  MustRun(database, "CREATE TABLE t AS SELECT * FROM UNNEST([1, 2, 3]) AS v");
  for ([[maybe_unused]] auto turn : state) MustRun(database, sql);
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

BENCHMARK_CAPTURE(Generated, UnionAll, "SELECT 0 AS n, v FROM t", " UNION ALL SELECT %d, v FROM t",
                  "")
    ->Arg(300)
    ->Arg(3000)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Generated, InList, "SELECT v FROM t WHERE v IN (0", ", %d", ")")
    ->Arg(5000)
    ->Arg(50'000)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Generated, ChainedCtes, "WITH c0 AS (FROM t)",
                  ", c%d AS (SELECT v + 1 AS v FROM c%d WHERE v > 0)", " SELECT * FROM c%d")
    ->Arg(100)
    ->Arg(1000)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Generated, Columns, "SELECT * FROM (SELECT v", ", v + %1$d AS c%1$d",
                  " FROM t) ORDER BY v")
    ->Arg(200)
    ->Arg(2000)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bqemu
