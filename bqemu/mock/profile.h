#pragma once

#include <string>

#include "bqemu/database.h"

namespace bqemu::mock {

// YAML rules for rows like those in the file at `path`. Of its text, only short codes that many
// rows share are kept.
std::string DeriveRules(const Database& database, const Schema& schema, const std::string& path,
                        const ReadOptions& options);

}  // namespace bqemu::mock
