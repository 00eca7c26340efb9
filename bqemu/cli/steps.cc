#include "bqemu/cli/steps.h"

#include <filesystem>
#include <random>

#include "bqemu/base/error.h"
#include "bqemu/formats/error_text.h"
#include "bqemu/formats/source.h"
#include "bqemu/server/seed_file.h"

namespace bqemu::cli {

std::vector<ReadyStep> PrepareSteps(const CommonFlags& flags) {
  std::vector<ReadyStep> steps;
  for (const auto& [kind, argument] : flags.steps) {
    ReadyStep& step = steps.emplace_back(ReadyStep{kind, argument});
    if (kind == Step::Kind::kText) step = {kind, "<-e>", argument};
    if (kind == Step::Kind::kFile)
      step = {kind, argument == "-" ? "<stdin>" : argument, ReadInput(argument)};
    if (kind == Step::Kind::kLoad)
      std::tie(step.text, step.name) = SplitAtEquals("--load", argument, "DATASET.TABLE=FILE");
    if (!step.is_script() && !std::filesystem::exists(step.name))
      throw UsageError("cannot read " + step.name + ": No such file or directory");
  }
  return steps;
}

absl::Status Load(const ReadyStep& step, Database& database, const CommonFlags& flags) {
  if (step.kind == Step::Kind::kSeed)
    return Guarded([&] { server::LoadSeedFile(database, step.name); });
  return database.loader().LoadFile(step.text, step.name, flags.ToReadOptions()).status();
}

void SetUp(const std::vector<ReadyStep>& steps, Database& database, const CommonFlags& flags,
           const Definitions& definitions, Progress& progress) {
  for (const ReadyStep& step : steps) {
    progress.Show(step.name);
    if (!step.is_script()) {
      Unwrap(Load(step, database, flags));
      continue;
    }
    const std::string script = FillPlaceholders(step.text, definitions);
    const absl::Status status = database.Run(script, flags.ToQueryOptions()).status();
    if (!status.ok()) Throw(DetailsOf(status).reason, DescribeError(status, step.name, script));
  }
}

MockOptions MockOptionsOf(const CommonFlags& flags, const std::string& table, int64_t rows,
                          const std::string& rules, const std::string& like) {
  MockOptions options{.table = table,
                      .rows = rows,
                      .seed = flags.seed ? *flags.seed : std::random_device()(),
                      .like = like,
                      .like_options = flags.ToReadOptions()};
  if (rules.empty()) return options;
  options.rules = Source::Of(rules, ReadInput(rules)).Decoded("").bytes;
  options.rules_file = rules;
  return options;
}

}  // namespace bqemu::cli
