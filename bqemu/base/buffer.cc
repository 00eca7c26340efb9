#include "bqemu/base/buffer.h"

#include <array>
#include <new>

#include <sanitizer/asan_interface.h>

#include "bqemu/base/memory_pool.h"
#include "bqemu/base/spare_buffers.h"

namespace bqemu {
namespace {

constexpr size_t kLargestSpare = size_t{64} << 10;
constexpr size_t kLongCopy = size_t{4} << 20;

// All are from the thread's current pool.
struct Spares {
  struct Spare {
    std::byte* memory;
    size_t size;
  };

  std::byte* Take(size_t size) {
    for (size_t i = count; i-- > 0;) {
      if (blocks[i].size != size) continue;
      std::swap(blocks[i], blocks[--count]);
      return blocks[count].memory;
    }
    return nullptr;
  }

  bool Keep(std::byte* memory, size_t size) {
    if (size > kLargestSpare || count == blocks.size()) return false;
    blocks[count++] = {memory, size};
    return true;
  }

  std::array<Spare, 24> blocks;
  size_t count;
};

thread_local constinit Spares spares{};

// Counting every small block would take a lock each time. Instead, the one that completes a sample
// is charged for all of it. The size is odd, so that it falls in step with no pattern of requests.
constexpr size_t kSample = (size_t{128} << 10) - 1;
thread_local constinit size_t unsampled_bytes = 0;

bool CompletesSample(size_t bytes) {
  constexpr size_t kOverhead = 128;  // Its header, the allocator's, and the column that holds it.
  unsampled_bytes += bytes + kOverhead;
  if (unsampled_bytes < kSample) return false;
  unsampled_bytes -= kSample;
  return true;
}

}  // namespace

void LeaveCurrentPool() {
  unsampled_bytes = 0;
  while (spares.count > 0) {
    const auto [memory, size] = spares.blocks[--spares.count];
    (*MemoryPool::Current())->Free(memory, size);
  }
}

void CopyBytes(void* to, const void* from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kLongCopy) {
    if (done > 0) CheckInterruption();
    std::memcpy(static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(from) + done,
                std::min(bytes - done, kLongCopy));
  }
}

Buffer::Buffer(size_t bytes) {
  const bool is_small = bytes < MemoryPool::kSmallestBlock;
  const std::shared_ptr<MemoryPool>* pool =
      !is_small || CompletesSample(bytes) ? MemoryPool::Current() : nullptr;
  if (is_small || pool == nullptr) {
    if (pool != nullptr) (*pool)->Charge(kSample);
    block_ = new (::operator new(sizeof(Block) + bytes))
        Block{.pool = pool == nullptr ? nullptr : *pool, .size = kSample};
    data_ = reinterpret_cast<std::byte*>(block_ + 1);
    return;
  }
  if (bytes > kLongCopy) CheckInterruption();
  const size_t size = MemoryPool::BlockSize(bytes);
  data_ = spares.Take(size);
  if (data_ == nullptr) data_ = (*pool)->Allocate(size);
  ASAN_POISON_MEMORY_REGION(data_, size);
  ASAN_UNPOISON_MEMORY_REGION(data_, bytes);
  block_ = new (::operator new(sizeof(Block))) Block{.pool = *pool, .memory = data_, .size = size};
}

Buffer Buffer::Filled(size_t bytes, int byte) {
  Buffer buffer(bytes);
  InStretches(bytes, [&](size_t begin, size_t end) {
    std::memset(buffer.data() + begin, byte, end - begin);
  });
  return buffer;
}

void Buffer::Release() {
  // The only owner needs no atomic write.
  if (block_->references.load(std::memory_order_acquire) != 1 &&
      block_->references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  if (block_->memory != nullptr) {
    ASAN_POISON_MEMORY_REGION(block_->memory, block_->size);
    const std::shared_ptr<MemoryPool>* current = MemoryPool::Current();
    if (current == nullptr || *current != block_->pool ||
        !spares.Keep(block_->memory, block_->size))
      block_->pool->Free(block_->memory, block_->size);
  } else if (block_->pool != nullptr) {
    block_->pool->Refund(block_->size);
  }
  block_->~Block();
  ::operator delete(block_);
}

}  // namespace bqemu
