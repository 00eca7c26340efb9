#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bqemu/options.h"

// The flags that subcommands share, and their values' syntax.

namespace bqemu::cli {

enum ExitStatus : uint8_t { kSuccess = 0, kFailure = 1, kBadUsage = 2 };

// Ends the program with its message and kBadUsage.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct DatabaseFlags {
  std::string project = Options().project;
  std::string dataset;
  std::optional<std::string> now;
  std::optional<uint64_t> seed;
  size_t threads = 0;

  Options ToOptions() const;
};

// Each is NAME:TYPE:VALUE, as for `bq query --parameter`: the name or the type may be empty.
std::vector<std::pair<std::string, Value>> ParseParameters(const std::vector<std::string>& flags);

// Each is NAME=TEXT. Fills {NAME}, ${NAME} and {{ NAME }}, and leaves other braces as they are.
std::string FillPlaceholders(const std::string& script,
                             const std::vector<std::string>& definitions);

// The content of a file, or of standard input for "-".
std::string ReadInput(const std::string& path);

}  // namespace bqemu::cli
