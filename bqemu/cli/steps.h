#pragma once

#include <string>
#include <vector>

#include "bqemu/cli/flags.h"
#include "bqemu/cli/progress.h"
#include "bqemu/mock/mock.h"

namespace bqemu::cli {

// A step whose arguments are checked, and whose script is read.
struct ReadyStep {
  Step::Kind kind;
  std::string name;  // Of its file.
  std::string text;  // The script, or the table to load.

  bool is_script() const { return kind <= Step::Kind::kText; }
};

// All are made ready before any runs, so that a wrong name costs no time.
std::vector<ReadyStep> PrepareSteps(const CommonFlags& flags);

// For a step that is not a script.
absl::Status Load(const ReadyStep& step, Database& database, const CommonFlags& flags);

// Runs the steps and prints no rows. A failure is thrown, with its whole report.
void SetUp(const std::vector<ReadyStep>& steps, Database& database, const CommonFlags& flags,
           const Definitions& definitions, Progress& progress);

MockOptions MockOptionsOf(const CommonFlags& flags, const std::string& table, int64_t rows,
                          const std::string& rules, const std::string& like);

}  // namespace bqemu::cli
