#include "bqemu/column/grouped_rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "bqemu/column/key_table.h"

namespace bqemu {
namespace {

// Counting neighbours into one place would make each row wait for the one before.
GroupedRows GroupSortedRows(Rows ids, size_t groups) {
  GroupedRows grouped{Vector<RowIndex>(ids.size()), Vector<ArrayCell>(groups, {})};
  std::ranges::iota(grouped.rows, 0);
  ArrayCell* runs = grouped.groups.data();
  InStretches(ids.size(), [&](RowIndex begin, RowIndex end) {
    for (RowIndex row = begin; row < end; ++row) runs[ids[row]].offset = row + 1;
  });
  RowIndex begin = 0;
  for (ArrayCell& run : grouped.groups) {
    run = {begin, std::max(begin, run.offset) - begin};
    begin += run.length;
  }
  return grouped;
}

}  // namespace

GroupedRows GroupRows(Rows ids, size_t groups) {
  if (!ids.empty() && ids.back() != kNoRow && std::ranges::is_sorted(ids))
    return GroupSortedRows(ids, groups);
  GroupedRows grouped{.groups = Vector<ArrayCell>(groups, {})};
  ArrayCell* runs = grouped.groups.data();
  InStretches(ids.size(), [&](size_t begin, size_t end) {
    for (const RowIndex id : ids.subspan(begin, end - begin)) {
      if (id != kNoRow) ++runs[id].length;
    }
  });
  RowIndex total = 0;
  for (ArrayCell& run : grouped.groups) run = {std::exchange(total, total + run.length), 0};
  grouped.rows.resize(total);
  RowIndex* rows = grouped.rows.data();
  InStretches(ids.size(), [&](RowIndex begin, RowIndex end) {
    for (RowIndex row = begin; row < end; ++row) {
      if (ids[row] == kNoRow) continue;
      ArrayCell& run = runs[ids[row]];
      rows[run.offset + run.length++] = row;
    }
  });
  return grouped;
}

void ForEachKey(const Column& keys, const Batch& batch,
                absl::FunctionRef<void(int64_t, Batch)> visit) {
  KeyTable table({&keys.type(), 1}, batch.size);
  Vector<RowIndex> ids(batch.size);
  table.Insert({&keys, 1}, batch.size, ids.data());
  const GroupedRows grouped = GroupRows(ids, table.size());
  const Batch sorted = batch.Select(grouped.rows);
  for (size_t id = 0; id < table.size(); ++id) {
    visit(table.keys()[0].Get<int64_t>(id),
          sorted.Slice(grouped.groups[id].offset, grouped.groups[id].length));
  }
}

}  // namespace bqemu
