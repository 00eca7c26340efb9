#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bqemu/database.h"

// Runs the tests of a *_test.sql or *_test.yaml file, as docs/testing.md describes them.

namespace bqemu::testing {

// `options`, with the clock and the seed fixed unless they are already.
Options RepeatableOptions(Options options);

// Of a table or a view, whatever filter it requires.
absl::StatusOr<Result> ReadAllRows(Database& database, const ObjectName& name);

struct TestSettings {
  Options options;  // What a file may change.
  std::map<std::string, std::string> definitions;
  ReadOptions read_options;  // For the files of `given`.
  size_t shuffles = 0;       // How many times to run each test again with its rows permuted.
  // Says whether an expected file may be written from the actual rows. Empty if none may.
  std::function<bool(const std::string& path)> may_update;
  bool colour = false;
  Coverage* coverage = nullptr;
  const Cancellation* cancellation = nullptr;

  // Called after a file's set-up, to load more.
  std::function<void(Database&)> after_setup;
};

struct TestOutcome {
  std::string failure;  // Empty if it passed.
  std::vector<std::string> updated_files;
};

class TestFile {
 public:
  // Fails, with the line, if the file is not as it should be. Each test runs on a fork of `base`,
  // which must outlive this, as `settings` must.
  static absl::StatusOr<TestFile> Read(const std::string& path, const Database& base,
                                       const TestSettings& settings);

  size_t size() const;
  const std::string& name(size_t test) const;
  size_t line(size_t test) const;

  // Those that its tests take rows from.
  std::vector<std::string> GivenFiles() const;

  // Any number of threads may call it at once.
  TestOutcome Run(size_t test) const;

 private:
  struct Impl;
  explicit TestFile(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<Impl> impl_;
};

}  // namespace bqemu::testing
