#include "bqemu/column/key_table.h"

#include <algorithm>
#include <bit>

#include "bqemu/column/compare.h"
#include "bqemu/column/hash.h"

namespace bqemu {
namespace {

// An array may have this many entries for each row, which is still less memory than hashing. After
// joins an estimate may be far too high, so a large one counts only once `keys` bear it out.
int DenseBits(size_t expected_rows, size_t keys) {
  constexpr size_t kTrusted = (size_t{1} << 21) - 1;
  constexpr int kAlways = 8;
  constexpr int kNever = 30;
  const size_t rows = std::max(std::min(expected_rows, std::max(kTrusted, 64 * keys)), keys);
  return std::clamp(static_cast<int>(std::bit_width(rows)) + 2, kAlways, kNever);
}

std::vector<Column> DecodeAll(std::span<const Column> keys) {
  return Batch{keys[0].size(), {keys.begin(), keys.end()}}.Decoded().columns;
}

}  // namespace

KeyTable::KeyTable(std::span<const Type> types, size_t expected_rows)
    : expected_rows_(expected_rows) {
  if (std::ranges::all_of(types, KeyPacker::Supports)) packer_.emplace(types.size());
  builders_.reserve(types.size());
  for (const Type& type : types) stored_.push_back(builders_.emplace_back(type).Finish());
}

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

  for (const RowIndex row : FalseMatches(keys, stored_, {ids, rows})) {
    ids[row] = hashed_.FindByKey(words[row], keys, row, stored_);
    if (ids[row] != kNoRow) continue;
    ids[row] = static_cast<RowIndex>(size_);
    hashed_.Add(words[row], ids[row]);
    Store(keys, {&row, 1});
    new_rows.push_back(row);
  }
  return new_rows;
}

Vector<uint64_t> KeyTable::WordsFor(std::span<const Column> keys, size_t rows) {
  if (packer_) {
    Vector<uint64_t> words(rows);
    const int dense_bits = DenseBits(expected_rows_, size_);
    if (size_ > 0 && packer_->Pack(keys, rows, words.data())) {
      if (!is_dense() && packer_->bits() <= dense_bits) Reindex();
      return words;
    }
    if (!packer_->Widen(keys, dense_bits)) packer_.reset();
    Reindex();
    if (packer_ && packer_->Pack(keys, rows, words.data())) return words;
  }
  return HashRows(keys, rows);
}

void KeyTable::Reindex() {
  array_ = {};
  hashed_ = {};
  Vector<uint64_t> words(size_);
  if (packer_) {
    packer_->Pack(stored_, size_, words.data());
  } else {
    words = HashRows(stored_, size_);
  }
  if (packer_ && packer_->bits() <= DenseBits(expected_rows_, size_)) {
    array_.resize(size_t{1} << packer_->bits(), kNoRow);
    InStretches(size_, [&](RowIndex begin, RowIndex end) {
      for (RowIndex id = begin; id < end; ++id) array_[words[id]] = id;
    });
    return;
  }
  ReserveHashed(size_);
  for (RowIndex id = 0; id < size_; ++id) {
    Pace(id);
    hashed_.Add(words[id], id);
  }
}

// A large table that has had to grow will go on growing, so it takes long steps.
void KeyTable::ReserveHashed(size_t keys) {
  if (hashed_.HasRoomFor(keys)) return;
  hashed_.Resize(keys < 4096 ? keys : std::max(keys, std::min(8 * size_, 3 * expected_rows_ / 4)));
}

size_t KeyTable::InsertDense(std::span<const uint64_t> words, RowIndex* ids, RowIndex* new_rows) {
  RowIndex* array = array_.data();
  const auto first_id = static_cast<RowIndex>(size_);
  RowIndex added = 0;
  // Where new keys are rare, a branch costs less than a write for each row.
  constexpr size_t kTried = 32;
  const bool is_settled =
      words.size() > kTried && std::ranges::count(words.first(kTried), kNoRow,
                                                  [=](uint64_t word) { return array[word]; }) <= 1;
  InStretches(words.size(), [&](RowIndex begin, RowIndex end) {
    RowIndex count = added;
    for (RowIndex row = begin; is_settled && row < end; ++row) {
      RowIndex& entry = array[words[row]];
      if (entry == kNoRow) [[unlikely]] {
        entry = first_id + count;
        new_rows[count++] = row;
      }
      ids[row] = entry;
    }
    for (RowIndex row = begin; !is_settled && row < end; ++row) {
      RowIndex& entry = array[words[row]];
      const RowIndex found = entry;
      ids[row] = entry = std::min(found, first_id + count);
      new_rows[count] = row;
      count += found == kNoRow ? 1 : 0;
    }
    added = count;
  });
  return added;
}

size_t KeyTable::InsertHashed(std::span<const uint64_t> words, RowIndex* ids, RowIndex* new_rows) {
  ReserveHashed(size_ + words.size());
  size_t added = 0;
  hashed_.Insert(words, ids, [&added, new_rows, first_id = size_](RowIndex row) {
    new_rows[added] = row;
    return static_cast<RowIndex>(first_id + added++);
  });
  return added;
}

void KeyTable::Store(std::span<const Column> keys, Rows rows) {
  if (rows.empty()) return;
  for (size_t k = 0; k < keys.size(); ++k) {
    // A key that has been one constant all along is not written out. That takes a type whose equal
    // values are the same, as 0.0 and -0.0 are not.
    const bool was_constant = size_ == 0 || stored_[k].is_constant();
    if (was_constant && keys[k].is_constant() &&
        (size_ == 0 ||
         (KeyPacker::Supports(keys[k].type()) && CompareRows(stored_[k], 0, keys[k], 0) == 0))) {
      stored_[k] = (size_ == 0 ? keys[k] : stored_[k]).Repeat(0, size_ + rows.size());
      continue;
    }
    if (was_constant) builders_[k].Append(stored_[k]);
    builders_[k].AppendRows(keys[k], rows);
    stored_[k] = builders_[k].Finish();
  }
  size_ += rows.size();
}

void KeyTable::Find(std::span<const Column> keys, size_t rows, RowIndex* ids) const {
  if (size_ == 0 || rows == 0) {
    std::fill_n(ids, rows, kNoRow);
    return;
  }
  if (std::ranges::any_of(keys, &Column::is_dictionary)) return Find(DecodeAll(keys), rows, ids);
  Vector<uint64_t> words = packer_ ? Vector<uint64_t>(rows) : HashRows(keys, rows);
  Vector<uint8_t> outside(packer_ ? rows : 0, 0);
  if (packer_) packer_->Pack(keys, rows, words.data(), outside.data());
  for (size_t row = 0; row < rows; ++row) {
    ids[row] = packer_ && outside[row] != 0 ? kNoRow
               : is_dense()                 ? array_[words[row]]
                                            : hashed_.Find(words[row]);
  }
  if (packer_) return;
  for (const RowIndex row : FalseMatches(keys, stored_, {ids, rows}))
    ids[row] = hashed_.FindByKey(words[row], keys, row, stored_);
}

}  // namespace bqemu
