#include "bqemu/base/memory_pool.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <sys/mman.h>

#include "bqemu/base/error.h"
#include "bqemu/base/machine.h"
#include "bqemu/base/spare_buffers.h"
#include "bqemu/base/text.h"

namespace bqemu {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kLargestSlabBlock = kHugePage / 2;
constexpr size_t kAlwaysKept = size_t{256} << 20;

// A huge page is zeroed whole at its first use, which a small job would not earn back.
constexpr size_t kHugePagesFrom = size_t{2} << 20;

thread_local const std::shared_ptr<MemoryPool>* current_pool = nullptr;

size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

std::byte* MapAligned(size_t size, bool huge_pages) {
  void* mapped =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    FailAs(Reason::kResourcesExceeded, "Resources exceeded during query execution: out of memory");
  }
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t lead = RoundUp(address, kHugePage) - address;
  std::byte* start = static_cast<std::byte*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(start + size, kHugePage - lead);
  if (huge_pages) madvise(start, size, MADV_HUGEPAGE);
  return start;
}

}  // namespace

MemoryPool::~MemoryPool() {
  for (const Region region : idle_) munmap(region.start, region.size);
  for (const auto& [start, slab] : slabs_) munmap(start, kHugePage);
}

size_t MemoryPool::BlockSize(size_t bytes) {
  const size_t size = RoundUp(bytes, std::bit_floor(bytes) / 4);
  return size > kLargestSlabBlock ? RoundUp(size, kHugePage) : size;
}

std::byte* MemoryPool::Allocate(size_t block_size) {
  const std::lock_guard lock(mutex_);
  MakeRoomFor(block_size);
  std::byte* block = nullptr;
  if (block_size > kLargestSlabBlock) {
    block = TakeRegion(block_size);
  } else {
    std::vector<Slab*>& with_room = slabs_with_room_[block_size];
    if (with_room.empty()) {
      auto slab = std::make_unique<Slab>(Slab{TakeRegion(kHugePage), kHugePage / block_size});
      for (size_t i = slab->blocks; i-- > 0;) slab->free.push_back(slab->start + i * block_size);
      with_room.push_back(slab.get());
      slabs_[with_room.back()->start] = std::move(slab);
    }
    std::vector<std::byte*>& free = with_room.back()->free;
    block = free.back();
    free.pop_back();
    if (free.empty()) with_room.pop_back();
  }
  used_ += block_size;
  return block;
}

void MemoryPool::Free(std::byte* block, size_t block_size) {
  const std::lock_guard lock(mutex_);
  used_ -= block_size;
  if (block_size > kLargestSlabBlock) {
    KeepRegion({block, block_size});
    return;
  }
  const auto entry = slabs_.find(block - reinterpret_cast<uintptr_t>(block) % kHugePage);
  Slab& slab = *entry->second;
  std::vector<Slab*>& with_room = slabs_with_room_[block_size];
  if (slab.free.empty()) with_room.push_back(&slab);
  slab.free.push_back(block);
  if (slab.free.size() == slab.blocks && with_room.size() > 1) {
    std::erase(with_room, &slab);
    KeepRegion({slab.start, kHugePage});
    slabs_.erase(entry);
  }
}

void MemoryPool::Charge(size_t bytes) {
  const std::lock_guard lock(mutex_);
  MakeRoomFor(bytes);
  used_ += bytes;
}

void MemoryPool::Refund(size_t bytes) {
  const std::lock_guard lock(mutex_);
  used_ -= bytes;
}

size_t MemoryPool::used_bytes() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

size_t MemoryPool::peak_bytes() const {
  const std::lock_guard lock(mutex_);
  return recent_peak_;
}

void MemoryPool::ResetPeak() {
  const std::lock_guard lock(mutex_);
  recent_peak_ = used_;
}

void MemoryPool::MakeRoomFor(size_t bytes) {
  if (limit_ == 0) limit_ = AvailableMemoryBytes() / 5 * 4;
  if (used_ + bytes > limit_) {
    FailAs(Reason::kResourcesExceeded,
           "Resources exceeded during query execution: the tables and running statements need more "
           "than the memory limit of %s",
           FormatBytes(static_cast<int64_t>(limit_)));
  }
  recent_peak_ = std::max(recent_peak_, used_ + bytes);
  peak_ = std::max(peak_, recent_peak_);
}

std::byte* MemoryPool::TakeRegion(size_t size) {
  // The smallest idle region that is large enough, and the newest of those.
  auto best = idle_.rend();
  for (auto it = idle_.rbegin(); it != idle_.rend(); ++it) {
    if (it->size >= size && (best == idle_.rend() || it->size < best->size)) best = it;
    if (it->size == size) break;
  }
  if (best != idle_.rend()) {
    std::byte* start = best->start;
    *best = {start + size, best->size - size};
    if (best->size == 0) idle_.erase(std::next(best).base());
    idle_bytes_ -= size;
    return start;
  }
  // Idle memory must not raise the process's peak.
  while (!idle_.empty() && used_ + size + idle_bytes_ > peak_ + peak_ / 4) {
    munmap(idle_.back().start, idle_.back().size);
    idle_bytes_ -= idle_.back().size;
    idle_.pop_back();
  }
  return MapAligned(size, peak_ >= kHugePagesFrom);
}

void MemoryPool::KeepRegion(Region region) {
  if (idle_bytes_ + region.size > std::max(kAlwaysKept, 2 * used_)) {
    munmap(region.start, region.size);
    return;
  }
  idle_.push_back(region);
  idle_bytes_ += region.size;
}

MemoryPool::Scope::Scope(const std::shared_ptr<MemoryPool>* pool) : outer_(current_pool) {
  LeaveCurrentPool();
  current_pool = pool;
}

MemoryPool::Scope::~Scope() {
  LeaveCurrentPool();
  current_pool = outer_;
}

const std::shared_ptr<MemoryPool>* MemoryPool::Current() { return current_pool; }

}  // namespace bqemu
