#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "bqemu/database.h"

namespace bqemu {

inline Database NewDatabase() { return Database({.dataset = "bench", .seed = 1, .threads = 2}); }

// A benchmark of a failing script would measure nothing.
inline Result MustRun(Database& database, std::string_view script) {
  absl::StatusOr<Result> result = database.Run(script);
  if (!result.ok()) {
    std::cerr << script.substr(0, 200) << '\n' << result.status().message() << '\n';
    std::exit(1);
  }
  return *std::move(result);
}

}  // namespace bqemu
