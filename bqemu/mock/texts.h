#pragma once

#include <string>

#include "bqemu/mock/draws.h"

// SQL for plausible strings. Addresses and numbers are from those set aside for examples.

namespace bqemu::mock {

std::string PlausibleText(const std::string& name, Draws& draws);

// Whether a column of this name gets a particular kind of text, such as an address.
bool IsPersonal(const std::string& name);

// Words, of just this length.
std::string TextOfLength(const std::string& length, int64_t longest, Draws& draws);

// Another text for each `number`, of at most 40 characters.
std::string NumberedText(const std::string& name, const std::string& number);

// The same in `width` digits and letters, of which there are 36.
std::string CodeText(const std::string& number, int64_t width);

}  // namespace bqemu::mock
