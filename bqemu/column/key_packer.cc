#include "bqemu/column/key_packer.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "bqemu/base/vectorized.h"
#include "bqemu/column/batch.h"

namespace bqemu {
namespace {

constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();

// Returns the union of the offsets' bits.
BQEMU_VECTORIZED uint64_t PackOffsets(const int64_t* values, size_t size, uint64_t base, int shift,
                                      uint64_t* words) {
  uint64_t used = 0;
  for (size_t i = 0; i < size; ++i) {
    const uint64_t offset = static_cast<uint64_t>(values[i]) - base;
    used |= offset;
    words[i] |= offset << shift;
  }
  return used;
}

BQEMU_VECTORIZED std::pair<int64_t, int64_t> BoundsOf(const int64_t* values, const uint8_t* nulls,
                                                      size_t size) {
  int64_t low = kHighest;
  int64_t high = kLowest;
  for (size_t i = 0; i < size; ++i) {
    const bool null = nulls != nullptr && nulls[i] != 0;
    low = std::min(low, null ? kHighest : values[i]);
    high = std::max(high, null ? kLowest : values[i]);
  }
  return {low, high};
}

// No range that a short text is in reaches down to what a long one gets.
BQEMU_VECTORIZED void NumberTexts(const TextCell* texts, size_t size, int64_t* __restrict numbers) {
  for (size_t i = 0; i < size; ++i) {
    const uint64_t length = texts[i].head() & UINT32_MAX;
    const uint64_t number = (texts[i].head() >> 32 | texts[i].tail() << 32) << 3 | length;
    numbers[i] = static_cast<int64_t>(length) < 8 ? static_cast<int64_t>(number) : kLowest;
  }
}

Column AsNumbers(const Column& key) {
  if (!HasTextCells(key.type())) return key;
  const bool is_constant = key.is_constant() && key.size() > 0;
  const Column texts = (is_constant ? key.Slice(0, 1) : key).Flattened();
  Vector<int64_t> numbers(texts.size());
  NumberTexts(texts.cells<TextCell>(), texts.size(), numbers.data());
  const Column flat = Column::Of(TypeKind::kInt64, numbers, texts.null_buffer());
  return is_constant ? flat.Repeat(0, key.size()) : flat;
}

}  // namespace

std::optional<std::pair<int64_t, int64_t>> Int64Bounds(const Column& column) {
  if (column.is_dictionary()) return Int64Bounds(column.Decoded());
  const size_t slots = column.is_constant() ? std::min<size_t>(column.size(), 1) : column.size();
  const auto bounds = BoundsOf(column.cells<int64_t>(), column.nulls(), slots);
  return bounds.first <= bounds.second ? std::optional(bounds) : std::nullopt;
}

bool KeyPacker::Pack(std::span<const Column> keys, size_t size, uint64_t* words,
                     uint8_t* outside) const {
  bool inside = true;
  if (size > kStretch) {
    InStretches(size, [&](size_t begin, size_t end) {
      const Batch some = Batch{size, {keys.begin(), keys.end()}}.Slice(begin, end - begin);
      inside &= Pack(some.columns, some.size, words + begin,
                     outside != nullptr ? outside + begin : nullptr);
    });
    return inside;
  }
  std::fill_n(words, size, 0);
  int next_shift = 0;
  for (size_t k = 0; k < keys.size(); ++k) {
    const Column key = AsNumbers(keys[k]);
    const BitField& field = fields_[k];
    const int shift = std::exchange(next_shift, next_shift + field.bits + field.nullable) % 64;
    const auto base = static_cast<uint64_t>(field.base);
    const bool is_bool = key.type().is(TypeKind::kBool);
    if (!is_bool && key.is_flat() && key.nulls() == nullptr && field.seen &&
        PackOffsets(key.cells<int64_t>(), size, base, shift, words) <= field.mask()) {
      continue;
    }
    const uint64_t null_code = field.nullable ? field.mask() + 1 : 0;
    const auto encode = [&](size_t slot, uint64_t& code) {
      if (key.nulls() != nullptr && key.nulls()[slot] != 0) {
        code = null_code;
        return field.nullable;
      }
      code = (is_bool ? key.cells<uint8_t>()[slot] : key.cells<uint64_t>()[slot]) - base;
      return field.seen && code <= field.mask();
    };
    uint64_t code = 0;
    if (key.is_constant() && encode(0, code)) {
      if (code == 0) continue;
      for (size_t i = 0; i < size; ++i) words[i] |= code << shift;
      continue;
    }
    for (size_t i = 0; i < size; ++i) {
      if (encode(key.Slot(i), code)) {
        words[i] |= code << shift;
        continue;
      }
      if (outside == nullptr) return false;
      outside[i] = 1;
      inside = false;
    }
  }
  return inside;
}

bool KeyPacker::Widen(std::span<const Column> keys, int preferred_bits) {
  struct Growth {
    BitField* field;
    Int128 low;
    Int128 high;
    bool downward;
    bool again;
  };
  std::vector<Growth> grown;
  bits_ = 0;
  for (size_t k = 0; k < keys.size(); ++k) {
    BitField& field = fields_[k];
    field.nullable = field.nullable || keys[k].HasNull();
    const auto bounds = keys[k].type().is(TypeKind::kBool) ? std::pair<int64_t, int64_t>(0, 1)
                                                           : Int64Bounds(AsNumbers(keys[k]));
    if (bounds && bounds->first == kLowest && HasTextCells(keys[k].type())) return false;
    if (bounds) {
      const Int128 top = std::min<Int128>(Int128{field.base} + field.mask(), kHighest);
      const Int128 low = field.seen ? std::min(bounds->first, field.base) : bounds->first;
      const Int128 high = field.seen ? std::max<Int128>(bounds->second, top) : bounds->second;
      if (!field.seen || low < field.base || high > top) {
        grown.push_back({&field, low, high, field.seen && high == top, field.seen});
        field.bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(high - low)));
        field.seen = true;
      }
    }
    bits_ += field.bits + field.nullable;
  }
  if (bits_ > 64) return false;
  // A range that has grown once tends to go on growing, and the same way.
  // Once the words are hashed, more bits cost nothing, and each change means hashing all again.
  const bool is_hashed = bits_ > preferred_bits;
  for (const auto& [field, low, high, downward, again] : grown) {
    const int wanted = is_hashed && again ? 8 : field->bits > 4 ? 1 : 0;
    const int added = std::min(wanted, (is_hashed ? 64 : preferred_bits) - bits_);
    field->bits += added;
    bits_ += added;
    const Int128 spare = Int128{field->mask()} - (high - low);
    const Int128 below = downward ? spare - spare / 16 : spare / 16;
    field->base = static_cast<int64_t>(std::max<Int128>(low - below, kLowest));
  }
  return true;
}

}  // namespace bqemu
