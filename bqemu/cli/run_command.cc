#include "bqemu/cli/run_command.h"

#include <iostream>

#include "bqemu/cli/reports.h"
#include "bqemu/database.h"
#include "bqemu/formats/error_text.h"
#include "bqemu/formats/rest_json.h"
#include "bqemu/formats/row_writers.h"

namespace bqemu::cli {
namespace {

struct LoadedScript {
  std::string name;
  std::string text;
};

// All are read before any runs, so that a wrong name costs no time.
std::vector<LoadedScript> LoadScripts(const RunFlags& flags) {
  if (flags.scripts.empty())
    throw UsageError("nothing to run: name a FILE, or - for standard input, or give -e SQL");
  std::vector<LoadedScript> scripts;
  for (const auto& [argument, is_file] : flags.scripts) {
    scripts.push_back(
        {!is_file          ? "<-e>"
         : argument == "-" ? "<stdin>"
                           : argument,
         FillPlaceholders(is_file ? ReadInput(argument) : argument, flags.definitions)});
  }
  return scripts;
}

void PrintResult(const RunFlags& flags, size_t script, const Result& result, bool is_dry_run) {
  const RowSet* rows = result.row_set();
  if (flags.format == "api") return WriteRestResult(std::cout, script, result.statistics(), rows);
  if (rows == nullptr || is_dry_run) return;
  if (flags.format == "csv") return WriteCsv(std::cout, *rows, {flags.verbatim_csv});
  (flags.format == "json"     ? WriteJsonArray
   : flags.format == "ndjson" ? WriteJsonLines
                              : WriteTable)(std::cout, *rows);
}

}  // namespace

ExitStatus RunScripts(const RunFlags& flags) {
  const std::vector<LoadedScript> scripts = LoadScripts(flags);
  QueryOptions options{.parameters = ParseParameters(flags.parameters),
                       .maximum_bytes_billed = flags.maximum_bytes_billed,
                       .explain = flags.explain};
  Database database(flags.database.ToOptions());
  for (size_t index = 0; index < scripts.size(); ++index) {
    const LoadedScript& script = scripts[index];
    options.dry_run = flags.dry_run && index + 1 == scripts.size();
    const bool reports = flags.stats || (options.dry_run && flags.format != "api");
    options.on_statement = [&](const Result& result) {
      PrintResult(flags, index, result, options.dry_run);
      if (flags.explain) std::cerr << result.statistics().plan;
      if (reports) std::cerr << DescribeStatistics(result, script.name);
    };
    const absl::StatusOr<Result> result = database.Run(script.text, options);
    if (!result.ok()) {
      if (flags.format == "api")
        WriteRestError(std::cout, index, ReasonName(DetailsOf(result.status()).reason),
                       std::string(result.status().message()));
      std::cerr << DescribeError(result.status(), script.name, script.text);
      return kFailure;
    }
    if (reports && result->statistics().statement_type == "SCRIPT")
      std::cerr << DescribeStatistics(*result, script.name);
  }
  if (std::cout.flush()) return kSuccess;
  std::cerr << "bqemu: cannot write the output\n";
  return kFailure;
}

}  // namespace bqemu::cli
