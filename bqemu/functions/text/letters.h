#pragma once

#include <string>
#include <string_view>

namespace bqemu {

// Sets `out` to `text` with A to Z in lower case.
void AssignAsciiLower(std::string& out, std::string_view text);

}  // namespace bqemu
