#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include "bqemu/base/text.h"
#include "bqemu/database.h"
#include "tests/sql/case_file.h"

// Runs every case of tests/sql under several settings, which must all give its answer.

namespace bqemu {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

std::string Squeeze(const std::string& line) {
  const Lines cells = absl::StrSplit(line, '|');
  return Join(cells, " | ", [](const std::string& cell) { return TrimAsciiSpace(cell); });
}

void ExpectRows(const Result& result, Lines expected, bool ordered) {
  ASSERT_TRUE(result.has_rows());
  ASSERT_FALSE(expected.empty()) << "The header line is missing.";
  Lines actual{Join(result.schema(), "|",
                    [](const Field& field) { return field.name + " " + field.type.ToString(); })};
  for (const std::vector<Value>& row : result.rows()) {
    actual.push_back(Join(row, "|", [](const Value& value) {
      const std::string text = absl::StrReplaceAll(value.ToString(), {{"\n", "\\n"}});
      return text.empty() || TrimAsciiSpace(text) != text ? '"' + text + '"' : text;
    }));
  }
  for (Lines* lines : {&actual, &expected}) {
    std::ranges::transform(*lines, lines->begin(), Squeeze);
    if (!ordered) std::sort(lines->begin() + 1, lines->end());
  }
  EXPECT_EQ(Join(actual, "\n"), Join(expected, "\n"));
}

void ExpectSection(const std::string& section, const Lines& lines, const Result& last,
                   bool optimizes) {
  const Statistics& statistics = last.statistics();
  const std::string text = Join(lines, "\n");
  if (section == "rows" || section == "ordered rows") {
    ExpectRows(last, lines, section != "rows");
  } else if (section == "affected") {
    const DmlStatistics dml = statistics.dml.value_or(DmlStatistics{-1, -1, -1});
    EXPECT_EQ(absl::StrFormat("%d inserted, %d updated, %d deleted", dml.inserted, dml.updated,
                              dml.deleted),
              text);
  } else if (section == "bytes") {
    EXPECT_TRUE(!optimizes || std::to_string(statistics.bytes_processed) == text)
        << statistics.bytes_processed;
  } else if (section == "plan") {
    EXPECT_TRUE(!optimizes || statistics.plan == text + "\n") << statistics.plan;
  } else {
    ADD_FAILURE() << "Unknown section: " << section;
  }
}

void RunCase(const SqlCase& test, const Options::Internals& internals) {
  Database database({.project = "test-project",
                     .dataset = "d",
                     .now = ParseValue("TIMESTAMP", "2024-06-15 12:30:45")->as_timestamp(),
                     .seed = 1,
                     .threads = 3,
                     .internals = internals});
  for (size_t i = 0; i + 1 < test.scripts.size(); ++i)
    ASSERT_EQ(database.Run(test.scripts[i]).status(), absl::OkStatus());
  std::optional<Result> last;
  const absl::Status status =
      database
          .Run(test.scripts.back(),
               {.explain = true, .on_statement = [&](const Result& result) { last = result; }})
          .status();
  if (const auto error = test.expectations.find("error"); error != test.expectations.end()) {
    ASSERT_FALSE(status.ok() || error->second.empty());
    EXPECT_NE(std::string(status.message()).find(Join(error->second, "\n")), std::string::npos)
        << status.message();
    return;
  }
  ASSERT_EQ(status, absl::OkStatus());
  ASSERT_TRUE(last.has_value());
  for (const auto& [section, lines] : test.expectations)
    ExpectSection(section, lines, *last, internals.optimizes);
}

class SqlTest : public testing::Test {
 public:
  explicit SqlTest(SqlCase test) : test_(std::move(test)) {}

  void TestBody() override {
    ASSERT_FALSE(test_.expectations.empty()) << "The case expects nothing.";
    Check("as usual", {});
    Check("in tiny batches on several threads", {.batch_rows = 2, .piece_rows = 3});
    // Without the optimizer no filter reaches a scan.
    if (!Join(test_.scripts, "").contains("require_partition_filter"))
      Check("without the optimizer", {.optimizes = false});
  }

 private:
  void Check(const char* setting, const Options::Internals& internals) const {
    SCOPED_TRACE(setting);
    if (!HasFailure()) RunCase(test_, internals);
  }

  SqlCase test_;
};

void RegisterFile(const fs::path& file) {
  const std::string suite = fs::relative(file, BQEMU_SQL_TESTS).replace_extension().string();
  for (const SqlCase& test : ReadCases(file)) {
    std::string name = test.name;
    std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
    testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, file.c_str(), test.line,
                          [test]() -> testing::Test* { return new SqlTest(test); });
  }
}

}  // namespace
}  // namespace bqemu

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(BQEMU_SQL_TESTS)) {
    if (entry.path().extension() == ".test") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  std::ranges::for_each(files, bqemu::RegisterFile);
  return RUN_ALL_TESTS();
}
