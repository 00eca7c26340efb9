#pragma once

#include <cstddef>
#include <memory>

#include "bqemu/base/buffer.h"

namespace bqemu {

// Makes a standard container count towards the memory limit. Its items follow the Buffer that owns
// them.
template <typename T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <typename Other>
  BufferAllocator(BufferAllocator<Other> /*other*/) {}

  T* allocate(size_t count) {
    static_assert(alignof(T) <= sizeof(Buffer));
    Buffer buffer(sizeof(Buffer) + count * sizeof(T));
    auto* owner = buffer.data<Buffer>();
    return reinterpret_cast<T*>(std::construct_at(owner, std::move(buffer)) + 1);
  }

  void deallocate(T* items, size_t /*count*/) {
    const Buffer released = std::move(reinterpret_cast<Buffer*>(items)[-1]);
  }

  friend bool operator==(BufferAllocator, BufferAllocator) = default;
};

}  // namespace bqemu
