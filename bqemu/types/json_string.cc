#include "bqemu/types/json_string.h"

#include <algorithm>

#include <absl/strings/str_format.h>

namespace bqemu {

void AppendJsonString(std::string& out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  out += '"';
  while (true) {
    const auto* special = std::ranges::find_if(
        text, [](char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '; });
    out += std::string_view(text.begin(), special);
    if (special == text.end()) break;
    if (const size_t index = kEscaped.find(*special); index != kEscaped.npos) {
      out += '\\';
      out += kLetters[index];
    } else {
      absl::StrAppendFormat(&out, "\\u%04x", *special);
    }
    text = {special + 1, text.end()};
  }
  out += '"';
}

}  // namespace bqemu
