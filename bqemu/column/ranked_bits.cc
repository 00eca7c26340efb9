#include "bqemu/column/ranked_bits.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>
#include <vector>

#include "bqemu/base/vectorized.h"

namespace bqemu {
namespace {

// Neighbours in order gather in a register, or each would wait for the store of the one before.
BQEMU_VECTORIZED void SetBits(std::span<const uint64_t> cells, uint64_t base, uint64_t* bits) {
  for (size_t i = 0; i < cells.size();) {
    const uint64_t block = (cells[i] - base) / 64;
    uint64_t found = bits[block];
    do {
      found |= uint64_t{1} << (cells[i++] - base) % 64;
    } while (i < cells.size() && (cells[i] - base) / 64 == block);
    bits[block] = found;
  }
}

BQEMU_VECTORIZED size_t CountBits(std::span<const uint64_t> bits, RowIndex* before) {
  RowIndex count = 0;
  for (const uint64_t block : bits) *before++ = std::exchange(count, count + std::popcount(block));
  return count;
}

// With `flags` restricted, this would be compiled to vector gathers, which are slower.
BQEMU_VECTORIZED void FlagMembers(std::span<const uint64_t> cells, uint64_t base,
                                  std::span<const uint64_t> bits, uint8_t* flags) {
  const uint64_t last = bits.size() * 64 - 1;
#pragma GCC unroll 4
  for (size_t i = 0; i < cells.size(); ++i) {
    const uint64_t word = std::min(cells[i] - base, last);
    flags[i] = bits[word / 64] >> word % 64 & 1;
  }
}

BQEMU_VECTORIZED void ListRanks(const uint64_t* cells, uint64_t base, Rows rows,
                                const uint64_t* bits, const RowIndex* before, RowIndex* ranks) {
  for (const RowIndex row : rows) {
    const uint64_t word = cells[row] - base;
    *ranks++ =
        before[word / 64] + std::popcount(bits[word / 64] & ((uint64_t{1} << word % 64) - 1));
  }
}

}  // namespace

RankedBits::RankedBits(const Words& words, size_t range, ThreadPool* threads) {
  // Each thread sets bits of its own, as long as joining them is the lesser work.
  constexpr size_t kMostParts = 4;
  const size_t blocks = range / 64 + 2;
  const size_t count = words.cells.size();
  std::vector<Vector<uint64_t>> parts(
      std::clamp<size_t>(count / (kStretch + blocks), 1, kMostParts));
  ParallelFor(threads, parts.size(), [&](size_t part) {
    Vector<uint64_t> bits(blocks, 0);
    const size_t first = count * part / parts.size();
    InStretches(count * (part + 1) / parts.size() - first, [&](size_t begin, size_t end) {
      SetBits(words.cells.subspan(first + begin, end - begin), words.base, bits.data());
    });
    parts[part] = std::move(bits);
  });
  bits_ = std::move(parts[0]);
  for (const Vector<uint64_t>& part : std::span(parts).subspan(1))
    std::ranges::transform(bits_, part, bits_.begin(), std::bit_or());
  ranks_.resize(blocks);
  size_ = CountBits(bits_, ranks_.data());
}

void RankedBits::Flag(const Words& words, uint8_t* flags) const {
  FlagMembers(words.cells, words.base, bits_, flags);
}

void RankedBits::Rank(const Words& words, Rows rows, RowIndex* ranks) const {
  ListRanks(words.cells.data(), words.base, rows, bits_.data(), ranks_.data(), ranks);
}

}  // namespace bqemu
