#pragma once

#include <string>
#include <string_view>

namespace bqemu {

// Writes UTF-8 `text` as a JSON string, with its quotes.
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace bqemu
