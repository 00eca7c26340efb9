#include "bqemu/cli/flags.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <system_error>

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "bqemu/database.h"

namespace bqemu::cli {
namespace {

Value ParseFlagValue(const std::string& flag, const std::string& type, const std::string& text) {
  absl::StatusOr<Value> value = ParseValue(type, text);
  if (!value.ok()) throw UsageError(flag + ": " + std::string(value.status().message()));
  return *std::move(value);
}

}  // namespace

Options DatabaseFlags::ToOptions() const {
  if (project.empty()) throw UsageError("--project must not be empty");
  Options options{.project = project, .dataset = dataset, .seed = seed, .threads = threads};
  if (now) {
    const Value moment = ParseFlagValue("--now", "TIMESTAMP", *now);
    if (moment.is_null()) throw UsageError("--now must not be NULL");
    options.now = moment.as_timestamp();
  }
  return options;
}

std::vector<std::pair<std::string, Value>> ParseParameters(const std::vector<std::string>& flags) {
  std::vector<std::pair<std::string, Value>> parameters;
  for (const std::string& flag : flags) {
    const std::vector<std::string> parts = absl::StrSplit(flag, absl::MaxSplits(':', 2));
    if (parts.size() != 3)
      throw UsageError("--param " + flag +
                       ": write it as NAME:TYPE:VALUE, such as day:DATE:2024-06-15");
    parameters.emplace_back(
        parts[0],
        ParseFlagValue("--param " + flag, parts[1].empty() ? "STRING" : parts[1], parts[2]));
  }
  return parameters;
}

std::string FillPlaceholders(const std::string& script,
                             const std::vector<std::string>& definitions) {
  if (definitions.empty()) return script;
  std::map<std::string, std::string> texts;
  std::string names;
  for (const std::string& definition : definitions) {
    const size_t equals = definition.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw UsageError("--define " + definition + ": write it as NAME=TEXT");
    texts[definition.substr(0, equals)] = definition.substr(equals + 1);
    names += (names.empty() ? "" : "|") + RE2::QuoteMeta(definition.substr(0, equals));
  }
  // One pass, so that the text that is filled in is never filled in again.
  const RE2 placeholder(R"((\{\{[ \t]*()" + names + R"()[ \t]*\}\}|\$?\{()" + names + R"()\}))",
                        RE2::Latin1);
  std::string filled;
  re2::StringPiece rest(script);
  re2::StringPiece whole;
  std::string spaced_name;
  std::string name;
  for (const char* done = rest.data();; done = rest.data()) {
    if (!RE2::FindAndConsume(&rest, placeholder, &whole, &spaced_name, &name))
      return filled.append(rest.data(), rest.size());
    filled.append(done, whole.data()) += texts[spaced_name + name];
  }
}

std::string ReadInput(const std::string& path) {
  std::ostringstream content;
  if (path == "-") {
    content << std::cin.rdbuf();
    return content.str();
  }
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw UsageError("cannot read " + path + ": " + std::generic_category().message(errno));
  if (std::filesystem::is_directory(path))
    throw UsageError("cannot read " + path + ": it is a directory");
  content << file.rdbuf();
  return content.str();
}

}  // namespace bqemu::cli
