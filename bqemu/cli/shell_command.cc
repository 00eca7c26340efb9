#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>

#include <absl/strings/str_split.h>
#include <unistd.h>

#include "bqemu/base/text.h"
#include "bqemu/cli/commands.h"
#include "bqemu/cli/completion.h"
#include "bqemu/cli/line_editor.h"
#include "bqemu/cli/reports.h"
#include "bqemu/cli/steps.h"
#include "bqemu/formats/error_text.h"
#include "bqemu/formats/row_writers.h"
#include "bqemu/formats/source.h"
#include "bqemu/metadata/ddl_text.h"
#include "bqemu/types/number_text.h"

namespace bqemu::cli {
namespace {

constexpr std::string_view kHelp =
    R"(A statement runs when a line ends it with a semicolon. Tab completes names, and Ctrl-C cancels.
.tables              list the tables and views
.schema [TABLE]      show the DDL of one table, or of all
.load TABLE FILE     append a CSV, TSV, JSON or YAML file to a table
.read FILE           run a script in this session
.rows N              show at most N rows of a result
.quit                leave, as Ctrl-D does
)";

constexpr size_t kWidestCell = 80;

// A signal handler can reach only what is global.
Cancellation interruption;

// With quotes or a leading ~, as a command shell would take it.
std::string PathAsTyped(std::string_view path) {
  if (path.size() > 1 && (path[0] == '"' || path[0] == '\'') && path.back() == path[0])
    path = path.substr(1, path.size() - 2);
  const char* home = std::getenv("HOME");
  return home != nullptr && path.starts_with("~/") ? home + std::string(path.substr(1))
                                                   : std::string(path);
}

class Shell {
 public:
  explicit Shell(const CommonFlags& flags)
      : flags_(flags),
        definitions_(flags.ToDefinitions()),
        database_(flags.ToOptions()),
        session_(database_) {}

  Metadata metadata() const { return session_.metadata(); }
  bool is_continuing() const { return !pending_.empty(); }
  bool has_quit() const { return has_quit_; }
  bool has_failed() const { return has_failed_; }

  void Run(const ReadyStep& step) {
    step.is_script() ? RunScript(step.name, step.text) : Load(step.text, step.name);
  }

  // Returns what it has run, if this line has completed something.
  std::string Take(const std::string& line) {
    if (const std::string_view trimmed = TrimAsciiSpace(line);
        pending_.empty() && (trimmed.empty() || trimmed[0] == '.')) {
      if (!trimmed.empty()) Report(Guarded([&] { RunDotCommand(trimmed); }));
      return std::string(trimmed);
    }
    pending_ += (pending_.empty() ? "" : "\n") + line;
    const bool may_end = line.contains(';') || pending_ == line;
    return may_end && !IsUnfinished(pending_) ? Flush() : "";
  }

  std::string Flush() {
    RunScript("<input>", pending_);
    return Discard();
  }
  std::string Discard() { return std::exchange(pending_, ""); }

 private:
  void Report(const absl::Status& status) {
    if (!status.ok()) std::cerr << "error: " << status.message() << '\n';
    has_failed_ |= !status.ok();
  }

  void RunScript(const std::string& name, const std::string& text) {
    interruption.Withdraw();
    const std::string script = FillPlaceholders(text, definitions_);
    Progress progress;
    progress.Show("running; Ctrl-C cancels");
    QueryOptions options = flags_.ToQueryOptions();
    options.cancellation = &interruption;
    options.on_statement = [&](const Result& result) {
      progress.Interrupt([&] {
        if (result.has_rows())
          WriteShortTable(std::cout, *result.row_set(), most_rows_, kWidestCell);
        std::cout << DescribeStatistics(result.statistics());
      });
    };
    const absl::StatusOr<Result> result = session_.Run(script, options);
    progress.Interrupt([&] {
      if (!result.ok()) std::cerr << DescribeError(result.status(), name, script);
      if (result.ok() && result->statistics().statement_type == "SCRIPT")
        std::cout << DescribeStatistics(result->statistics());
    });
    has_failed_ |= !result.ok();
  }

  void Load(const std::string& table, const std::string& path) {
    interruption.Withdraw();
    Progress progress;
    progress.Show("loading " + path);
    const absl::StatusOr<Result> loaded =
        session_.loader().CancelledBy(&interruption).LoadFile(table, path, flags_.ToReadOptions());
    progress.Interrupt([&] {
      Report(loaded.status());
      if (loaded.ok()) std::cout << DescribeStatistics(loaded->statistics());
    });
  }

  std::vector<TableInfo> AllTables() const {
    std::vector<TableInfo> all = metadata().ListTemporaryTables();
    for (const DatasetInfo& dataset : metadata().ListDatasets())
      std::ranges::copy(Unwrap(metadata().ListTables(dataset.name)), std::back_inserter(all));
    return all;
  }

  void ListTables() const {
    for (const TableInfo& table : AllTables()) {
      const std::string name = table.name.in.project == flags_.project
                                   ? table.name.in.dataset + "." + table.name.name
                                   : table.name.ToPath();
      std::cout << TerminalText(name).text << "  "
                << (table.kind == ObjectKind::kTable
                        ? absl::StrFormat("%d rows, %s", table.row_count,
                                          FormatBytes(table.logical_bytes))
                        : AsciiLower(ObjectKindName(table.kind)))
                << '\n';
    }
  }

  void RunDotCommand(std::string_view line) {
    const auto [command, argument] =
        std::pair<std::string, std::string>(absl::StrSplit(ToAbsl(line), absl::MaxSplits(' ', 1)));
    std::string rest(TrimAsciiSpace(argument));
    if (rest.ends_with(';')) rest.pop_back();
    const size_t gap = rest.find_first_of("= ");

    if (command == ".help") {
      std::cout << kHelp;
    } else if (command == ".quit" || command == ".exit") {
      has_quit_ = true;
    } else if (command == ".tables") {
      ListTables();
    } else if (command == ".schema") {
      for (const TableInfo& table :
           rest.empty()
               ? AllTables()
               : std::vector{Unwrap(metadata().GetTable(Unwrap(metadata().Qualify(rest))))})
        std::cout << DdlText(table) << '\n';
    } else if (command == ".load" && gap != rest.npos) {
      Load(rest.substr(0, gap), PathAsTyped(TrimAsciiSpace(rest.substr(gap + 1))));
    } else if (command == ".read" && !rest.empty()) {
      RunScript(rest, std::string(Source::OfFile(PathAsTyped(rest)).bytes));
    } else if (command == ".rows" && ParseInt64(rest) > 0) {
      most_rows_ = *ParseInt64(rest);
    } else {
      FailAs(Reason::kInvalid, "%s is not a command, or lacks its arguments; .help lists them",
             command);
    }
  }

  const CommonFlags& flags_;
  Definitions definitions_;
  Database database_;
  Session session_;
  std::string pending_;
  size_t most_rows_ = 40;
  bool has_quit_ = false;
  bool has_failed_ = false;
};

void Converse(Shell& shell) {
  LineEditor editor(
      [&](const std::string& word) {
        if (word[0] != '.') return CompleteName(shell.metadata(), word);
        std::vector<std::string> commands{".help", ".load",   ".quit",  ".read",
                                          ".rows", ".schema", ".tables"};
        std::erase_if(commands,
                      [&](const std::string& command) { return !command.starts_with(word); });
        return commands;
      },
      PathAsTyped("~/.bqemu_history"));
  struct sigaction on_interrupt = {};
  on_interrupt.sa_handler = [](int) { interruption.Request(); };
  sigaction(SIGINT, &on_interrupt, nullptr);
  std::cout << "bqemu " BQEMU_VERSION ". Type .help for help.\n";
  while (!shell.has_quit()) {
    std::cout.flush();
    const LineEditor::Input input = editor.Read(shell.is_continuing() ? "  ...> " : "bqemu> ");
    const std::string entry = input.line ? shell.Take(*input.line) : shell.Discard();
    if (!entry.empty()) editor.Remember(entry);
    if (!input.line) std::cout << '\n';
    if (!input.line && !input.is_interrupted) return;
  }
}

}  // namespace

ExitStatus RunShell(const CommonFlags& common) {
  const std::vector<ReadyStep> steps = PrepareSteps(common);
  common.ToQueryOptions();
  Shell shell(common);
  for (const ReadyStep& step : steps) {
    shell.Run(step);
    if (shell.has_failed()) return kFailure;
  }
  if (isatty(STDIN_FILENO) != 0) {
    Converse(shell);
    return kSuccess;
  }
  for (std::string line; !shell.has_quit() && std::getline(std::cin, line);) shell.Take(line);
  shell.Flush();
  return shell.has_failed() ? kFailure : kSuccess;
}

}  // namespace bqemu::cli
