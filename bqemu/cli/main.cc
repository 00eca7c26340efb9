#include <iostream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "bqemu/cli/run_command.h"

namespace {

using bqemu::cli::DatabaseFlags;
using bqemu::cli::RunFlags;

void AddDatabaseFlags(CLI::App& command, DatabaseFlags& flags) {
  command.add_option("--project", flags.project, "Project of names that have none")
      ->capture_default_str();
  command.add_option("--dataset", flags.dataset, "Create this dataset and make it the default");
  command.add_option("--now", flags.now,
                     "Stop the clock at this TIMESTAMP, such as '2024-06-15 12:30:00+00'");
  command.add_option("--seed", flags.seed, "Make RAND() and GENERATE_UUID() repeatable")
      ->check(CLI::NonNegativeNumber);
  command
      .add_option("--threads", flags.threads, "Threads for large statements (default: one a core)")
      ->check(CLI::Range(1, 1024));
}

// Runs `bqemu run` when it is parsed, and leaves its exit status in `status`.
void AddRunCommand(CLI::App& app, RunFlags& flags, int& status) {
  CLI::App& run = *app.add_subcommand("run", "Run scripts in command-line order, on one database");
  run.footer(
      "Example:\n  bqemu run --dataset=shop schema.sql --define DAY=2024-06-15 load.sql -e 'SELECT "
      "* FROM orders'");
  const CLI::Option* files =
      run.add_option("FILE", "A script; - is standard input")->expected(0, -1)->allow_extra_args();
  const CLI::Option* texts =
      run.add_option("-e,--execute", "A script, given as text")->type_name("SQL")->take_all();
  AddDatabaseFlags(run, flags.database);
  run.add_option("--format", flags.format, "How to print results")
      ->check(CLI::IsMember({"table", "csv", "json", "ndjson", "api"}))
      ->capture_default_str();
  run.add_flag("--verbatim-csv", flags.verbatim_csv,
               "Do not guard CSV text that a spreadsheet would take for a formula");
  run.add_option("--define", flags.definitions,
                 "Fill {NAME}, ${NAME} and {{ NAME }} in the scripts")
      ->type_name("NAME=TEXT")
      ->allow_extra_args(false);
  run.add_option("--param", flags.parameters, "Set @NAME, or with no name the next ?")
      ->type_name("NAME:TYPE:VALUE")
      ->allow_extra_args(false);
  run.add_flag("--stats", flags.stats,
               "Print each statement's time, bytes and partitions on standard error");
  run.add_flag("--explain", flags.explain, "Print each statement's plan on standard error");
  run.add_flag("--dry-run", flags.dry_run,
               "Only estimate the last script's cost; those before it run, as its set-up");
  run.add_option("--maximum-bytes-billed", flags.maximum_bytes_billed,
                 "Fail a statement that would be billed for more")
      ->check(CLI::NonNegativeNumber);
  run.callback([&, files, texts] {
    auto file = files->results().begin();
    auto text = texts->results().begin();
    for (const CLI::Option* option : run.parse_order()) {
      if (option == files) flags.scripts.push_back({*file++, true});
      if (option == texts) flags.scripts.push_back({*text++, false});
    }
    status = bqemu::cli::RunScripts(flags);
  });
}

int Main(int argc, char** argv) {
  CLI::App app("bqemu: a local BigQuery scripting emulator", "bqemu");
  app.set_version_flag("--version", "bqemu " BQEMU_VERSION);
  app.require_subcommand(1);
  RunFlags run_flags;
  int status = bqemu::cli::kSuccess;
  AddRunCommand(app, run_flags, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? bqemu::cli::kSuccess : bqemu::cli::kBadUsage;
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  try {
    return Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "bqemu: " << error.what() << '\n';
    return bqemu::cli::kBadUsage;
  }
}
