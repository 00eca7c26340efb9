#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bqemu/cli/flags.h"

// The subcommands, each in the file of its name.

namespace bqemu::cli {

struct RunFlags {
  std::string format = "table";
  bool verbatim_csv = false;
  bool stats = false;
  bool explain = false;
  bool dry_run = false;
  std::optional<int64_t> maximum_bytes_billed;
};

ExitStatus RunScripts(const CommonFlags& common, const RunFlags& flags);

struct TestFlags {
  std::vector<std::string> paths;
  std::string filter;
  std::string junit;
  std::string coverage;
  size_t shuffles = 0;
  bool updates = false;
};

ExitStatus RunTests(const CommonFlags& common, const TestFlags& flags);

struct CompareFlags {
  std::vector<std::string> strategies;
  std::string table;
  std::vector<std::string> key;
  size_t runs = 3;
  double price_per_tib = 6.25;
  std::string sweep;
  std::string format = "table";
  std::string html;
  std::string mock_rows;  // It may have placeholders.
  std::string rules;
  std::string like;
};

ExitStatus CompareStrategies(const CommonFlags& common, const CompareFlags& flags);

struct MockFlags {
  std::string table;
  std::string schema;
  int64_t rows = 100;
  std::string format;  // Empty to go by the name of the output.
  bool verbatim_csv = false;
  std::string output;
  std::string rules;
  std::string like;
  bool emits_sql = false;
  bool emits_rules = false;
};

ExitStatus PrintMockRows(const CommonFlags& common, const MockFlags& flags);

ExitStatus RunShell(const CommonFlags& common);

struct ServeFlags {
  std::string host = "127.0.0.1";
  uint16_t port = 9050;
  std::string log_level = "error";
  std::string log_format = "console";
};

ExitStatus Serve(const CommonFlags& common, const ServeFlags& flags);

}  // namespace bqemu::cli
