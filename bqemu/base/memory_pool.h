#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include <absl/container/flat_hash_map.h>

namespace bqemu {

// The source of a database's large buffers. It hands freed blocks out again without zeroing them,
// where the system allocator would give them to the kernel and fault them back in page by page.
class MemoryPool {
 public:
  static constexpr size_t kSmallestBlock = size_t{8} << 10;

  // Allocate fails rather than go past `limit`. Zero means four fifths of what the machine allows.
  explicit MemoryPool(size_t limit) : limit_(limit) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  // The block size that serves a request for `bytes`: at most a quarter more.
  static size_t BlockSize(size_t bytes);

  std::byte* Allocate(size_t block_size);
  void Free(std::byte* block, size_t block_size);

  // The same for memory that comes from elsewhere: only the count changes.
  void Charge(size_t bytes);
  void Refund(size_t bytes);

  size_t used_bytes() const;
  size_t peak_bytes() const;
  void ResetPeak();

  // Makes a pool the one that this thread's buffers come from, for as long as it lives.
  class Scope {
   public:
    explicit Scope(const std::shared_ptr<MemoryPool>* pool);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const std::shared_ptr<MemoryPool>* outer_;
  };

  // Null outside any Scope.
  static const std::shared_ptr<MemoryPool>* Current();

 private:
  // One huge page, cut into blocks of one size.
  struct Slab {
    std::byte* start = nullptr;
    size_t blocks = 0;
    std::vector<std::byte*> free;
  };
  struct Region {
    std::byte* start;
    size_t size;
  };

  void MakeRoomFor(size_t bytes);
  std::byte* TakeRegion(size_t size);
  void KeepRegion(Region region);

  mutable std::mutex mutex_;
  size_t limit_;
  size_t used_ = 0;
  size_t peak_ = 0;
  size_t recent_peak_ = 0;  // Since ResetPeak.
  size_t idle_bytes_ = 0;
  std::vector<Region> idle_;
  absl::flat_hash_map<std::byte*, std::unique_ptr<Slab>> slabs_;
  absl::flat_hash_map<size_t, std::vector<Slab*>> slabs_with_room_;  // By block size.
};

}  // namespace bqemu
