#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bqemu {

inline bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

std::string Gzip(std::string_view bytes);

// Fails as resourcesExceeded rather than give more than `limit` bytes. `name` is for messages.
std::string Gunzip(std::string_view bytes, size_t limit, std::string_view name);

}  // namespace bqemu
