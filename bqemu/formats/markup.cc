#include "bqemu/formats/markup.h"

#include <absl/strings/str_format.h>

#include "bqemu/base/utf8.h"

namespace bqemu {

std::string EscapeMarkup(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::string_view valid = text.substr(0, ValidUtf8Prefix(text));
    for (size_t offset = 0; offset < valid.size();) {
      const char32_t code = NextCodePoint(valid, offset);
      if (std::u32string_view(U"<>&\"'").contains(code)) {
        absl::StrAppendFormat(&escaped, "&#%d;", static_cast<int>(code));
      } else {
        const bool is_allowed = code >= ' ' ? code != 0xFFFE && code != 0xFFFF
                                            : code == '\n' || code == '\t' || code == '\r';
        AppendCodePoint(escaped, is_allowed ? code : 0xFFFD);
      }
    }
    if (valid.size() == text.size()) break;
    escaped += "\uFFFD";
    text.remove_prefix(valid.size() + 1);
  }
  return escaped;
}

}  // namespace bqemu
