#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bqemu/metadata/transfer.h"

// The files that SQL may reach. "gs://bucket/a.csv" is bucket/a.csv in the data directory, and a
// plain path starts there too. Whatever leads out of it, by ".." or by a link, is accessDenied.

namespace bqemu {

std::string ResolveUri(const FileSupport& files, std::string_view uri);

// In order, and at least one. A * stands for any text, slashes too.
std::vector<std::string> FindFiles(const FileSupport& files, std::string_view uri);

}  // namespace bqemu
