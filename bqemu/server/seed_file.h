#pragma once

#include <string>

#include "bqemu/database.h"

namespace bqemu::server {

// Creates the datasets, tables and rows of a --data-from-yaml file, which may also be JSON.
void LoadSeedFile(Database& database, const std::string& path);

}  // namespace bqemu::server
