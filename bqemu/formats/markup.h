#pragma once

#include <string>
#include <string_view>

namespace bqemu {

// Text for HTML or XML, inside an element or an attribute. What XML forbids becomes U+FFFD.
std::string EscapeMarkup(std::string_view text);

}  // namespace bqemu
