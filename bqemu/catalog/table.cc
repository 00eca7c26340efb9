#include "bqemu/catalog/table.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "bqemu/types/calendar.h"

namespace bqemu {
namespace {

constexpr size_t kKeptVersions = 200;
constexpr int64_t kKeptBytes = int64_t{64} << 20;

// Copies the newest versions into a chain of their own, so that the rest can be freed.
void Shorten(Table& table) {
  std::vector<const Table*> kept;
  for (const Table* old = table.previous.get();
       old != nullptr && kept.size() < kKeptVersions &&
       table.history_bytes - old->history_bytes <= kKeptBytes;
       old = old->previous.get()) {
    kept.push_back(old);
  }
  const int64_t freed_bytes = kept.empty() ? table.history_bytes : kept.back()->history_bytes;
  TablePtr chain;
  const auto link = [&](Table& version) {
    version.history_cut = true;
    version.history_length = chain == nullptr ? 0 : chain->history_length + 1;
    version.history_bytes -= freed_bytes;
    version.previous = chain;
  };
  for (auto old = kept.rbegin(); old != kept.rend(); ++old) {
    auto copy = std::make_shared<Table>(**old);
    link(*copy);
    chain = std::move(copy);
  }
  link(table);
}

}  // namespace

void Table::Succeed(const TablePtr& old, int64_t replaced_bytes) {
  const bool same_moment = old->modified >= modified;
  previous = same_moment ? old->previous : old;
  history_cut = old->history_cut;
  history_length = old->history_length + (same_moment ? 0 : 1);
  history_bytes = previous == nullptr ? 0 : old->history_bytes + replaced_bytes;
  if (history_length > 2 * kKeptVersions || history_bytes > 2 * kKeptBytes) Shorten(*this);
}

std::pair<size_t, size_t> Table::ExpiredPartitions(Timestamp now) const {
  const Value* days = FindOption(definition->options, "partition_expiration_days");
  if (days == nullptr || !definition->partitioning) return {0, 0};
  const PartitionSpec& spec = *definition->partitioning;
  const double lifetime = std::min(days->as_float64(), 1e6) * kMicrosPerDay;
  int64_t cutoff = now.micros - static_cast<int64_t>(lifetime);
  if (spec.column_kind == TypeKind::kDate) cutoff = FloorDiv(cutoff, kMicrosPerDay);
  const auto [first, last] = spec.Coverage();
  return {data.LowerBound(first),
          data.LowerBound(cutoff > last ? last : spec.KeyOf(std::max(cutoff, first)))};
}

std::vector<uint32_t> Table::LivePartitions(Timestamp now) const {
  const auto [first, end] = ExpiredPartitions(now);
  std::vector<uint32_t> live(data.partition_count());
  std::ranges::iota(live, 0);
  live.erase(live.begin() + static_cast<ptrdiff_t>(first),
             live.begin() + static_cast<ptrdiff_t>(std::max(first, end)));
  return live;
}

void Table::DropExpiredPartitions(Timestamp now) {
  for (auto [begin, end] = ExpiredPartitions(now); begin < end; --end)
    data.Put({data.partition(begin)->key});
}

TablePtr VersionAt(const TablePtr& table, Timestamp moment, Timestamp now) {
  const auto refuse = [&](std::string_view why) {
    FailAs(Reason::kInvalid, "Invalid snapshot time %d for table %s. %s",
           FloorDiv(moment.micros, 1000), table->definition->name.ToString(), why);
  };
  if (moment > now) refuse("Cannot read from the future");
  if (moment.micros < now.micros - kTimeTravelWindow)
    refuse("Time travel reaches back seven days at most");
  TablePtr version = table;
  while (version != nullptr && version->modified > moment) version = version->previous;
  if (version != nullptr) return version;
  if (table->history_cut)
    NotImplemented("time travel past a table's last 200 versions or 64 MiB of changes");
  refuse("Cannot read before the table was created");
  return nullptr;
}

}  // namespace bqemu
