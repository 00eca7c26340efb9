#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bqemu/cli/flags.h"

namespace bqemu::cli {

struct RunFlags {
  struct Script {
    std::string argument;
    bool is_file;
  };

  std::vector<Script> scripts;
  DatabaseFlags database;
  std::string format = "table";
  bool verbatim_csv = false;
  std::vector<std::string> definitions;
  std::vector<std::string> parameters;
  bool stats = false;
  bool explain = false;
  bool dry_run = false;
  std::optional<int64_t> maximum_bytes_billed;
};

// `bqemu run`.
ExitStatus RunScripts(const RunFlags& flags);

}  // namespace bqemu::cli
