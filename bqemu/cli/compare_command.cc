#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <random>

#include <absl/strings/str_split.h>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"
#include "bqemu/cli/commands.h"
#include "bqemu/cli/steps.h"
#include "bqemu/compare/reports.h"
#include "bqemu/formats/source.h"
#include "bqemu/types/number_text.h"

namespace bqemu::cli {
namespace {

// Each is named for its file, or for its whole path if another's file has the same name.
std::vector<compare::Strategy> ReadStrategies(const std::vector<std::string>& paths) {
  const auto name_of = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  std::vector<compare::Strategy> strategies;
  strategies.reserve(paths.size());
  for (const std::string& path : paths)
    strategies.push_back(
        {std::ranges::count(paths, name_of(path), name_of) > 1 ? path : name_of(path),
         ReadInput(path)});
  return strategies;
}

compare::Report Measure(CommonFlags common, const CompareFlags& flags) {
  const std::vector<ReadyStep> steps = PrepareSteps(common);
  if (steps.empty()) throw UsageError("there is no data: give --setup or --load");
  if (flags.mock_rows.empty() && !(flags.rules + flags.like).empty())
    throw UsageError("--rules and --like need --mock");
  const std::vector<compare::Strategy> templates = ReadStrategies(flags.strategies);
  const auto [swept, values] = flags.sweep.empty()
                                   ? std::pair<std::string, std::string>()
                                   : SplitAtEquals("--sweep", flags.sweep, "NAME=V1,V2,...");
  if (std::isnan(flags.price_per_tib)) throw UsageError("--price-per-tib must be a number");
  std::vector<std::string> key;
  key.reserve(flags.key.size());
  for (const std::string& column : flags.key) key.emplace_back(TrimAsciiSpace(column));
  std::string texts = flags.mock_rows + (flags.rules.empty() ? "" : ReadInput(flags.rules));
  for (const ReadyStep& step : steps) texts += step.text;
  for (const compare::Strategy& strategy : templates) texts += strategy.sql;
  if (!swept.empty() && FillPlaceholders(texts, {{swept, ""}}) == texts)
    throw UsageError("--sweep " + swept + ": no script has the placeholder {" + swept + "}");
  // Strategies that read the clock must all read the same.
  common.seed = common.seed.value_or(std::random_device()());
  Options options = common.ToOptions();
  options.now = Unwrap(Database(options).Run("SELECT CURRENT_TIMESTAMP()")).at(0, 0).as_timestamp();

  Progress progress;
  compare::Report report{flags.table, swept, flags.runs, flags.price_per_tib};
  Definitions definitions = common.ToDefinitions();
  for (const std::string& value : std::vector<std::string>(absl::StrSplit(values, ','))) {
    if (!swept.empty()) definitions[swept] = value;
    Database data(options);
    SetUp(steps, data, common, definitions, progress);
    if (!flags.mock_rows.empty()) {
      const std::optional<int64_t> rows =
          ParseInt64(FillPlaceholders(flags.mock_rows, definitions));
      if (!rows) throw UsageError("--mock " + flags.mock_rows + ": this is not a number of rows");
      MockOptions mock = MockOptionsOf(common, flags.table, *rows, flags.rules, flags.like);
      mock.rules = FillPlaceholders(mock.rules, definitions);
      Unwrap(InsertMockRows(data, mock));
    }
    std::vector<compare::Strategy> strategies = templates;
    for (compare::Strategy& strategy : strategies)
      strategy.sql = FillPlaceholders(strategy.sql, definitions);
    const std::string prefix = swept.empty() ? "" : swept + "=" + value + ": ";
    try {
      report.comparisons.push_back(compare::Compare(
          data, strategies,
          {flags.table, key, flags.runs, flags.price_per_tib, common.ToQueryOptions(),
           [&](const std::string& activity) { progress.Show(prefix + activity); }}));
    } catch (const Error& error) {
      Throw(error.reason(), prefix + error.message());
    }
    report.comparisons.back().value = value;
  }
  return report;
}

}  // namespace

ExitStatus CompareStrategies(const CommonFlags& common, const CompareFlags& flags) {
  const compare::Report report = Measure(common, flags);
  std::cout << (flags.format == "json" ? compare::JsonReport(report) : compare::TextReport(report));
  if (!flags.html.empty()) WriteFile(flags.html, compare::HtmlReport(report));
  return report.Agrees() ? kSuccess : kFailure;
}

}  // namespace bqemu::cli
