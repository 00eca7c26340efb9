#include "bqemu/column/key_table.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "bqemu/base/vectorized.h"
#include "bqemu/column/compare.h"
#include "bqemu/column/hash.h"

namespace bqemu {
namespace {

// How many rows ahead a probe fetches its slot.
constexpr size_t kPrefetchDistance = 16;

// An array may have this many entries for each row, which is still less memory than hashing.
int DenseBits(size_t rows) {
  constexpr int kAlways = 8;
  constexpr int kNever = 30;
  return std::clamp(static_cast<int>(std::bit_width(rows)) + 2, kAlways, kNever);
}

std::vector<Column> DecodeAll(std::span<const Column> columns) {
  std::vector<Column> decoded;
  decoded.reserve(columns.size());
  for (const Column& column : columns) decoded.push_back(column.Decoded());
  return decoded;
}

BQEMU_VECTORIZED void FlagPresent(Rows ids, uint8_t* __restrict flags) {
  for (size_t i = 0; i < ids.size(); ++i) flags[i] = ids[i] != kNoRow ? 1 : 0;
}

Column FlagPresent(Rows ids) {
  Vector<uint8_t> present(ids.size());
  FlagPresent(ids, present.data());
  return Column::Of(TypeKind::kBool, present);
}

uint64_t ScreenBit(uint64_t word, bool is_exact, size_t screen_words) {
  return (is_exact ? word : MixBits(word) >> 8) & (screen_words * 64 - 1);
}

template <bool kExact>
BQEMU_VECTORIZED void FlagScreened(std::span<const uint64_t> words,
                                   std::span<const uint64_t> screen, uint8_t* __restrict flags) {
  for (size_t i = 0; i < words.size(); ++i) {
    const uint64_t bit = ScreenBit(words[i], kExact, screen.size());
    flags[i] = screen[bit / 64] >> bit % 64 & 1;
  }
}

}  // namespace

KeyTable::KeyTable(std::span<const Type> types, size_t expected_rows)
    : expected_rows_(expected_rows) {
  if (std::ranges::all_of(types, KeyPacker::Supports)) packer_.emplace(types.size());
  builders_.reserve(types.size());
  for (const Type& type : types) stored_.push_back(builders_.emplace_back(type).Finish());
}

size_t KeyTable::Home(uint64_t word) const { return MixBits(word) >> (64 - slot_bits_); }

Vector<RowIndex> KeyTable::Insert(std::span<const Column> keys, size_t rows, RowIndex* ids) {
  if (rows == 0) return {};
  if (std::ranges::any_of(keys, &Column::is_dictionary)) return Insert(DecodeAll(keys), rows, ids);
  if (rows > 1 && std::ranges::all_of(keys, &Column::is_constant)) {
    std::vector<Column> first;
    first.reserve(keys.size());
    for (const Column& key : keys) first.push_back(key.Slice(0, 1));
    Vector<RowIndex> new_rows = Insert(first, 1, ids);
    std::fill_n(ids, rows, ids[0]);
    return new_rows;
  }
  if (size_ + rows >= kNoRow) {
    FailAs(Reason::kResourcesExceeded, "Resources exceeded during query execution: too many keys");
  }
  const Vector<uint64_t> words = WordsFor(keys, rows);
  Vector<RowIndex> new_rows(rows);
  new_rows.resize(is_dense() ? InsertDense(words, ids, new_rows.data())
                             : InsertHashed(words, ids, new_rows.data()));
  Store(keys, new_rows);
  if (packer_ || new_rows.size() == rows) return new_rows;

  const Vector<uint8_t> collided = FalseMatches(keys, {ids, rows});
  for (RowIndex row = 0; row < collided.size(); ++row) {
    if (collided[row] == 0) continue;
    ids[row] = FindByKey(keys, row, words[row]);
    if (ids[row] != kNoRow) continue;
    ids[row] = static_cast<RowIndex>(size_);
    Place({words[row], ids[row]});
    Store(keys, {&row, 1});
    new_rows.push_back(row);
  }
  return new_rows;
}

Vector<uint64_t> KeyTable::WordsFor(std::span<const Column> keys, size_t rows) {
  if (packer_) {
    Vector<uint64_t> words(rows);
    if (size_ > 0 && packer_->Pack(keys, rows, words.data())) return words;
    if (!packer_->Widen(keys, DenseBits(std::max(expected_rows_, size_)))) packer_.reset();
    Reindex();
    if (packer_ && packer_->Pack(keys, rows, words.data())) return words;
  }
  return HashRows(keys, rows);
}

void KeyTable::Reindex() {
  array_ = {};
  slots_ = {};
  slot_bits_ = 0;
  Vector<uint64_t> words(size_);
  if (packer_) {
    packer_->Pack(stored_, size_, words.data());
  } else {
    words = HashRows(stored_, size_);
  }
  if (packer_ && packer_->bits() <= DenseBits(std::max(expected_rows_, size_))) {
    array_.resize(size_t{1} << packer_->bits(), kNoRow);
    InStretches(size_, [&](RowIndex begin, RowIndex end) {
      for (RowIndex id = begin; id < end; ++id) array_[words[id]] = id;
    });
    return;
  }
  ReserveSlots(size_);
  for (RowIndex id = 0; id < size_; ++id) {
    Pace(id);
    Place({words[id], id});
  }
}

void KeyTable::ReserveSlots(size_t keys) {
  if (2 * keys < slots_.size()) return;
  // Small tables stay sparse, which saves mispredicted probes while they still fit the cache.
  const size_t wanted =
      keys < 4096 ? 4 * keys : std::max(2 * keys, std::min(16 * size_, 3 * expected_rows_ / 2));
  slot_bits_ = std::max(static_cast<int>(std::bit_width(wanted)), 3);
  const Vector<Slot> old = std::exchange(slots_, Vector<Slot>(size_t{1} << slot_bits_));
  InStretches(slots_.size(), [&](size_t begin, size_t end) {
    std::memset(slots_.buffer().data() + begin * sizeof(Slot), 0xFF, (end - begin) * sizeof(Slot));
  });
  // Home is the hash's high bits, so this writes the new table in order too.
  InStretches(old.size(), [&](size_t begin, size_t end) {
    for (const Slot& slot : std::span(&old[begin], end - begin)) {
      if (slot.id != kNoRow) Place(slot);
    }
  });
}

void KeyTable::Place(Slot slot) {
  size_t at = Home(slot.word);
  while (slots_[at].id != kNoRow) at = (at + 1) & (slots_.size() - 1);
  slots_[at] = slot;
}

size_t KeyTable::InsertDense(std::span<const uint64_t> words, RowIndex* ids, RowIndex* new_rows) {
  RowIndex* array = array_.data();
  const auto first_id = static_cast<RowIndex>(size_);
  RowIndex added = 0;
  for (RowIndex row = 0; row < words.size(); ++row) {
    Pace(row);
    RowIndex& entry = array[words[row]];
    const RowIndex found = entry;
    ids[row] = entry = std::min(found, first_id + added);
    new_rows[added] = row;
    added += found == kNoRow ? 1 : 0;
  }
  return added;
}

size_t KeyTable::InsertHashed(std::span<const uint64_t> words, RowIndex* ids, RowIndex* new_rows) {
  ReserveSlots(size_ + words.size());
  Slot* slots = slots_.data();
  const size_t mask = slots_.size() - 1;
  size_t added = 0;
  for (RowIndex row = 0; row < words.size(); ++row) {
    Pace(row);
    if (row + kPrefetchDistance < words.size()) {
      __builtin_prefetch(&slots[Home(words[row + kPrefetchDistance])]);
    }
    const uint64_t word = words[row];
    size_t at = Home(word);
    while (slots[at].word != word && slots[at].id != kNoRow) at = (at + 1) & mask;
    if (slots[at].id == kNoRow) {
      slots[at] = {word, static_cast<RowIndex>(size_ + added)};
      new_rows[added++] = row;
    }
    ids[row] = slots[at].id;
  }
  return added;
}

void KeyTable::Store(std::span<const Column> keys, Rows rows) {
  if (rows.empty()) return;
  for (size_t k = 0; k < keys.size(); ++k) {
    // A key that has been one constant all along is not written out.
    const bool was_constant = size_ == 0 || stored_[k].is_constant();
    if (was_constant && keys[k].is_constant() &&
        (size_ == 0 || CompareRows(stored_[k], 0, keys[k], 0) == 0)) {
      stored_[k] = (size_ == 0 ? keys[k] : stored_[k]).Repeat(0, size_ + rows.size());
      continue;
    }
    if (was_constant) builders_[k].Append(stored_[k]);
    builders_[k].AppendRows(keys[k], rows);
    stored_[k] = builders_[k].Finish();
  }
  size_ += rows.size();
}

// Flags the rows that matched another key with the same hash. Empty if none did.
Vector<uint8_t> KeyTable::FalseMatches(std::span<const Column> keys, Rows ids) const {
  Vector<uint8_t> differs(ids.size(), 0);
  for (size_t k = 0; k < keys.size(); ++k) MarkDifferent(keys[k], stored_[k], ids, differs.data());
  if (std::memchr(differs.data(), 1, differs.size()) == nullptr) differs.clear();
  return differs;
}

RowIndex KeyTable::FindByKey(std::span<const Column> keys, size_t row, uint64_t word) const {
  for (size_t at = Home(word);; at = (at + 1) & (slots_.size() - 1)) {
    const Slot slot = slots_[at];
    if (slot.id == kNoRow) return kNoRow;
    bool same = slot.word == word;
    for (size_t k = 0; same && k < keys.size(); ++k) {
      same = CompareRows(keys[k], row, stored_[k], slot.id) == 0;
    }
    if (same) return slot.id;
  }
}

void KeyTable::ScreenLookups() {
  constexpr size_t kCachedEntries = size_t{1} << 17;
  if (size_ == 0 || (is_dense() && array_.size() <= kCachedEntries)) return;
  // A small screen can afford to let fewer strangers through.
  const auto key_bits = static_cast<int>(std::bit_width(size_));
  const int bits = std::max(key_bits + 3, std::min(key_bits + 7, 18));
  screens_exactly_ = is_dense() || (packer_ && packer_->bits() <= bits + 4);
  screen_.resize(size_t{1} << (std::max(screens_exactly_ ? packer_->bits() : bits, 6) - 6), 0);

  Vector<uint64_t> words(size_ + 1);
  // Packing the keys again is quicker than finding them in the slots; hashing them again is not.
  if (packer_) {
    packer_->Pack(stored_, size_, words.data());
  } else {
    uint64_t* next = words.data();
    for (const Slot& slot : slots_) {
      Pace(&slot - slots_.data());
      *next = slot.word;
      next += slot.id != kNoRow ? 1 : 0;
    }
  }
  for (size_t id = 0; id < size_; ++id) {
    Pace(id);
    const uint64_t bit = ScreenBit(words[id], screens_exactly_, screen_.size());
    screen_[bit / 64] |= uint64_t{1} << bit % 64;
  }
}

Vector<uint8_t> KeyTable::Screen(std::span<const uint64_t> words) const {
  if (screen_.empty()) return {words.size(), 1};
  Vector<uint8_t> flags(words.size());
  screens_exactly_ ? FlagScreened<true>(words, screen_, flags.data())
                   : FlagScreened<false>(words, screen_, flags.data());
  return flags;
}

void KeyTable::FindScreened(std::span<const uint64_t> words, RowIndex* ids) const {
  const Vector<RowIndex> wanted = TrueRows(Column::Of(TypeKind::kBool, Screen(words)));
  const RowIndex* rows = wanted.data();
  const size_t count = wanted.size();
  std::fill_n(ids, words.size(), kNoRow);
  if (is_dense()) {
    const RowIndex* array = array_.data();
    for (size_t i = 0, mask = array_.size() - 1; i < count; ++i)
      ids[rows[i]] = array[words[rows[i]] & mask];
    return;
  }
  for (size_t i = 0; i < std::min(count, kPrefetchDistance); ++i)
    __builtin_prefetch(&slots_[Home(words[rows[i]])]);
  const size_t mask = slots_.size() - 1;
  for (size_t i = 0; i < count; ++i) {
    if (i + kPrefetchDistance < count)
      __builtin_prefetch(&slots_[Home(words[rows[i + kPrefetchDistance]])]);
    const uint64_t word = words[rows[i]];
    size_t at = Home(word);
    while (slots_[at].word != word && slots_[at].id != kNoRow) at = (at + 1) & mask;
    ids[rows[i]] = slots_[at].id;
  }
}

void KeyTable::Find(std::span<const Column> keys, size_t rows, RowIndex* ids) const {
  if (size_ == 0 || rows == 0) {
    std::fill_n(ids, rows, kNoRow);
    return;
  }
  if (std::ranges::any_of(keys, &Column::is_dictionary)) return Find(DecodeAll(keys), rows, ids);
  Vector<uint64_t> words = packer_ ? Vector<uint64_t>(rows) : HashRows(keys, rows);
  Vector<uint8_t> outside(packer_ ? rows : 0, 0);
  const bool all_inside = !packer_ || packer_->Pack(keys, rows, words.data(), outside.data());
  // The screen is worth a pass of its own if it spares most reads, or slow ones.
  constexpr size_t kQuickEntries = size_t{1} << 21;
  if (is_dense() && (screen_.empty() || (array_.size() <= std::min(kQuickEntries, 8 * size_)))) {
    const size_t mask = array_.size() - 1;
    for (size_t row = 0; row < rows; ++row) ids[row] = array_[words[row] & mask];
  } else {
    FindScreened(words, ids);
  }
  if (!all_inside) {
    for (size_t row = 0; row < rows; ++row) ids[row] = outside[row] != 0 ? kNoRow : ids[row];
  }
  if (packer_) return;
  const Vector<uint8_t> collided = FalseMatches(keys, {ids, rows});
  for (size_t row = 0; row < collided.size(); ++row) {
    if (collided[row] != 0) ids[row] = FindByKey(keys, row, words[row]);
  }
}

Vector<RowIndex> KeyTable::FindPresent(std::span<const Column> keys, size_t rows,
                                       RowIndex* ids) const {
  Find(keys, rows, ids);
  return TrueRows(FlagPresent({ids, rows}));
}

Column KeyTable::Contains(std::span<const Column> keys, size_t rows) const {
  if (!screens_exactly_) {
    Vector<RowIndex> ids(rows);
    Find(keys, rows, ids.data());
    return FlagPresent(ids);
  }
  Vector<uint64_t> words(rows);
  Vector<uint8_t> outside(rows, 0);
  const bool all_inside = packer_->Pack(DecodeAll(keys), rows, words.data(), outside.data());
  Vector<uint8_t> flags = Screen(words);
  if (!all_inside) std::ranges::transform(flags, outside, flags.begin(), std::greater());
  return Column::Of(TypeKind::kBool, flags);
}

}  // namespace bqemu
