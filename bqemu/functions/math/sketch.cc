#include "bqemu/functions/math/sketch.h"

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <ranges>
#include <utility>

#include <absl/hash/hash.h>

namespace bqemu {
namespace {

// A sketch's bytes are a tag, the type, the precision, and then sorted hashes or the registers.
constexpr char kHashesTag = 'H';
constexpr char kRegistersTag = 'R';
constexpr size_t kHeaderBytes = 3;

// The correction for empty registers in Otmar Ertl's improved estimator, which needs no tables of
// bias: x + the sum over k >= 1 of x^(2^k) 2^(k-1).
double Sigma(double x) {
  double sum = x;
  for (double weight = 1, previous = -1; sum != previous; weight *= 2) {
    x *= x;
    previous = sum;
    sum += x * weight;
  }
  return sum;
}

constexpr auto kFilled = std::views::filter([](uint64_t slot) { return slot != 0; });

}  // namespace

bool Sketch::Merge(std::string_view bytes) {
  if (bytes.size() <= kHeaderBytes || bytes[2] < kMinPrecision || bytes[2] > kMaxPrecision)
    return false;
  Sketch other(static_cast<TypeKind>(bytes[1]), bytes[2]);
  const std::string_view body = bytes.substr(kHeaderBytes);
  if (bytes[0] == kRegistersTag && body.size() == size_t{1} << other.precision_) {
    other.registers_.assign(body.begin(), body.end());
    uint8_t highest = 0;
    for (const uint8_t rank : other.registers_) highest = std::max(highest, rank);
    return highest > 0 && highest <= 65 - other.precision_ && Merge(other);
  }
  if (bytes[0] != kHashesTag || body.size() % sizeof(uint64_t) != 0) return false;
  if (empty()) *this = other;
  const bool is_alike = kind_ == other.kind_ && precision_ <= other.precision_;
  for (size_t offset = 0; offset < body.size(); offset += sizeof(uint64_t)) {
    uint64_t hash = 0;
    std::memcpy(&hash, &body[offset], sizeof hash);
    (is_alike ? *this : other).Add(hash);
  }
  return Merge(other);
}

void Sketch::Serialize(std::string& out) const {
  out += {registers_.empty() ? kHashesTag : kRegistersTag, static_cast<char>(kind_),
          static_cast<char>(precision_)};
  out.append(registers_.begin(), registers_.end());
  std::vector<uint64_t> sorted(std::from_range, slots_ | kFilled);
  std::ranges::sort(sorted);
  for (const uint64_t hash : sorted) out.append(reinterpret_cast<const char*>(&hash), sizeof hash);
}

uint64_t& Sketch::SlotFor(uint64_t hash) {
  const size_t mask = slots_.size() - 1;
  size_t at = absl::Hash<uint64_t>()(hash) & mask;
  while (slots_[at] != hash && slots_[at] != 0) at = (at + 1) & mask;
  return slots_[at];
}

void Sketch::AddExactly(uint64_t hash) {
  if (4 * hash_count_ >= 3 * slots_.size()) {
    const Slots old = std::exchange(slots_, Slots(std::max<size_t>(4, 2 * slots_.size())));
    for (const uint64_t kept : old | kFilled) SlotFor(kept) = kept;
  }
  hash = std::max<uint64_t>(hash, 1);
  if (std::exchange(SlotFor(hash), hash) == 0 && ++hash_count_ > size_t{1} << (precision_ - 2))
    UseRegisters();
}

void Sketch::UseRegisters() {
  registers_.resize(size_t{1} << precision_);
  for (const uint64_t hash : std::exchange(slots_, {}) | kFilled) Add(hash);
}

void Sketch::AddAll(const Sketch& other) {
  for (const uint64_t hash : other.slots_ | kFilled) Add(hash);
  if (other.registers_.empty()) return;
  UseRegisters();
  if (other.precision_ == precision_) {
    std::ranges::transform(registers_, other.registers_, registers_.begin(),
                           [](uint8_t a, uint8_t b) { return std::max(a, b); });
    return;
  }
  // A register stands for the hash that has its prefix and a single 1, whatever our precision.
  const int rest = 64 - other.precision_;
  for (uint64_t prefix = 0; prefix < other.registers_.size(); ++prefix) {
    if (const int rank = other.registers_[prefix]; rank > 0)
      Add(prefix << rest | uint64_t{1} << rest >> rank);
  }
}

bool Sketch::Merge(const Sketch& other) {
  if (other.empty()) return true;
  if (empty()) {
    *this = other;
    return true;
  }
  if (kind_ != other.kind_) return false;
  if (other.precision_ < precision_) {
    AddAll(std::exchange(*this, other));
  } else {
    AddAll(other);
  }
  return true;
}

int64_t Sketch::Estimate() const {
  if (registers_.empty()) return static_cast<int64_t>(hash_count_);
  std::array<int64_t, 65> counts{};
  for (const uint8_t rank : registers_) ++counts[rank];
  const auto size = static_cast<double>(registers_.size());
  double sum = 0;
  for (size_t rank = counts.size() - 1; rank > 0; --rank)
    sum = (sum + static_cast<double>(counts[rank])) / 2;
  sum += size * Sigma(static_cast<double>(counts[0]) / size);
  return std::llround(std::min(size * size / (2 * std::numbers::ln2 * sum), 0x1p62));
}

}  // namespace bqemu
