#include "bqemu/base/buffer.h"

#include <new>

#include "bqemu/base/memory_pool.h"

namespace bqemu {

Buffer::Buffer(size_t bytes) {
  const std::shared_ptr<MemoryPool>* pool =
      bytes >= MemoryPool::kSmallestBlock ? MemoryPool::Current() : nullptr;
  if (pool == nullptr) {
    block_ = new (::operator new(sizeof(Block) + bytes)) Block;
    data_ = reinterpret_cast<std::byte*>(block_ + 1);
    return;
  }
  const size_t size = MemoryPool::BlockSize(bytes);
  data_ = (*pool)->Allocate(size);
  block_ = new (::operator new(sizeof(Block))) Block{.pool = *pool, .memory = data_, .size = size};
}

Buffer Buffer::Filled(size_t bytes, int byte) {
  Buffer buffer(bytes);
  std::memset(buffer.data(), byte, bytes);
  return buffer;
}

void Buffer::Release() {
  // The only owner needs no atomic write.
  if (block_->references.load(std::memory_order_acquire) != 1 &&
      block_->references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  if (block_->pool != nullptr) block_->pool->Free(block_->memory, block_->size);
  block_->~Block();
  ::operator delete(block_);
}

}  // namespace bqemu
