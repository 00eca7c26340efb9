#include "bqemu/testing/expectations.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <re2/re2.h>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/row_reader.h"
#include "bqemu/testing/expected_files.h"
#include "bqemu/testing/row_diff.h"

namespace bqemu::testing {
namespace {

using enum Document::Kind;

ExpectedRows InlineRows(const Document& rows) {
  const Source json = rows.ToJson();
  return {json.name, std::string(json.bytes), json.first_line, true};
}

bool IsTemporary(const Document& table) {
  return table.key.starts_with(std::string(kSessionDataset) + ".");
}

class Checker {
 public:
  Checker(Observed& observed, const TestSettings& settings, bool may_update, TestOutcome& outcome)
      : observed_(observed), settings_(settings), may_update_(may_update), outcome_(outcome) {}

  void CheckError(const Document& pattern) {
    if (observed_.error.ok())
      return Report(pattern, "expected an error that matches " + QuoteForMessage(pattern.AsText()) +
                                 ", but there was none\n");
    if (!RE2::PartialMatch(std::string(observed_.error.message()), pattern.AsText()))
      Report(pattern, "expected an error that matches " + QuoteForMessage(pattern.AsText()) +
                          ", but got\n" + observed_.described_error);
  }

  void CheckTable(const Document& table) {
    Database& database = observed_.database;
    const ObjectName name = Unwrap(database.metadata().Qualify(table.key));
    CheckRows(table, Unwrap(observed_.session && IsTemporary(table)
                                ? observed_.session->loader().ReadTable(name)
                                : ReadAllRows(database, name)));
  }

  void CheckResult(const Document& rows) {
    if (!observed_.result || !observed_.result->has_rows())
      return Report(rows, "the last statement was not a query\n");
    CheckRows(rows, *observed_.result);
  }

  void CheckVariables(const Document& variables) {
    if (!observed_.session) variables.Fail("no script ran, so there are no variables");
    for (const Document& variable : variables.AsMap()) {
      const std::string name = IdentifierText(variable.key);
      const absl::StatusOr<Result> value = observed_.session->Run("SELECT " + name + " AS " + name);
      if (!value.ok())
        variable.Fail("no such variable at the script's outermost level: " +
                      QuoteForMessage(variable.key));
      const Document row{kMap, variable.line, "", "", {variable}, variable.file};
      Report(variable, Unwrap(DiffRows(*value, InlineRows(row), {.colour = settings_.colour})));
    }
  }

  void CheckBytes(const Document& budget) {
    const int64_t allowed = ParseByteCount(budget.AsText());
    if (const int64_t bytes = observed_.totals.bytes_processed; bytes > allowed)
      Report(budget,
             absl::StrFormat("%d bytes were processed, which is more than %d\n", bytes, allowed));
  }

  // A count, or a list of ids.
  void CheckPartitions(const Document& wanted) {
    std::multiset<std::string> ids;
    std::vector<std::string> names;
    for (const auto& [table, use] : observed_.totals.tables) {
      if (table.in.is_temporary()) continue;
      ids.insert(use.rewritten.begin(), use.rewritten.end());
      for (const std::string& id : use.rewritten)
        names.push_back(table.in.dataset + "." + table.name + (id.empty() ? "" : "$" + id));
    }
    std::multiset<std::string> listed;
    for (const Document& id : wanted.items) listed.insert(id.AsText());
    if (wanted.kind == kList ? listed == ids : wanted.AsCount() == ids.size()) return;
    Report(wanted,
           absl::StrFormat(
               "expected %s, but %d were rewritten: %s\n",
               wanted.kind == kList ? "[" + Join(listed, ", ", std::identity()) + "]" : wanted.text,
               ids.size(), Join(names, ", ")));
  }

 private:
  void Report(const Document& expectation, const std::string& problem) {
    if (!problem.empty())
      absl::StrAppendFormat(&outcome_.failure, "%s:%d: %s: %s", *expectation.file, expectation.line,
                            expectation.key, problem);
  }

  void CheckRows(const Document& written, const Result& actual) {
    RowComparison how{.colour = settings_.colour};
    if (written.kind == kList)
      return Report(written, Unwrap(DiffRows(actual, InlineRows(written), how)));
    how.ordered = written.BoolAt("ordered");
    how.ignore_columns = written.TextsAt("ignore_columns");
    if (const Document* tolerance = written.Find("tolerance"))
      how.tolerance = tolerance->AsNumber();
    for (const std::string& name : how.ignore_columns) {
      if (FindColumn(SchemaOf(actual.schema()), name) == nullptr)
        written.Get("ignore_columns").Fail("no such column: " + QuoteForMessage(name));
    }
    if (written.Has("rows"))
      return Report(written, Unwrap(DiffRows(actual, InlineRows(written.Get("rows")), how)));
    const std::string path = PathOf(written.Get("file"));
    if (may_update_ && settings_.may_update(path) && UpdateExpectedFile(path, actual, how))
      outcome_.updated_files.push_back(path);
    Report(written, Unwrap(DiffRows(actual, {path, std::string(Source::OfFile(path).bytes)}, how)));
  }

  Observed& observed_;
  const TestSettings& settings_;
  bool may_update_;
  TestOutcome& outcome_;
};

}  // namespace

bool NeedsSession(const Document* expect) {
  return expect != nullptr &&
         (expect->Has("variables") || std::ranges::any_of(expect->MapAt("tables"), IsTemporary));
}

void CheckExpectations(const Document* expect, Observed& observed, const TestSettings& settings,
                       bool may_update, TestOutcome& outcome) {
  if (!observed.error.ok() && (expect == nullptr || !expect->Has("error"))) {
    outcome.failure = observed.described_error;
    return;
  }
  if (expect == nullptr && observed.result && observed.result->statistics().statement_type.empty())
    outcome.failure = "its script has no statement, so it tests nothing\n";
  Checker checker(observed, settings, may_update, outcome);
  for (const Document& item : expect != nullptr ? expect->AsMap() : std::span<const Document>()) {
    At(item, [&] {
      if (item.key == "error") checker.CheckError(item);
      if (item.key == "result") checker.CheckResult(item);
      if (item.key == "variables") checker.CheckVariables(item);
      if (item.key == "max_bytes_processed") checker.CheckBytes(item);
      if (item.key == "partitions_rewritten") checker.CheckPartitions(item);
    });
    if (item.key != "tables") continue;
    for (const Document& table : item.AsMap()) At(table, [&] { checker.CheckTable(table); });
  }
}

}  // namespace bqemu::testing
