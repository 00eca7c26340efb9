#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bqemu/formats/arguments.h"
#include "bqemu/formats/document.h"
#include "bqemu/testing/test_file.h"

// A test as its file has it, with all keys checked. It points into the file's Document.

namespace bqemu::testing {

struct Script {
  std::string name;  // Its path, or for SQL in a test file, where that is.
  std::string text;
  bool is_file = false;
};

// What a file sets for all its tests, and each test for itself.
struct Conditions {
  Options options;
  Definitions definitions;
  std::vector<std::pair<std::string, Value>> parameters;
};

struct TestCase {
  std::string name;
  uint32_t line = 1;
  Conditions conditions;
  std::span<const Document> given;
  std::vector<Script> scripts;
  const Document* expect = nullptr;
};

struct TestSuite {
  Conditions conditions;
  std::vector<std::string> datasets;
  std::vector<Script> setup;
  std::vector<TestCase> tests;
};

TestSuite ReadSuite(const Document& file, const TestSettings& settings);

// A script that is a test of its own.
TestSuite SuiteOfScript(const std::string& path, const TestSettings& settings);

// The file that `written` names, from the directory of the file that it is in.
std::string PathOf(const Document& written);

// Runs `body`, and gives an error that does not name a file the place of `written`.
void At(const Document& written, absl::FunctionRef<void()> body);

}  // namespace bqemu::testing
