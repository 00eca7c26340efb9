#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "bqemu/types/value.h"

// What people pass to scripts, on the command line and in test files.

namespace bqemu {

using Definitions = std::map<std::string, std::string>;

// Fills {NAME}, ${NAME} and {{ NAME }}, and leaves other braces as they are.
std::string FillPlaceholders(std::string_view script, const Definitions& definitions);

// NAME:TYPE:VALUE, as for `bq query --parameter`: the name or the type may be empty.
std::pair<std::string, Value> ParseParameter(std::string_view text);

// "4096", "10 MB" or "1.5GiB".
int64_t ParseByteCount(std::string_view text);

}  // namespace bqemu
