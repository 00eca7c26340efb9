#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/base/buffer_allocator.h"
#include "bqemu/types/type.h"

namespace bqemu {

// Counts distinct hashes: exactly while they are few, and then by HyperLogLog. What it holds does
// not depend on the order of additions and merges.
class Sketch {
 public:
  static constexpr int kMinPrecision = 10;
  static constexpr int kDefaultPrecision = 15;
  static constexpr int kMaxPrecision = 24;

  Sketch() = default;
  Sketch(TypeKind kind, int precision) : kind_(kind), precision_(precision) {}

  void Serialize(std::string& out) const;

  bool empty() const { return registers_.empty() && slots_.empty(); }

  void Add(uint64_t hash) {
    if (registers_.empty()) return AddExactly(hash);
    uint8_t& rank = registers_[hash >> (64 - precision_)];
    const uint64_t rest = hash << precision_ | uint64_t{1} << (precision_ - 1);
    rank = std::max(rank, static_cast<uint8_t>(std::countl_zero(rest) + 1));
  }

  // Keeps the lower precision. False if the two count values of different types.
  bool Merge(const Sketch& other);

  // The same for what Serialize wrote, and also false if `bytes` are no such thing.
  bool Merge(std::string_view bytes);

  int64_t Estimate() const;

 private:
  using Slots = std::vector<uint64_t, BufferAllocator<uint64_t>>;

  uint64_t& SlotFor(uint64_t hash);
  void AddExactly(uint64_t hash);
  void UseRegisters();
  void AddAll(const Sketch& other);

  TypeKind kind_ = TypeKind::kInt64;
  int precision_ = kDefaultPrecision;

  // The hashes, among zeros. Abseil's set would not survive the memory limit's exception.
  Slots slots_;
  size_t hash_count_ = 0;

  // For each prefix of `precision_` bits, the latest place of the first 1 after it in any hash.
  std::vector<uint8_t, BufferAllocator<uint8_t>> registers_;
};

}  // namespace bqemu
