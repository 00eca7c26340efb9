#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "bqemu/base/interruption.h"

namespace bqemu {

class MemoryPool;

// A counted reference into a block of uninitialized memory, aligned to 16 bytes. Whoever allocates
// a block fills it; once shared, what was written does not change.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t bytes);
  Buffer(const Buffer& other) : block_(other.block_), data_(other.data_) {
    if (block_ != nullptr) block_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Buffer(Buffer&& other) noexcept
      : block_(std::exchange(other.block_, nullptr)), data_(std::exchange(other.data_, nullptr)) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(block_, other.block_);
    std::swap(data_, other.data_);
    return *this;
  }
  ~Buffer() {
    if (block_ != nullptr) Release();
  }

  template <typename T>
  static Buffer Of(size_t count) {
    return Buffer(count * sizeof(T));
  }
  static Buffer Filled(size_t bytes, int byte);
  template <typename T>
  static Buffer Copy(std::span<const T> items) {
    Buffer copy(items.size_bytes());
    std::ranges::copy(items, copy.data<T>());
    return copy;
  }

  explicit operator bool() const { return block_ != nullptr; }

  template <typename T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(data_);
  }

  bool SharesBlockWith(const Buffer& other) const { return block_ == other.block_; }

  // The same block from `bytes` further on. An empty buffer stays empty.
  Buffer Advanced(size_t bytes) const {
    Buffer advanced = *this;
    if (block_ != nullptr) advanced.data_ += bytes;
    return advanced;
  }

 private:
  struct alignas(16) Block {
    std::atomic<size_t> references = 1;
    std::shared_ptr<MemoryPool> pool;  // Where `size` bytes are counted, if any are.
    std::byte* memory = nullptr;       // Null if the memory follows this header.
    size_t size = 0;
  };

  void Release();

  Block* block_ = nullptr;
  std::byte* data_ = nullptr;
};

// As memcpy, for so many bytes that it may have to be interrupted.
void CopyBytes(void* to, const void* from, size_t bytes);

// A vector of plain values in a Buffer: it draws on the memory pool, leaves new items
// uninitialized, and gives its memory to a column without a copy.
template <typename T>
  requires std::is_trivially_copyable_v<T>
class Vector {
 public:
  Vector() = default;
  explicit Vector(size_t size) { resize(size); }
  Vector(size_t size, T value) { resize(size, value); }
  Vector(Vector&& other) noexcept
      : buffer_(std::move(other.buffer_)),
        size_(std::exchange(other.size_, 0)),
        capacity_(std::exchange(other.capacity_, 0)) {}
  Vector& operator=(Vector&& other) noexcept {
    buffer_ = std::move(other.buffer_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return buffer_.data<T>(); }
  const T* data() const { return buffer_.data<T>(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }
  T& back() { return data()[size_ - 1]; }
  const Buffer& buffer() const { return buffer_; }

  void reserve(size_t capacity) {
    if (capacity > capacity_) Reallocate(capacity);
  }
  void resize(size_t size) {
    if (size > capacity_) Reallocate(std::max(size, 2 * capacity_));
    size_ = size;
  }
  void resize(size_t size, T value) {
    const size_t old_size = size_;
    resize(size);
    InStretches(size - std::min(size, old_size),
                [added = data() + old_size, value](size_t begin, size_t end) {
                  std::fill(added + begin, added + end, value);
                });
  }
  void clear() { size_ = 0; }
  void push_back(T value) { *Extend(1) = value; }
  void append(std::span<const T> items) { std::ranges::copy(items, Extend(items.size())); }

  // Adds `count` uninitialized items and returns the first.
  T* Extend(size_t count) {
    resize(size_ + count);
    return end() - count;
  }

 private:
  [[gnu::noinline]] void Reallocate(size_t capacity) {
    Buffer larger = Buffer::Of<T>(capacity);
    if (size_ > 0) CopyBytes(larger.data(), data(), size_ * sizeof(T));
    buffer_ = std::move(larger);
    capacity_ = capacity;
  }

  Buffer buffer_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace bqemu
