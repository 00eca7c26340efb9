#include "bqemu/column/word_table.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "bqemu/column/compare.h"

namespace bqemu {

void WordTable::Resize(size_t words) {
  // Small tables stay sparse, which saves mispredicted probes while they still fit the cache.
  const int bits = std::max(static_cast<int>(std::bit_width((words < 4096 ? 4 : 2) * words)), 3);
  shift_ = 64 - bits;
  const Vector<Slot> old = std::exchange(slots_, Vector<Slot>(size_t{1} << bits));
  InStretches(slots_.size(), [&](size_t begin, size_t end) {
    std::memset(slots_.buffer().data() + begin * sizeof(Slot), 0xFF, (end - begin) * sizeof(Slot));
  });
  // Home is the hash's high bits, so this writes the new table in order too.
  InStretches(old.size(), [&](size_t begin, size_t end) {
    for (const Slot& slot : std::span(&old[begin], end - begin)) {
      if (slot.id != kNoRow) Add(slot.word, slot.id);
    }
  });
}

void WordTable::Add(uint64_t word, RowIndex id) {
  size_t at = Home(word);
  while (slots_[at].id != kNoRow) at = After(at);
  slots_[at] = {word, id};
}

RowIndex WordTable::FindByKey(uint64_t hash, std::span<const Column> keys, size_t row,
                              std::span<const Column> stored) const {
  for (size_t at = Home(hash);; at = After(at)) {
    const Slot slot = slots_[at];
    if (slot.id == kNoRow) return kNoRow;
    bool same = slot.word == hash;
    for (size_t k = 0; same && k < keys.size(); ++k)
      same = CompareRows(keys[k], row, stored[k], slot.id) == 0;
    if (same) return slot.id;
  }
}

Vector<RowIndex> FalseMatches(std::span<const Column> keys, std::span<const Column> stored,
                              Rows ids) {
  if (ids.empty()) return {};
  Vector<uint8_t> differs(ids.size(), 0);
  for (size_t k = 0; k < keys.size(); ++k) MarkDifferent(keys[k], stored[k], ids, differs.data());
  if (std::memchr(differs.data(), 1, differs.size()) == nullptr) return {};
  return TrueRows(Column::Of(TypeKind::kBool, differs));
}

}  // namespace bqemu
