#include "bqemu/column/key_packer.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <mutex>

#include "bqemu/base/thread_pool.h"
#include "bqemu/base/vectorized.h"

namespace bqemu {
namespace {

constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();
constexpr int kTextBits = 59;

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

// As PackOffsets, but it also packs NULLs, and flags the rows that do not fit.
BQEMU_VECTORIZED void PackOrFlag(const int64_t* values, const uint8_t* nulls, size_t size,
                                 uint64_t base, uint64_t mask, bool takes_values, bool takes_nulls,
                                 int shift, uint64_t* __restrict words,
                                 uint8_t* __restrict outside) {
  for (size_t i = 0; i < size; ++i) {
    const bool null = nulls != nullptr && nulls[i] != 0;
    const uint64_t offset = static_cast<uint64_t>(values[i]) - base;
    words[i] |= (null ? mask + 1 : offset) << shift;
    outside[i] |= (null ? takes_nulls : takes_values && offset <= mask) ? 0 : 1;
  }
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

// A short text's number has kTextBits. A long text gets kLowest, which no text's range may take in.
BQEMU_VECTORIZED void NumberTexts(const TextCell* texts, size_t size, int64_t* __restrict numbers) {
  for (size_t i = 0; i < size; ++i) {
    const uint64_t length = texts[i].head() & UINT32_MAX;
    const uint64_t number = (texts[i].head() >> 32 | texts[i].tail() << 32) << 3 | length;
    numbers[i] = static_cast<int64_t>(length) < 8 ? static_cast<int64_t>(number) : kLowest;
  }
}

// Flat or constant, with int64_t cells.
Column AsNumbers(const Column& key) {
  if (HasInt64Cells(key.type())) return key.Decoded();
  const bool is_constant = key.is_constant() && key.size() > 0;
  const Column flat = (is_constant ? key.Slice(0, 1) : key).Flattened();
  Vector<int64_t> cells(flat.size());
  if (key.type().is(TypeKind::kBool)) {
    std::copy_n(flat.cells<uint8_t>(), flat.size(), cells.data());
  } else {
    NumberTexts(flat.cells<TextCell>(), flat.size(), cells.data());
  }
  const Column numbers = Column::Of(TypeKind::kInt64, cells, flat.null_buffer());
  return is_constant ? numbers.Repeat(0, key.size()) : numbers;
}

using Bounds = std::optional<std::pair<int64_t, int64_t>>;

Bounds BoundsOfKey(const Column& key) {
  return key.type().is(TypeKind::kBool) ? std::pair<int64_t, int64_t>(0, 1)
                                        : Int64Bounds(AsNumbers(key));
}

bool HasLongText(const Column& key, const Bounds& bounds) {
  return bounds && bounds->first == kLowest && HasTextCells(key.type());
}

int BitsToSpan(Int128 low, Int128 high) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(high - low)));
}

}  // namespace

std::optional<std::pair<int64_t, int64_t>> Int64Bounds(const Column& column) {
  if (column.is_dictionary()) return Int64Bounds(column.Decoded());
  const size_t slots = column.is_constant() ? std::min<size_t>(column.size(), 1) : column.size();
  const auto bounds = BoundsOf(column.cells<int64_t>(), column.nulls(), slots);
  return bounds.first <= bounds.second ? std::optional(bounds) : std::nullopt;
}

std::optional<KeyPacker> KeyPacker::Fitting(const Batch& keys, ThreadPool* threads) {
  if (!std::ranges::all_of(keys.columns, Supports, &Column::type)) return std::nullopt;
  KeyPacker packer(keys.columns.size());
  for (size_t k = 0; k < keys.columns.size(); ++k) {
    const Column& key = keys.columns[k];
    // The first few rows tell of most long texts.
    if (HasLongText(key, BoundsOfKey(key.Slice(0, std::min<size_t>(keys.size, 16)))))
      return std::nullopt;
    Bounds all;
    std::mutex mutex;
    InParallelStretches(threads, keys.size, [&](size_t begin, size_t end) {
      const Bounds some = BoundsOfKey(key.Slice(begin, end - begin));
      if (!some) return;
      const std::lock_guard lock(mutex);
      all = !all
                ? *some
                : std::pair(std::min(all->first, some->first), std::max(all->second, some->second));
    });
    if (HasLongText(key, all)) return std::nullopt;
    BitField& field = packer.fields_[k];
    if (all) field = {true, all->first, BitsToSpan(all->first, all->second)};
    field.nullable = key.HasNull();
    packer.bits_ += field.bits + field.nullable;
  }
  return packer.bits_ <= 64 ? std::optional(packer) : std::nullopt;
}

std::optional<uint64_t> KeyPacker::BaseOfCells(const Batch& keys) const {
  const Column& key = keys.columns[0];
  const bool is_plain = fields_.size() == 1 && !fields_[0].nullable && key.is_flat() &&
                        HasInt64Cells(key.type()) && !key.HasNull();
  return is_plain ? std::optional<uint64_t>(fields_[0].base) : std::nullopt;
}

// Returns false if some row does not fit.
bool KeyPacker::PackField(const Column& numbers, BitField field, int shift, uint64_t* words,
                          uint8_t* outside) {
  const size_t size = numbers.size();
  const auto* cells = numbers.cells<int64_t>();
  const auto base = static_cast<uint64_t>(field.base);
  const auto pack = [&](size_t count, uint64_t* codes, uint8_t* flags) {
    PackOrFlag(cells, numbers.nulls(), count, base, field.mask(), field.seen, field.nullable, shift,
               codes, flags);
    return std::memchr(flags, 1, count) == nullptr;
  };
  if (numbers.is_constant()) {
    uint64_t code = 0;
    uint8_t flag = 0;
    const bool fits = pack(1, &code, &flag);
    for (size_t i = 0; code != 0 && i < size; ++i) words[i] |= code;
    if (!fits && outside != nullptr) std::fill_n(outside, size, 1);
    return fits;
  }
  if (numbers.nulls() == nullptr && field.seen &&
      PackOffsets(cells, size, base, shift, words) <= field.mask()) {
    return true;
  }
  return pack(size, words, outside != nullptr ? outside : Vector<uint8_t>(size, 0).data());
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
  int shift = 0;
  for (size_t k = 0; size > 0 && k < keys.size(); ++k) {
    inside &= PackField(AsNumbers(keys[k]), fields_[k], shift % 64, words, outside);
    shift += fields_[k].bits + fields_[k].nullable;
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
    bool is_text;
  };
  std::vector<Growth> grown;
  bits_ = 0;
  for (size_t k = 0; k < keys.size(); ++k) {
    BitField& field = fields_[k];
    field.nullable = field.nullable || keys[k].HasNull();
    const Bounds bounds = BoundsOfKey(keys[k]);
    if (HasLongText(keys[k], bounds)) return false;
    if (bounds) {
      const Int128 top = Int128{field.base} + field.mask();
      const Int128 low = field.seen ? std::min(bounds->first, field.base) : bounds->first;
      const Int128 high = field.seen ? std::max<Int128>(bounds->second, top) : bounds->second;
      if (!field.seen || low < field.base || high > top) {
        grown.push_back({&field, low, high, field.seen && high == top, field.seen,
                         HasTextCells(keys[k].type())});
        field.bits = BitsToSpan(low, high);
        field.seen = true;
      }
    }
    bits_ += field.bits + field.nullable;
  }
  if (bits_ > 64) return false;
  // A range that has grown once tends to go on growing, and the same way.
  // Once the words are hashed, more bits cost nothing, and each change means hashing all again.
  const bool is_hashed = bits_ > preferred_bits;
  for (const auto& [field, low, high, downward, again, is_text] : grown) {
    const int most_bits = is_text ? kTextBits : 64;
    const int wanted = is_hashed && again ? 8 : field->bits > 4 ? 1 : 0;
    const int added =
        std::min({wanted, (is_hashed ? 64 : preferred_bits) - bits_, most_bits - field->bits});
    field->bits += added;
    bits_ += added;
    const Int128 spare = Int128{field->mask()} - (high - low);
    const Int128 below = downward ? spare - spare / 16 : spare / 16;
    // The range stays among the numbers that such a key can have.
    const Int128 least = is_text ? 0 : kLowest;
    const Int128 last_base = least + (Int128{1} << most_bits) - 1 - field->mask();
    field->base = static_cast<int64_t>(std::clamp(low - below, least, last_base));
  }
  return true;
}

}  // namespace bqemu
