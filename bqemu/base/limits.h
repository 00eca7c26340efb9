#pragma once

#include <cstddef>

namespace bqemu {

// BigQuery's limits.
inline constexpr size_t kMaxQueryCharacters = size_t{1024} * 1024;
inline constexpr size_t kMaxColumns = 10'000;
inline constexpr size_t kMaxColumnNameLength = 300;
inline constexpr size_t kMaxStructDepth = 15;
inline constexpr size_t kMaxClusteringColumns = 4;
inline constexpr size_t kMaxTablePartitions = 10'000;
inline constexpr size_t kMaxPartitionsWritten = 4'000;
inline constexpr size_t kMaxViewNesting = 16;
inline constexpr size_t kMaxRecursiveIterations = 500;
inline constexpr size_t kMaxScriptNesting = 50;
inline constexpr size_t kMaxProcedureFrames = 50;
inline constexpr size_t kMaxVariableBytes = size_t{1} << 20;
inline constexpr size_t kMaxTotalVariableBytes = size_t{10} << 20;
inline constexpr size_t kMaxGeneratedElements = (size_t{1} << 20) - 1;
inline constexpr size_t kMaxValueBytes = size_t{100} << 20;

// How deep a syntax tree may be, counting each link in a chain of operators or joins.
inline constexpr size_t kMaxSyntaxDepth = 2'000;

// Fails if the thread's stack is nearly used up. Every recursive walk calls it at each level.
void CheckStack();

}  // namespace bqemu
