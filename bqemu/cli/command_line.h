#pragma once

#include <string>
#include <vector>

#include "bqemu/metadata/transfer.h"

namespace bqemu::cli {

// The whole `bqemu` command, given the arguments after its name. Returns its exit status.
int Main(const std::vector<std::string>& arguments, const ParquetReader& read_parquet = nullptr);

}  // namespace bqemu::cli
