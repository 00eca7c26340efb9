#include "bqemu/column/hash.h"

#include <bit>
#include <cmath>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace bqemu {
namespace {

constexpr uint64_t kNullBits = 0x6A09E667F3BCC909;

uint64_t Chain(uint64_t hash, uint64_t bits) { return MixBits((hash + 0xBB67AE8584CAA73B) ^ bits); }

uint64_t Bits(bool x) { return x ? 1 : 0; }
uint64_t Bits(int64_t x) { return static_cast<uint64_t>(x); }
uint64_t Bits(double x) { return std::isnan(x) ? 1 : std::bit_cast<uint64_t>(x + 0.0); }
uint64_t Bits(Int128 x) {
  return Chain(0, static_cast<uint64_t>(x >> 64)) + static_cast<uint64_t>(x);
}
uint64_t Bits(Numeric x) { return Bits(x.scaled); }
uint64_t Bits(Interval x) { return Bits(x.TotalMicros()); }
uint64_t Bits(Range x) { return Chain(0, Bits(x.start)) + Bits(x.end); }
uint64_t Bits(const BigNumeric& x) { return XXH3_64bits(x.words.data(), sizeof x.words); }

uint64_t Bits(const TextCell& x) {
  return x.is_inline() ? Chain(0, x.head()) + x.tail() : XXH3_64bits(x.view().data(), x.size());
}

void HashInto(const Column& column, uint64_t* hashes);

void HashArraysInto(const Column& arrays, uint64_t* hashes) {
  Vector<RowIndex> element_rows;
  for (size_t row = 0; row < arrays.size(); ++row) {
    const ArrayCell array = arrays.Get<ArrayCell>(row);
    for (RowIndex i = 0; i < array.length; ++i) element_rows.push_back(array.offset + i);
  }
  const Column elements = arrays.elements().Gather(element_rows);
  const Vector<uint64_t> element_hashes = HashRows({&elements, 1}, elements.size());
  const uint64_t* next = element_hashes.data();
  for (size_t row = 0; row < arrays.size(); ++row) {
    const RowIndex length = arrays.Get<ArrayCell>(row).length;
    hashes[row] = Chain(hashes[row], length);
    for (RowIndex i = 0; i < length; ++i) hashes[row] = Chain(hashes[row], *next++);
  }
}

void HashInto(const Column& column, uint64_t* hashes) {
  if (column.is_dictionary()) return HashInto(column.Decoded(), hashes);
  if (column.type().is_array()) return HashArraysInto(column, hashes);
  if (column.type().is_struct()) {
    for (size_t i = 0; i < column.field_slots().size(); ++i) HashInto(column.Field(i), hashes);
    return;
  }
  VisitScalarCell(column.type().kind(), [&]<typename Cell>(Cell) {
    const CellReader<Cell> cells = column.Read<Cell>();
    for (size_t row = 0, size = column.size(); row < size; ++row) {
      if constexpr (std::is_same_v<Cell, TextCell>) {
        // After a shuffle or a join, neighbouring rows' text lies far apart.
        constexpr size_t kAhead = 16;
        if (row + kAhead < size) __builtin_prefetch(cells[row + kAhead].view().data());
      }
      hashes[row] = Chain(hashes[row], cells.IsNull(row) ? kNullBits : Bits(cells[row]));
    }
  });
}

}  // namespace

void HashRows(std::span<const Column> columns, size_t size, uint64_t* hashes) {
  InStretches(size, [&](size_t begin, size_t end) {
    std::fill(hashes + begin, hashes + end, 0);
    for (const Column& column : columns) HashInto(column.Slice(begin, end - begin), hashes + begin);
  });
}

Vector<uint64_t> HashRows(std::span<const Column> columns, size_t size) {
  Vector<uint64_t> hashes(size);
  HashRows(columns, size, hashes.data());
  return hashes;
}

}  // namespace bqemu
