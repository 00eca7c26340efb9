#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Compares sixteen bytes of text at once: Bits(LoadBlock(text) == ',') says where its commas are.

namespace bqemu {

using ByteBlock = signed char __attribute__((vector_size(16)));
inline constexpr size_t kBlockBytes = sizeof(ByteBlock);

inline ByteBlock LoadBlock(const char* bytes) {
  ByteBlock block;
  std::memcpy(&block, bytes, kBlockBytes);
  return block;
}

// One bit for each byte of a comparison's result.
inline uint32_t Bits(ByteBlock matches) {
#ifdef __SSE2__
  return _mm_movemask_epi8(std::bit_cast<__m128i>(matches));
#else
  const auto halves = std::bit_cast<std::array<uint64_t, 2> >(matches);
  const auto gather = [](uint64_t x) {
    return (x & 0x8040201008040201) * 0x0101010101010101 >> 56;
  };
  return static_cast<uint32_t>(gather(halves[0]) | gather(halves[1]) << 8);
#endif
}

}  // namespace bqemu
