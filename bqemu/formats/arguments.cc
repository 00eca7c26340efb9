#include "bqemu/formats/arguments.h"

#include <cmath>
#include <vector>

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/value_reader.h"

namespace bqemu {
namespace {

// The name in the placeholder at the start of `text`, and the placeholder's length.
std::pair<std::string_view, size_t> ReadPlaceholder(std::string_view text) {
  constexpr size_t kLongest = 300;
  const size_t open = text.starts_with("{{") || text.starts_with("${") ? 2 : 1;
  const std::string_view closer = text.starts_with("{{") ? "}}" : "}";
  const size_t close = text.substr(0, kLongest).find(closer, open);
  if (text[open - 1] != '{' || close == text.npos) return {};
  const std::string_view name = text.substr(open, close - open);
  return {closer.size() == 2 ? TrimAsciiSpace(name) : name, close + closer.size()};
}

}  // namespace

// One pass, so that the text that is filled in is never filled in again.
std::string FillPlaceholders(std::string_view script, const Definitions& definitions) {
  std::string filled;
  for (size_t at = 0; !definitions.empty() && (at = script.find_first_of("{$")) != script.npos;) {
    const auto [name, length] = ReadPlaceholder(script.substr(at));
    const auto found = definitions.find(std::string(name));
    filled += script.substr(0, found != definitions.end() ? at : at + 1);
    if (found != definitions.end()) filled += found->second;
    script.remove_prefix(at + (found != definitions.end() ? length : 1));
  }
  return filled += script;
}

std::pair<std::string, Value> ParseParameter(std::string_view text) {
  const std::vector<std::string> parts = absl::StrSplit(ToAbsl(text), absl::MaxSplits(':', 2));
  if (parts.size() != 3)
    FailAs(Reason::kInvalid, "write it as NAME:TYPE:VALUE, such as day:DATE:2024-06-15");
  return {parts[0], ReadValue(parts[2], ReadType(parts[1].empty() ? "STRING" : parts[1]))};
}

int64_t ParseByteCount(std::string_view text) {
  static const LazyRE2 kAmount = {R"((?i)(\d+(?:\.\d+)?) ?(?:([KMGT])(i?))?B?)"};
  double amount = 0;
  std::string unit;
  std::string binary;
  if (!RE2::FullMatch(std::string(text), *kAmount, &amount, &unit, &binary))
    FailAs(Reason::kInvalid, "\"%s\" is not a size; write it as 4096, 10MB or 1.5GiB", text);
  const size_t power = unit.empty() ? 0 : std::string_view("KMGT").find(AsciiUpper(unit[0])) + 1;
  return std::llround(std::min(amount * std::pow(binary.empty() ? 1000 : 1024, power), 9e18));
}

}  // namespace bqemu
