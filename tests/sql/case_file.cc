#include "tests/sql/case_file.h"

#include <fstream>

namespace bqemu {

std::vector<SqlCase> ReadCases(const std::filesystem::path& file) {
  std::vector<SqlCase> cases;
  std::vector<std::string> shared_setup;
  std::vector<std::string>* section = nullptr;
  std::ifstream in(file);
  int number = 0;
  for (std::string line; std::getline(in, line);) {
    ++number;
    if (line.starts_with("=== ")) {
      cases.push_back({line.substr(4), number, shared_setup});
      cases.back().scripts.emplace_back();
      section = nullptr;
    } else if (cases.empty()) {
      if (line.starts_with('#') || line.empty()) continue;
      shared_setup.resize(1);
      shared_setup[0] += line + "\n";
    } else if (line == "--- then") {
      cases.back().scripts.emplace_back();
    } else if (line.starts_with("--- ")) {
      section = &cases.back().expectations[line.substr(4)];
    } else if (section == nullptr) {
      cases.back().scripts.back() += line + "\n";
    } else if (!line.empty() && !line.starts_with("# ")) {
      section->push_back(line);
    }
  }
  return cases;
}

}  // namespace bqemu
