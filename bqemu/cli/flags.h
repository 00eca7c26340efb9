#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bqemu/database.h"
#include "bqemu/formats/arguments.h"

// The flags that subcommands share.

namespace bqemu::cli {

enum ExitStatus : uint8_t { kSuccess = 0, kFailure = 1, kBadUsage = 2 };

// Ends the program with its message and kBadUsage, where an Error ends it with kFailure.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What `body` gives, or its error as one of usage, after `flag`.
template <typename Body>
auto AsUsage(const std::string& flag, Body body) {
  auto value = Guarded(body);
  if (!value.ok())
    throw UsageError((flag.empty() ? "" : flag + ": ") + std::string(value.status().message()));
  return *std::move(value);
}

// One thing to do to the database.
struct Step {
  enum class Kind : uint8_t { kFile, kText, kLoad, kSeed };

  Kind kind;
  std::string argument;
};

struct CommonFlags {
  std::vector<Step> steps;
  std::string project = Options().project;
  std::string dataset;
  std::optional<std::string> now;
  std::optional<uint64_t> seed;
  std::optional<uint64_t> shuffle_seed;
  size_t threads = 0;
  std::string memory_limit;
  std::optional<double> timeout;
  std::vector<std::string> definitions;
  std::vector<std::string> parameters;
  std::string encoding;
  std::string date_order;
  std::string decimal_mark;
  std::optional<size_t> header_row;
  std::string data_directory;
  ParquetReader read_parquet;

  Options ToOptions() const;
  ReadOptions ToReadOptions() const;
  Definitions ToDefinitions() const;
  QueryOptions ToQueryOptions() const;
};

// The two sides of NAME=VALUE. `form` is for the message.
std::pair<std::string, std::string> SplitAtEquals(const std::string& flag, const std::string& text,
                                                  const char* form);

// The content of a file, or of standard input for "-".
std::string ReadInput(const std::string& path);

}  // namespace bqemu::cli
