#pragma once

#include <memory_resource>
#include <new>
#include <utility>

namespace bqemu {

// Owns the nodes of a syntax tree, which point to one another freely. They are destroyed in a
// loop, so a deep tree needs no deep stack.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    while (last_ != nullptr) std::exchange(last_, last_->previous)->~Holder();
  }

  template <typename T>
  T* Make(T node) {
    auto* holder = new (memory_.allocate(sizeof(HolderOf<T>))) HolderOf<T>(std::move(node));
    holder->previous = std::exchange(last_, holder);
    return &holder->node;
  }

 private:
  struct Holder {
    virtual ~Holder() = default;
    Holder* previous = nullptr;
  };

  template <typename T>
  struct HolderOf final : Holder {
    explicit HolderOf(T&& value) : node(std::move(value)) {}
    T node;
  };

  std::pmr::monotonic_buffer_resource memory_;
  Holder* last_ = nullptr;
};

}  // namespace bqemu
