#include "bqemu/cli/command_line.h"

#include <iostream>

#include <CLI/CLI.hpp>

#include "bqemu/base/error.h"
#include "bqemu/cli/commands.h"

// Declares every subcommand's options. It is one file since CLI11 is slow to compile.

namespace bqemu::cli {
namespace {

// A subcommand, whose scripts and loads are steps in the order that they were given.
class Command {
 public:
  Command(CLI::App& app, CommonFlags& flags, const char* name, const char* description,
          const std::string& example)
      : command_(*app.add_subcommand(name, description)), flags_(flags) {
    command_.footer("Example:\n  " + example);
  }

  CLI::App* operator->() { return &command_; }

  CLI::Option* AddStep(const char* name, Step::Kind kind, const std::string& description) {
    CLI::Option* option = command_.add_option(name, description)->take_all();
    if (option->get_positional()) option->expected(0, -1)->allow_extra_args();
    steps_.emplace(option, kind);
    return option;
  }

  CLI::Option* AddList(const char* name, std::vector<std::string>& values, const char* type,
                       const char* description) {
    return command_.add_option(name, values, description)->type_name(type)->allow_extra_args(false);
  }

  void AddFormat(std::string& format, const std::vector<std::string>& formats) {
    command_.add_option("--format", format, "How to print the result")
        ->check(CLI::IsMember(formats))
        ->capture_default_str();
  }

  void AddParameters() {
    AddList("--param", flags_.parameters, "NAME:TYPE:VALUE",
            "Set @NAME, or with no name the next ?");
  }

  // Adds the options that all subcommands have, and `run`, which is called once all are parsed.
  void Finish(int& status, std::function<ExitStatus()> run) {
    AddCommon();
    command_.callback(
        [&command = command_, &flags = flags_, steps = steps_, &status, run = std::move(run)] {
          std::map<const CLI::Option*, size_t> used;
          for (const CLI::Option* option : command.parse_order()) {
            if (const auto step = steps.find(option); step != steps.end())
              flags.steps.push_back({step->second, option->results()[used[option]++]});
          }
          status = run();
        });
  }

 private:
  void AddCommon() {
    command_.option_defaults()->group("The database");
    command_.add_option("--project", flags_.project, "Project of names that have none")
        ->capture_default_str();
    command_.add_option("--dataset", flags_.dataset, "Create this dataset and make it the default");
    command_.add_option("--now", flags_.now,
                        "Stop the clock at this TIMESTAMP, such as '2024-06-15 12:30:00+00'");
    command_.add_option("--seed", flags_.seed, "Make random values repeatable")
        ->check(CLI::NonNegativeNumber);
    command_
        .add_option("--shuffle-seed", flags_.shuffle_seed,
                    "Permute rows wherever BigQuery promises no order")
        ->check(CLI::NonNegativeNumber);
    command_
        .add_option("--threads", flags_.threads, "Threads for large work (default: one a core)")
        ->check(CLI::Range(1, 1024));
    command_
        .add_option("--memory-limit", flags_.memory_limit,
                    "Such as 1GiB (default: 80% of the machine's)")
        ->type_name("SIZE");
    command_.add_option("--timeout", flags_.timeout, "Stop any script that takes longer")
        ->type_name("SECONDS")
        ->check(CLI::Range(1e-3, 1e9).description(""));
    AddList("--define", flags_.definitions, "NAME=TEXT",
            "Fill {NAME}, ${NAME} and {{ NAME }} in the scripts");

    command_.option_defaults()->group("Files");
    AddStep("--load", Step::Kind::kLoad,
            "Append a CSV, TSV, JSON or YAML file to a table, which is created if need be")
        ->type_name("DATASET.TABLE=FILE");
    command_.add_option("--encoding", flags_.encoding,
                        "Of data files that are not UTF-8, such as windows-1252");
    command_.add_option("--date-order", flags_.date_order, "Of dates such as 03/04/2024")
        ->check(CLI::IsMember({"dmy", "mdy"}));
    command_.add_option("--decimal-mark", flags_.decimal_mark, "Of numbers such as 1,234")
        ->check(CLI::IsMember({"point", "comma"}));
    command_
        .add_option("--header-row", flags_.header_row,
                    "The row of a CSV file that names its columns; 0 if none does")
        ->check(CLI::NonNegativeNumber);
    command_
        .add_option("--data-dir", flags_.data_directory,
                    "The only place that LOAD DATA, EXPORT DATA and external tables may use")
        ->check(CLI::ExistingDirectory);
  }

  CLI::App& command_;
  CommonFlags& flags_;
  std::map<const CLI::Option*, Step::Kind> steps_;
};

struct AllFlags {
  CommonFlags common;
  RunFlags run;
  TestFlags test;
  CompareFlags compare;
  MockFlags mock;
  ServeFlags serve;
};

void AddRun(CLI::App& app, AllFlags& all, int& status) {
  RunFlags& flags = all.run;
  Command run(app, all.common, "run",
              "Run scripts and loads in command-line order, on one database",
              "bqemu run --dataset=shop schema.sql --load shop.orders=orders.csv -e 'SELECT * FROM "
              "orders'");
  run.AddStep("FILE", Step::Kind::kFile, "A script; - is standard input");
  run.AddStep("-e,--execute", Step::Kind::kText, "A script, given as text")->type_name("SQL");
  run.AddFormat(flags.format, {"table", "csv", "json", "ndjson", "api"});
  run.AddParameters();
  run->add_flag("--verbatim-csv", flags.verbatim_csv,
                "Do not guard CSV text that a spreadsheet would take for a formula");
  run->add_flag("--stats", flags.stats,
                "Print each statement's time, bytes and partitions on standard error");
  run->add_flag("--explain", flags.explain, "Print each statement's plan on standard error");
  run->add_flag("--dry-run", flags.dry_run,
                "Only estimate the last script's cost; those before it run, as its set-up");
  run->add_option("--maximum-bytes-billed", flags.maximum_bytes_billed,
                  "Fail a statement that would be billed for more")
      ->check(CLI::NonNegativeNumber);
  run.Finish(status, [&] { return RunScripts(all.common, flags); });
}

void AddTest(CLI::App& app, AllFlags& all, int& status) {
  TestFlags& flags = all.test;
  Command test(app, all.common, "test", "Run the tests in *_test.yaml and *_test.sql files",
               "bqemu test sql/ --shuffle=20 --coverage=lcov.info");
  test->add_option("PATH", flags.paths, "Files, or directories to search (default: this one)");
  test->add_option("--filter", flags.filter, "Run only tests in whose \"path: name\" this is found")
      ->type_name("REGEX");
  test->add_option("--junit", flags.junit, "Write a JUnit XML report")->type_name("FILE");
  test->add_option("--coverage", flags.coverage,
                   "Write lcov for the SQL files, and print a summary")
      ->type_name("FILE");
  test->add_option("--shuffle", flags.shuffles,
                   "Run each test so many more times with its rows permuted")
      ->check(CLI::NonNegativeNumber);
  test->add_flag("--update", flags.updates, "Write the expected files from the actual rows");
  test.Finish(status, [&] { return RunTests(all.common, flags); });
}

void AddMockRules(Command& command, std::string& rules, std::string& like) {
  command->add_option("--rules", rules, "YAML that says how each mock column is drawn")
      ->type_name("FILE");
  command->add_option("--like", like, "Derive such rules from a sample of rows")->type_name("FILE");
}

void AddCompare(CLI::App& app, AllFlags& all, int& status) {
  CompareFlags& flags = all.compare;
  Command compare(
      app, all.common, "compare",
      "Run several strategies on the same data, and compare their costs and rows",
      "bqemu compare --setup=events.sql --table=shop.events --key=id distinct.sql merge.sql");
  compare->add_option("STRATEGY", flags.strategies, "A script that changes the table")->required();
  compare.AddStep("--setup", Step::Kind::kFile, "A script that makes the data")->type_name("FILE");
  compare->add_option("--table", flags.table, "The table that the strategies change")
      ->type_name("DATASET.TABLE")
      ->required();
  compare
      .AddList("--key", flags.key, "COLUMNS",
               "Also count the duplicates of these columns that are left")
      ->delimiter(',');
  compare->add_option("--runs", flags.runs, "Times to run each")
      ->check(CLI::Range(1, 10'000))
      ->capture_default_str();
  compare->add_option("--price-per-tib", flags.price_per_tib, "In US dollars")
      ->check(CLI::Range(0.0, 1e6))
      ->capture_default_str();
  compare->add_option("--sweep", flags.sweep, "Repeat all for each value of a --define")
      ->type_name("NAME=V1,V2,...");
  compare.AddFormat(flags.format, {"table", "json"});
  compare->add_option("--html", flags.html, "Also write a page with charts")->type_name("FILE");
  compare
      ->add_option("--mock", flags.mock_rows,
                   "After the set-up, add so many mock rows to the table")
      ->type_name("ROWS");
  AddMockRules(compare, flags.rules, flags.like);
  compare.AddParameters();
  compare.Finish(status, [&] { return CompareStrategies(all.common, flags); });
}

void AddMock(CLI::App& app, AllFlags& all, int& status) {
  MockFlags& flags = all.mock;
  Command mock(app, all.common, "mock", "Print plausible rows for a table",
               "bqemu mock --setup=schema.sql --table=shop.orders --rows=1000 --seed=1");
  mock.AddStep("--setup", Step::Kind::kFile, "A script that creates the table")->type_name("FILE");
  mock->add_option("--schema", flags.schema, "The table's schema, in BigQuery's JSON")
      ->type_name("FILE");
  mock->add_option("--table", flags.table, "The table")->type_name("DATASET.TABLE")->required();
  mock->add_option("--rows", flags.rows, "How many")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  mock.AddFormat(flags.format, {"csv", "ndjson", "sql"});
  mock->add_flag("--verbatim-csv", flags.verbatim_csv,
                 "Do not guard CSV text that a spreadsheet would take for a formula");
  mock->add_option("-o,--output", flags.output, "Write to this file")->type_name("FILE");
  AddMockRules(mock, flags.rules, flags.like);
  CLI::Option* emits_sql = mock->add_flag("--emit-sql", flags.emits_sql,
                                          "Print the query that makes the rows, for BigQuery");
  mock->add_flag("--emit-rules", flags.emits_rules, "Print the rules that --like derives")
      ->needs("--like")
      ->excludes(emits_sql);
  mock.Finish(status, [&] { return PrintMockRows(all.common, flags); });
}

void AddShell(CLI::App& app, AllFlags& all, int& status) {
  Command shell(app, all.common, "shell", "Type statements into one session",
                "bqemu shell --dataset=shop --load shop.orders=orders.csv");
  shell.AddStep("FILE", Step::Kind::kFile, "A script to run first");
  shell.AddParameters();
  shell.Finish(status, [&] { return RunShell(all.common); });
}

void AddServe(CLI::App& app, AllFlags& all, int& status) {
  ServeFlags& flags = all.serve;
  Command serve(app, all.common, "serve", "Serve BigQuery's REST API, for Google's clients",
                "bqemu serve --project=test --dataset=shop schema.sql --port=9050");
  serve.AddStep("FILE", Step::Kind::kFile, "A script to run first");
  serve
      .AddStep("--data-from-yaml", Step::Kind::kSeed,
               "Projects, datasets, tables and rows to start with")
      ->type_name("FILE");
  serve->add_option("--host", flags.host, "The address to listen at")->capture_default_str();
  serve->add_option("--port", flags.port, "0 takes any that is free")->capture_default_str();
  serve
      ->add_option("--log-level", flags.log_level,
                   "info and debug log each request, and warn those that fail")
      ->check(CLI::IsMember({"debug", "info", "warn", "error", "fatal"}))
      ->capture_default_str();
  serve->add_option("--log-format", flags.log_format)
      ->check(CLI::IsMember({"console", "json"}))
      ->capture_default_str();
  serve->add_option("--grpc-port", "Ignored: there is no Storage API")->type_name("PORT");
  serve.Finish(status, [&] { return Serve(all.common, flags); });
  serve->get_option("--project")->envname("BIGQUERY_EMULATOR_PROJECT");
  serve->get_option("--dataset")->envname("BIGQUERY_EMULATOR_DATASET");
}

int Parse(const std::vector<std::string>& arguments, const ParquetReader& read_parquet) {
  CLI::App app("bqemu: a local BigQuery scripting emulator", "bqemu");
  app.set_version_flag("-v,--version", "bqemu " BQEMU_VERSION);
  app.require_subcommand(1);
  AllFlags flags{{.read_parquet = read_parquet}};
  int status = kSuccess;
  for (const auto add : {AddRun, AddTest, AddCompare, AddMock, AddShell, AddServe})
    add(app, flags, status);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadUsage;
  }
  if (std::cout.flush()) return status;
  std::cerr << "bqemu: cannot write the output\n";
  return kFailure;
}

}  // namespace

int Main(const std::vector<std::string>& arguments, const ParquetReader& read_parquet) {
  try {
    return Parse(arguments, read_parquet);
  } catch (const Error& error) {
    // A whole report ends its own last line.
    std::cerr << (error.message().ends_with('\n') ? error.message()
                                                  : "bqemu: " + error.message() + "\n");
    return kFailure;
  } catch (const std::exception& error) {
    std::cerr << "bqemu: " << error.what() << '\n';
    return kBadUsage;
  }
}

}  // namespace bqemu::cli
