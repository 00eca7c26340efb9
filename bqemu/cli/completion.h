#pragma once

#include <string>
#include <vector>

#include "bqemu/database.h"

namespace bqemu::cli {

// The tables, columns, routines, functions and keywords that start as `word` does, in any letter
// case.
std::vector<std::string> CompleteName(const Metadata& metadata, const std::string& word);

}  // namespace bqemu::cli
