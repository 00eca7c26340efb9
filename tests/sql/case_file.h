#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace bqemu {

// One case of a .test file. docs/contributing.md describes the format.
struct SqlCase {
  std::string name;
  int line = 0;
  std::vector<std::string> scripts;                              // The last is the one under test.
  std::map<std::string, std::vector<std::string>> expectations;  // The lines of each section.
};

std::vector<SqlCase> ReadCases(const std::filesystem::path& file);

}  // namespace bqemu
