#include "bqemu/storage/chunk_writer.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "bqemu/column/grouped_rows.h"

namespace bqemu {
namespace {

Column PartitionKeys(const ColumnLayout& layout, const PartitionSpec& spec, const Batch& batch) {
  return spec.KeysOf(
      batch.columns[std::ranges::find(layout.slots, spec.slot) - layout.slots.begin()]);
}

}  // namespace

void ChunkWriter::Add(Batch batch) {
  if (batch.size == 0) return;
  if (!spec_) return AddTo(kWholeTable, std::move(batch));
  if (mixed_.rows == 0) {
    const Column keys = PartitionKeys(layout_, *spec_, batch);
    if (keys.is_constant()) return AddTo(keys.Get<int64_t>(0), std::move(batch));
  }
  mixed_.rows += batch.size;
  mixed_.batches.push_back(std::move(batch));
  if (mixed_.rows >= kChunkRows) SplitMixed();
}

void ChunkWriter::SplitMixed() {
  const Batch batch = Concatenate(layout_.types, std::exchange(mixed_, {}).batches);
  ForEachKey(PartitionKeys(layout_, *spec_, batch), batch,
             [&](PartitionKey key, Batch rows) { AddTo(key, std::move(rows)); });
}

void ChunkWriter::AddTo(PartitionKey key, Batch batch) {
  Pending& pending = pending_[key];
  while (pending.rows + batch.size >= kChunkRows) {
    const size_t taken = kChunkRows - pending.rows;
    pending.batches.push_back(batch.Slice(0, taken));
    written_[key].push_back(Chunk::Make(layout_, std::exchange(pending, {}).batches));
    batch = batch.Slice(taken, batch.size - taken);
  }
  if (batch.size == 0) return;
  pending.rows += batch.size;
  pending.batches.push_back(std::move(batch));
}

ChunksByPartition ChunkWriter::Finish() {
  if (mixed_.rows > 0) SplitMixed();
  for (const auto& [key, pending] : std::exchange(pending_, {})) {
    if (pending.rows > 0) written_[key].push_back(Chunk::Make(layout_, pending.batches));
  }
  return std::exchange(written_, {});
}

void CoalesceChunks(const ColumnLayout& layout, std::vector<ChunkPtr>& chunks) {
  // Merging costs more than it saves until a few small chunks have gathered.
  constexpr size_t kFewest = 8;
  constexpr size_t kSmall = kChunkRows / 4;
  std::vector<ChunkPtr> merged;  // From the last to the first.
  merged.reserve(chunks.size());
  for (size_t end = chunks.size(), begin = 0; end > 0; end = begin) {
    begin = end - 1;
    size_t rows = chunks[begin]->size;
    while (begin > 0 && chunks[end - 1]->size < kSmall) {
      const size_t more = chunks[begin - 1]->size;
      if (more >= kSmall || more > 2 * rows || rows + more > kChunkRows) break;
      rows += more;
      --begin;
    }
    if (end - begin < kFewest && rows < kSmall) {
      begin = end - 1;
    }
    if (end - begin == 1) {
      merged.push_back(std::move(chunks[begin]));
      continue;
    }
    std::vector<Batch> batches;
    batches.reserve(end - begin);
    for (size_t i = begin; i < end; ++i) batches.push_back(chunks[i]->Read(layout));
    merged.push_back(Chunk::Make(layout, batches));
  }
  chunks.assign_range(merged | std::views::reverse | std::views::as_rvalue);
}

}  // namespace bqemu
