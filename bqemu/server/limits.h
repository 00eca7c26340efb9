#pragma once

#include <chrono>
#include <cstddef>

namespace bqemu::server {

// These two also hold after gzip is undone.
inline constexpr size_t kMaxJsonBytes = size_t{16} << 20;
inline constexpr size_t kMaxUploadBytes = size_t{1} << 30;

inline constexpr size_t kMaxHeaderBytes = size_t{64} << 10;
inline constexpr size_t kMaxConnections = 512;
inline constexpr std::chrono::seconds kMaxIdle{120};
inline constexpr size_t kMaxRunningJobs = 512;
inline constexpr size_t kMaxPageBytes = size_t{256} << 20;

// Past these, the oldest are dropped.
inline constexpr size_t kMaxKeptJobs = 5'000;
inline constexpr size_t kMaxKeptBytes = size_t{1} << 30;
inline constexpr size_t kMaxChildJobs = 1'000;
inline constexpr size_t kMaxSessions = 1'000;
inline constexpr size_t kMaxOpenUploads = 64;

}  // namespace bqemu::server
