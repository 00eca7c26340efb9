#include "bqemu/exec/group_estimate.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "bqemu/column/compare.h"
#include "bqemu/column/key_table.h"
#include "bqemu/exec/stream.h"

namespace bqemu {
namespace {

// How many new keys `further_samples` like the one that gave `counts` would bring. In Fisher's
// model the keys' frequencies follow a gamma distribution, which the rarest keys tell: new keys
// soon run out if all are equally common, and go on coming if a few are far commoner.
double UnseenKeys(Rows counts, double further_samples) {
  const auto once = static_cast<double>(std::ranges::count(counts, 1));
  if (once == 0) return 0;
  const auto twice = static_cast<double>(std::ranges::count(counts, 2) + 1);
  const auto thrice = static_cast<double>(std::ranges::count(counts, 3));
  const double rate_of_rarest = 2 * twice / once;
  const double scale = std::clamp(3 * thrice / twice - rate_of_rarest, 0.001, 1.0);
  const double shape = rate_of_rarest / scale - 1;
  const double growth = std::log1p(scale * further_samples);
  return once / scale * (shape == 0 ? growth : -std::expm1(-shape * growth) / shape);
}

}  // namespace

double EstimateGroups(const std::array<std::span<const Batch>, 2>& samples,
                      std::span<const size_t> keys, size_t all_rows) {
  constexpr size_t kRowsOfEach = 12'288;
  std::optional<KeyTable> table;
  Vector<RowIndex> ids;
  size_t first_rows = 0;
  for (size_t s = 0; s < samples.size(); ++s) {
    const size_t enough = ids.size() + kRowsOfEach;
    for (const Batch& batch : samples[s]) {
      const Batch rows{batch.size, ColumnsAt(batch, keys)};
      if (!table) table.emplace(TypesOf(rows.columns), 2 * kRowsOfEach);
      table->Insert(rows.columns, rows.size, ids.Extend(rows.size));
      if (ids.size() >= enough) break;
    }
    if (s == 0) first_rows = ids.size();
  }
  if (ids.empty()) return 1;
  Vector<RowIndex> counts(table->size(), 0);
  for (const RowIndex id : Rows(ids).first(first_rows)) ++counts[id];
  const Buffer first_counts = Buffer::Copy(Rows(counts));
  for (const RowIndex id : Rows(ids).subspan(first_rows)) ++counts[id];
  size_t recurring = 0;
  size_t shared = 0;
  for (size_t id = 0; id < counts.size(); ++id) {
    const RowIndex in_first = first_counts.data<RowIndex>()[id];
    recurring += in_first > 1 ? 1 : 0;
    shared += in_first > 0 && counts[id] > in_first ? 1 : 0;
  }
  const double samples_in_all = std::max(1.0, static_cast<double>(all_rows) / ids.size());
  const auto seen = static_cast<double>(table->size());
  const double groups = seen + UnseenKeys(counts, samples_in_all - 1);
  // Keys that recur within a piece but not across two, such as days, go on changing.
  const bool drifts = first_rows < ids.size() && 16 * shared < recurring;
  return std::min(static_cast<double>(all_rows), drifts ? groups * samples_in_all : groups);
}

}  // namespace bqemu
