#include "bqemu/testing/test_reports.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include "bqemu/formats/markup.h"

namespace bqemu::testing {
namespace {

template <typename Counts>
size_t CountHit(const Counts& counts) {
  return std::ranges::count_if(counts, [](const auto& entry) { return entry.second > 0; });
}

std::string TestXml(const std::string& path, const TestRecord& test) {
  const std::string opening =
      absl::StrFormat(R"(    <testcase classname="%s" name="%s" time="%.6f")", path,
                      test.name.empty() ? path : EscapeMarkup(test.name), test.elapsed.count());
  if (test.outcome.failure.empty()) return opening + "/>\n";
  static const LazyRE2 kColour = {"\x1B\\[[0-9;]*m"};
  std::string failure = test.outcome.failure;
  RE2::GlobalReplace(&failure, *kColour, "");
  const char* tag = test.name.empty() ? "error" : "failure";
  return absl::StrFormat("%s>\n      <%s message=\"%s\">%s</%s>\n    </testcase>\n", opening, tag,
                         EscapeMarkup(failure.substr(0, failure.find('\n'))), EscapeMarkup(failure),
                         tag);
}

}  // namespace

std::string JunitXml(const std::vector<FileRecord>& files) {
  struct Tally {
    size_t tests = 0;
    size_t failures = 0;
    size_t errors = 0;
    double seconds = 0;

    std::string Attributes() const {
      return absl::StrFormat(R"(tests="%d" failures="%d" errors="%d" time="%.6f")", tests, failures,
                             errors, seconds);
    }
  } all;
  std::string suites;
  for (const FileRecord& file : files) {
    const std::string path = EscapeMarkup(file.path);
    Tally own;
    std::string cases;
    for (const TestRecord& test : file.tests) {
      cases += TestXml(path, test);
      for (Tally* tally : {&own, &all}) {
        ++tally->tests;
        if (!test.outcome.failure.empty()) ++(test.name.empty() ? tally->errors : tally->failures);
        tally->seconds += test.elapsed.count();
      }
    }
    absl::StrAppendFormat(&suites, "  <testsuite name=\"%s\" %s>\n%s  </testsuite>\n", path,
                          own.Attributes(), cases);
  }
  return absl::StrFormat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n%s</testsuites>\n",
      all.Attributes(), suites);
}

std::string LcovText(const Coverage& coverage) {
  std::string out;
  for (const auto& [path, script] : coverage.scripts()) {
    out += "TN:\nSF:" + std::filesystem::absolute(path).lexically_normal().string() + "\n";
    for (const auto& [place, times] : script.branches) {
      const auto& [statement, branch] = place;
      const bool was_reached = script.statements.at(statement) > 0;
      absl::StrAppendFormat(&out, "BRDA:%d,%d,%d,%s\n", statement.line, statement.column, branch,
                            was_reached ? std::to_string(times) : "-");
    }
    absl::StrAppendFormat(&out, "BRF:%d\nBRH:%d\n", script.branches.size(),
                          CountHit(script.branches));
    // A line counts as often as the first statement on it.
    std::map<uint32_t, int64_t> lines;
    for (const auto& [position, times] : script.statements) lines.emplace(position.line, times);
    for (const auto& [line, times] : lines) absl::StrAppendFormat(&out, "DA:%d,%d\n", line, times);
    absl::StrAppendFormat(&out, "LF:%d\nLH:%d\nend_of_record\n", lines.size(), CountHit(lines));
  }
  return out;
}

std::string CoverageSummary(const Coverage& coverage) {
  std::string out;
  for (const auto& [path, script] : coverage.scripts()) {
    const size_t places = script.statements.size() + script.branches.size();
    const size_t hit = CountHit(script.statements) + CountHit(script.branches);
    absl::StrAppendFormat(&out, "coverage: %3d%%  %s: %d of %d statements, %d of %d branches",
                          100 * hit / places, path, CountHit(script.statements),
                          script.statements.size(), CountHit(script.branches),
                          script.branches.size());
    std::set<uint32_t> missed;
    for (const auto& [position, times] : script.statements) {
      if (times == 0) missed.insert(position.line);
    }
    for (const auto& [place, times] : script.branches) {
      if (times == 0) missed.insert(place.first.line);
    }
    out += missed.empty() ? "\n" : "; see line " + absl::StrJoin(missed, ", ") + "\n";
  }
  return out;
}

}  // namespace bqemu::testing
