#include <algorithm>
#include <iostream>

#include "bqemu/cli/commands.h"
#include "bqemu/cli/reports.h"
#include "bqemu/cli/steps.h"
#include "bqemu/formats/error_text.h"
#include "bqemu/formats/rest_json.h"
#include "bqemu/formats/row_writers.h"

namespace bqemu::cli {
namespace {

void PrintResult(const RunFlags& flags, size_t script, const Result& result, bool is_dry_run,
                 ThreadPool& threads) {
  const RowSet* rows = result.row_set();
  if (flags.format == "api") return WriteRestResult(std::cout, script, result.statistics(), rows);
  if (rows == nullptr || is_dry_run) return;
  if (flags.format == "csv") return WriteCsv(std::cout, *rows, {flags.verbatim_csv}, &threads);
  if (flags.format == "json") return WriteJsonArray(std::cout, *rows, &threads);
  if (flags.format == "ndjson") return WriteJsonLines(std::cout, *rows, &threads);
  WriteTable(std::cout, *rows);
}

}  // namespace

ExitStatus RunScripts(const CommonFlags& common, const RunFlags& flags) {
  const std::vector<ReadyStep> steps = PrepareSteps(common);
  if (steps.empty())
    throw UsageError("nothing to run: name a FILE, or - for standard input, or give -e SQL");
  const Definitions definitions = common.ToDefinitions();
  const size_t scripts = std::ranges::count_if(steps, &ReadyStep::is_script);
  QueryOptions options = common.ToQueryOptions();
  options.maximum_bytes_billed = flags.maximum_bytes_billed;
  options.explain = flags.explain;
  Database database(common.ToOptions());
  ThreadPool printers(common.threads);
  Progress progress;
  size_t index = 0;  // Loads do not count.
  const auto fail = [&](const absl::Status& status, const std::string& report) {
    progress.Interrupt([&] {
      if (flags.format == "api")
        WriteRestError(std::cout, index, ReasonName(DetailsOf(status).reason),
                       std::string(status.message()));
      std::cerr << report;
    });
    return kFailure;
  };
  for (const ReadyStep& step : steps) {
    progress.Show(step.name);
    if (!step.is_script()) {
      if (const absl::Status status = Load(step, database, common); !status.ok())
        return fail(status, "bqemu: " + std::string(status.message()) + "\n");
      continue;
    }
    options.dry_run = flags.dry_run && index + 1 == scripts;
    const bool reports = flags.stats || (options.dry_run && flags.format != "api");
    options.on_statement = [&](const Result& result) {
      progress.Interrupt([&] {
        PrintResult(flags, index, result, options.dry_run, printers);
        if (flags.explain) std::cerr << result.statistics().plan;
        if (reports) std::cerr << DescribeStatistics(result, step.name);
      });
    };
    const std::string script = FillPlaceholders(step.text, definitions);
    const absl::StatusOr<Result> result = database.Run(script, options);
    if (!result.ok())
      return fail(result.status(), DescribeError(result.status(), step.name, script));
    if (reports && result->statistics().statement_type == "SCRIPT")
      progress.Interrupt([&] { std::cerr << DescribeStatistics(*result, step.name); });
    ++index;
  }
  return kSuccess;
}

}  // namespace bqemu::cli
