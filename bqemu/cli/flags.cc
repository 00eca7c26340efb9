#include "bqemu/cli/flags.h"

#include <iostream>
#include <sstream>

#include "bqemu/formats/value_reader.h"

namespace bqemu::cli {

Options CommonFlags::ToOptions() const {
  if (project.empty()) throw UsageError("--project must not be empty");
  Options options{.project = project,
                  .dataset = dataset,
                  .seed = seed,
                  .threads = threads,
                  .shuffle = shuffle_seed,
                  .files = {data_directory, read_parquet}};
  if (now)
    options.now =
        AsUsage("--now", [&] { return ReadScalar(*now, TypeKind::kTimestamp).as_timestamp(); });
  if (!memory_limit.empty())
    options.memory_limit = std::max<int64_t>(
        1, AsUsage("--memory-limit", [&] { return ParseByteCount(memory_limit); }));
  if (timeout)
    options.timeout = std::chrono::duration_cast<std::chrono::nanoseconds>(
        std::chrono::duration<double>(*timeout));
  return options;
}

ReadOptions CommonFlags::ToReadOptions() const {
  ReadOptions options{.encoding = encoding, .leading_rows = header_row};
  if (!date_order.empty()) options.day_first = date_order == "dmy";
  if (!decimal_mark.empty()) options.decimal_mark = decimal_mark == "comma" ? ',' : '.';
  return options;
}

Definitions CommonFlags::ToDefinitions() const {
  Definitions all;
  for (const std::string& definition : definitions) {
    auto [name, text] = SplitAtEquals("--define", definition, "NAME=TEXT");
    all[name] = std::move(text);
  }
  return all;
}

QueryOptions CommonFlags::ToQueryOptions() const {
  QueryOptions options;
  for (const std::string& parameter : parameters)
    options.parameters.push_back(
        AsUsage("--param " + parameter, [&] { return ParseParameter(parameter); }));
  return options;
}

std::pair<std::string, std::string> SplitAtEquals(const std::string& flag, const std::string& text,
                                                  const char* form) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw UsageError(flag + " " + text + ": write it as " + form);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::string ReadInput(const std::string& path) {
  if (path != "-") return AsUsage("", [&] { return std::string(Source::OfFile(path).bytes); });
  std::ostringstream content;
  content << std::cin.rdbuf();
  return content.str();
}

}  // namespace bqemu::cli
