#include <chrono>
#include <map>
#include <string>
#include <vector>

#include <absl/strings/str_format.h>
#include <benchmark/benchmark.h>

#include "bench/support.h"
#include "bqemu/functions/registry.h"

// Times every function of the registry on a million varied rows, so that a slow one shows.
//
// Arguments are found by trial. For each overload there are a few candidates for each parameter,
// and the first choice that gives values on a sample of the rows is timed.

namespace bqemu {
namespace {

using Choices = std::vector<std::string>;

constexpr int64_t kRows = 1'000'000;

Database& Data() {
  static Database database = [] {
    Database made = NewDatabase();
    MustRun(made, absl::StrFormat(R"(
        CREATE TABLE t AS
        SELECT n, 1 + MOD(n, 12) AS small, RAND() AS f, 1 + RAND() * 99 AS large, RAND() < 0.5 AS flag,
          CAST(RAND() * 90 + 1 AS NUMERIC) AS num, CAST(RAND() * 90 + 1 AS BIGNUMERIC) AS big,
          CONCAT('https://shop', MOD(n, 97), IF(MOD(n, 9) = 0, '.café', ''), '.example.com/Item/', n) AS s,
          CAST(n * 7 AS STRING) AS digits, FORMAT('10.%%d.%%d.1', MOD(n, 256), MOD(n, 251)) AS address,
          CAST(FORMAT('%%04x', MOD(n, 65536)) AS BYTES) AS b, FORMAT('%%08d', n) AS code,
          FORMAT('{"id":%%d,"a":[%%d,2],"s":"row"}', n, n) AS document, TO_JSON(n) AS json_number,
          TO_JSON(RAND() < 0.5) AS json_flag, TO_JSON(CAST(n AS STRING)) AS json_text,
          TO_JSON(STRUCT(n AS id, [n, 2] AS a)) AS j, DATE(ts) AS d, DATETIME(ts) AS dt, TIME(ts) AS tm, ts,
          FORMAT_TIMESTAMP('%%H:%%M', ts) AS clock, CAST(DATE(ts) AS STRING) AS day, MAKE_INTERVAL(day => MOD(n, 40)) AS span,
          RANGE(DATE(ts), DATE(ts) + 9) AS r, [MOD(n, 26) + 65, 99, 100] AS numbers, [RAND(), RAND()] AS vector,
          ['a', CAST(n AS STRING)] AS words
        FROM (SELECT n, TIMESTAMP_SECONDS(1500000000 + CAST(RAND() * 2e8 AS INT64)) AS ts FROM UNNEST(GENERATE_ARRAY(1, %d)) AS n);
        CREATE TABLE sample AS SELECT * FROM t LIMIT 100;
        CREATE TABLE sketches AS SELECT HLL_COUNT.INIT(n) AS sketch FROM sample)",
                                  kRows));
    return made;
  }();
  return database;
}

Choices ChoicesFor(const Parameter& parameter, bool is_first) {
  using Kind = TypePattern::Kind;
  static const std::map<std::string, Choices> kByType = {
      {"BOOL", {"flag", "TRUE"}},
      {"INT64", {"small", "4", "1", "2020"}},
      {"FLOAT64", {"f", "large", "0.5"}},
      {"NUMERIC", {"num"}},
      {"BIGNUMERIC", {"big"}},
      {"STRING",
       {"s", "digits", "document", "address", "code", "day", "TO_BASE32(b)",
        "TO_JSON_STRING(numbers)"}},
      {"BYTES", {"b", "(SELECT sketch FROM sketches)"}},
      {"DATE", {"d", "d + 1"}},
      {"DATETIME", {"dt"}},
      {"TIME", {"tm"}},
      {"TIMESTAMP", {"ts"}},
      {"INTERVAL", {"span", "INTERVAL 3 DAY"}},
      {"JSON", {"j", "json_number", "json_flag", "json_text"}},
      {"ARRAY<INT64>", {"numbers"}},
      {"ARRAY<FLOAT64>", {"vector"}},
      {"ARRAY<STRING>", {"words"}}};
  switch (parameter.type.kind) {
    case Kind::kExact:
      break;
    case Kind::kArrayOfT:
      return {"numbers"};
    case Kind::kRangeOfT:
      return {"r"};
    case Kind::kDatePart:
      return {"DAY", "HOUR"};
    default:
      return {"n", "d", "d + 1"};
  }
  if (is_first && parameter.prepared) return {"'%F'", "'%H:%M'", "'%t'"};
  if (!is_first && parameter.type.type.is(TypeKind::kString))
    return {"'[0-9]+'", "'$.a'", "'$.id'", "day", "clock", "'UTC'"};
  const auto found = kByType.find(parameter.type.type.ToString());
  return found != kByType.end() ? found->second : Choices();
}

std::vector<std::string> CallsOf(const Function& function, const Overload& overload) {
  std::vector<std::string> calls{""};
  for (const Parameter& parameter : overload.parameters) {
    if (parameter.count == Parameter::Count::kOptional || parameter.default_value) break;
    const bool is_first = calls[0].empty();
    const bool is_part = parameter.type.kind == TypePattern::Kind::kDatePart;
    const bool starts_interval = function.has(Function::kIntervalAsParts) && !is_first &&
                                 !is_part && parameter.type.type.is(TypeKind::kInt64);
    const char* separator = is_first                                              ? ""
                            : is_part && function.has(Function::kIntervalAsParts) ? " "
                            : starts_interval                                     ? ", INTERVAL "
                                                                                  : ", ";
    std::vector<std::string> longer;
    for (const std::string& call : calls) {
      for (const std::string& choice : ChoicesFor(parameter, is_first))
        longer.push_back(call + separator + choice);
    }
    calls = std::move(longer);
    if (calls.empty()) break;
  }
  if (function.name == "COUNT") return {"COUNT(n)"};
  if (function.name == "EXTRACT") return {"EXTRACT(ISOWEEK FROM ts)"};
  const char* over = function.kind != Function::Kind::kWindow ? ""
                     : function.has(Function::kForbidsOrder)  ? " OVER (PARTITION BY d)"
                                                              : " OVER (PARTITION BY d ORDER BY f)";
  for (std::string& call : calls) call = absl::StrFormat("%s(%s)%s", function.name, call, over);
  return calls;
}

std::string QueryOf(const Function& function, const std::string& call, std::string_view table) {
  return absl::StrFormat("SELECT COUNT(x) FROM (SELECT %s AS x FROM %s%s)", call, table,
                         function.kind == Function::Kind::kAggregate ? " GROUP BY d" : "");
}

void TimeFunction(benchmark::State& state, const Function* function) {
  for (const Overload& overload : function->overloads) {
    for (const std::string& call : CallsOf(*function, overload)) {
      const absl::StatusOr<Result> trial = Data().Run(QueryOf(*function, call, "sample"));
      if (!trial.ok() || trial->at(0, 0).as_int64() == 0) continue;
      for ([[maybe_unused]] auto turn : state) MustRun(Data(), QueryOf(*function, call, "t"));
      return state.SetLabel(call);
    }
  }
  state.SkipWithError("no arguments give a value");
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the library's main has no other hook.
[[maybe_unused]] const bool kRegistered = [] {
  const auto start = std::chrono::steady_clock::now();
  const FunctionRegistry& registry = FunctionRegistry::Builtins();
  const std::chrono::duration<double> first_use = std::chrono::steady_clock::now() - start;
  benchmark::AddCustomContext("registering the functions",
                              absl::StrFormat("%.2f ms", first_use.count() * 1e3));
  for (const Function* function : registry.All()) {
    if (function->is_operator() || function->name[0] == '$' || function->name == "ERROR") continue;
    benchmark::RegisterBenchmark(("Function/" + function->name).c_str(), TimeFunction, function)
        ->Iterations(1)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

}  // namespace
}  // namespace bqemu
