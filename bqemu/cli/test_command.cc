#include <chrono>
#include <cstdlib>
#include <iostream>

#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include "bqemu/cli/commands.h"
#include "bqemu/cli/steps.h"
#include "bqemu/formats/row_writers.h"
#include "bqemu/formats/source.h"
#include "bqemu/testing/test_reports.h"

namespace bqemu::cli {
namespace {

class Printer {
 public:
  explicit Printer(bool colour) : colour_(colour) {}

  size_t passed() const { return passed_; }
  size_t failed() const { return failed_; }

  void Print(const testing::FileRecord& file) {
    for (const testing::TestRecord& test : file.tests) {
      const bool has_passed = test.outcome.failure.empty();
      ++(has_passed ? passed_ : failed_);
      std::cout << Paint(has_passed          ? "ok   "
                         : test.name.empty() ? "ERROR"
                                             : "FAIL ",
                         has_passed)
                << ' ' << file.path
                << (test.name.empty() ? "" : ": " + TerminalText(test.name).text) << '\n';
      for (const std::string& path : test.outcome.updated_files)
        std::cout << "      updated " << path << '\n';
      for (const absl::string_view line :
           absl::StrSplit(test.outcome.failure, '\n', absl::SkipEmpty()))
        std::cout << "      " << line << '\n';
    }
  }

  void Summarize(std::chrono::duration<double> elapsed) const {
    std::cout << '\n'
              << Paint(absl::StrFormat("%d passed, %d failed", passed_, failed_), failed_ == 0)
              << absl::StrFormat(" in %.2f s\n", elapsed.count());
  }

 private:
  std::string Paint(const std::string& text, bool is_good) const {
    return colour_ ? (is_good ? "\x1B[32m" : "\x1B[1;31m") + text + "\x1B[0m" : text;
  }

  bool colour_;
  size_t passed_ = 0;
  size_t failed_ = 0;
};

}  // namespace

ExitStatus RunTests(const CommonFlags& common, const TestFlags& flags) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<ReadyStep> loads = PrepareSteps(common);
  const std::vector<std::string> paths =
      flags.paths.empty() ? std::vector<std::string>{"."} : flags.paths;
  const std::vector<std::string> files = AsUsage("", [&] { return testing::FindTestFiles(paths); });
  Coverage coverage;
  testing::TestSettings settings{
      .options = common.ToOptions(),
      .definitions = common.ToDefinitions(),
      .read_options = common.ToReadOptions(),
      .shuffles = flags.shuffles,

      .colour = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr,
      .coverage = flags.coverage.empty() ? nullptr : &coverage,
      .after_setup = [&](Database& database) {
        for (const ReadyStep& load : loads) Unwrap(Load(load, database, common));
      }};
  if (flags.updates) settings.may_update = testing::GuardUpdates(files, settings);
  Printer printer(settings.colour);
  std::vector<testing::FileRecord> records;
  AsUsage("", [&] {
    Progress progress;
    progress.Show("running tests");
    testing::RunTestFiles(files, flags.filter, settings, [&](testing::FileRecord file) {
      progress.Interrupt([&] { printer.Print(file); });
      progress.Show(absl::StrFormat("%d passed, %d failed", printer.passed(), printer.failed()));
      if (!flags.junit.empty()) records.push_back(std::move(file));
    });
    return true;
  });
  if (!flags.junit.empty()) WriteFile(flags.junit, testing::JunitXml(records));
  if (printer.passed() + printer.failed() == 0) {
    std::cerr << (files.empty()
                      ? "bqemu: no tests found: their files' names end in _test.yaml or _test.sql\n"
                      : "bqemu: no tests match the filter\n");
    return kFailure;
  }
  if (!flags.coverage.empty()) {
    WriteFile(flags.coverage, testing::LcovText(coverage));
    std::cout << '\n' << testing::CoverageSummary(coverage);
  }
  printer.Summarize(std::chrono::steady_clock::now() - start);
  return printer.failed() == 0 ? kSuccess : kFailure;
}

}  // namespace bqemu::cli
