#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "bqemu/testing/test_file.h"

namespace bqemu::testing {

struct TestRecord {
  std::string name;  // Empty if the file itself is at fault.
  TestOutcome outcome;
  std::chrono::duration<double> elapsed{0};
};

struct FileRecord {
  std::string path;
  std::vector<TestRecord> tests;
};

// Files as they are, and for directories the *_test.sql and *_test.yaml below them, in order.
std::vector<std::string> FindTestFiles(const std::vector<std::string>& paths);

// For TestSettings::may_update. It lets only the first test write a file, and none one that a test
// takes its rows from.
std::function<bool(const std::string&)> GuardUpdates(const std::vector<std::string>& files,
                                                     const TestSettings& settings);

// Runs in parallel the tests in whose "path: name" the regular expression `filter` is found.
// `report` gets the files one at a time and in order.
void RunTestFiles(const std::vector<std::string>& files, const std::string& filter,
                  const TestSettings& settings, const std::function<void(FileRecord)>& report);

}  // namespace bqemu::testing
