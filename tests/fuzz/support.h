#pragma once

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "bqemu/database.h"

// What the libFuzzer targets share. Any error will do but an internal one.

namespace bqemu::fuzz {

void Try(std::string_view input);  // Each target has its own.

inline Options SmallOptions() {
  return {.dataset = "d",
          .now = Timestamp{1'718'454'645'000'000},
          .seed = 0,
          .threads = 1,
          .memory_limit = size_t{64} << 20,
          .timeout = std::chrono::milliseconds(200)};
}

inline Database NewDatabase() {
  static const Database kTemplate = [] {
    Database database({.dataset = "d", .threads = 1, .memory_limit = SmallOptions().memory_limit});
    Unwrap(database.Run(R"(
        CREATE TABLE sample (id INT64 NOT NULL, day DATE, x NUMERIC(5, 2), s STRING, ts TIMESTAMP, j JSON,
                        r ARRAY<STRUCT<k INT64, b BYTES>>) PARTITION BY day;
        INSERT sample (id, day, s) VALUES (1, '2024-06-15', 'é'), (2, NULL, NULL))"));
    return database;
  }();
  return kTemplate.Fork(SmallOptions());
}

inline void RejectInternalError(std::string_view text) {
  if (!text.contains("Internal error")) return;
  std::cerr << text << '\n';
  std::abort();
}

inline void Check(const absl::Status& status) {
  if (!status.ok() && DetailsOf(status).reason == Reason::kInternalError)
    RejectInternalError(status.ToString());
}

}  // namespace bqemu::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  // A message that quoted this word would pass for a finding.
  if (!input.contains("Internal")) bqemu::fuzz::Try(input);
  return 0;
}
