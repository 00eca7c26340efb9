#include "bqemu/storage/table_data.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bqemu {
namespace {

constexpr size_t kPageCapacity = 96;

PartitionKey KeyOf(const PartitionPtr& partition) { return partition->key; }

}  // namespace

size_t Partition::CountRows() const {
  size_t rows = 0;
  for (const ChunkPtr& chunk : chunks) rows += chunk->size;
  return rows;
}

int64_t Partition::LeafBytes(ColumnSlot slot, size_t leaf) const {
  int64_t bytes = 0;
  for (const ChunkPtr& chunk : chunks) {
    if (const StoredColumn* column = chunk->Find(slot)) bytes += column->leaf_bytes[leaf];
  }
  return bytes;
}

int64_t Partition::LogicalBytes(const ColumnLayout& layout) const {
  int64_t bytes = 0;
  for (size_t i = 0; i < layout.slots.size(); ++i) {
    for (size_t leaf = CountLeaves(layout.types[i]); leaf-- > 0;) {
      bytes += LeafBytes(layout.slots[i], leaf);
    }
  }
  return bytes;
}

const PartitionPtr& TableData::partition(size_t index) const {
  const Page& page = *std::ranges::upper_bound(pages_, index, {}, &Page::end);
  return (*page.partitions)[index - (page.end - page.partitions->size())];
}

size_t TableData::LowerBound(PartitionKey key) const {
  const auto page = std::ranges::lower_bound(
      pages_, key, {}, [](const Page& candidate) { return candidate.partitions->back()->key; });
  if (page == pages_.end()) return partition_count();
  const std::vector<PartitionPtr>& partitions = *page->partitions;
  return page->end - (partitions.end() - std::ranges::lower_bound(partitions, key, {}, KeyOf));
}

const Partition* TableData::Find(PartitionKey key) const {
  const size_t index = LowerBound(key);
  if (index == partition_count() || partition(index)->key != key) return nullptr;
  return partition(index).get();
}

void TableData::Put(Partition partition) {
  auto page = std::ranges::upper_bound(pages_, LowerBound(partition.key), {}, &Page::end);
  std::vector<PartitionPtr> partitions;
  if (!pages_.empty()) {
    if (page == pages_.end()) --page;
    partitions = *page->partitions;
    page = pages_.erase(page);
  }

  auto at = std::ranges::lower_bound(partitions, partition.key, {}, KeyOf);
  if (at != partitions.end() && (*at)->key == partition.key) {
    rows_ -= (*at)->CountRows();
    at = partitions.erase(at);
  }
  if (!partition.chunks.empty()) {
    rows_ += partition.CountRows();
    partitions.insert(at, std::make_shared<const Partition>(std::move(partition)));
  }

  const auto insert_page = [&](std::vector<PartitionPtr> content) {
    page = pages_.insert(
        page, {std::make_shared<const std::vector<PartitionPtr>>(std::move(content)), 0});
  };
  if (partitions.size() > kPageCapacity) {
    insert_page({partitions.begin() + kPageCapacity / 2, partitions.end()});
    partitions.resize(kPageCapacity / 2);
  }
  if (!partitions.empty()) insert_page(std::move(partitions));
  size_t end = 0;
  for (Page& each : pages_) each.end = end += each.partitions->size();
}

int64_t TableData::LogicalBytes(const ColumnLayout& layout) const {
  int64_t bytes = 0;
  for (const Page& page : pages_) {
    for (const PartitionPtr& partition : *page.partitions) bytes += partition->LogicalBytes(layout);
  }
  return bytes;
}

}  // namespace bqemu
