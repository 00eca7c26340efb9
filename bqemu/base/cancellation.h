#pragma once

#include <atomic>

namespace bqemu {

// Lets one thread stop a script that another is running.
class Cancellation {
 public:
  // Safe to call from any thread or a signal handler.
  void Request() { requested_.store(true, std::memory_order_relaxed); }
  void Withdraw() { requested_.store(false, std::memory_order_relaxed); }
  bool requested() const { return requested_.load(std::memory_order_relaxed); }

 private:
  std::atomic<bool> requested_ = false;
};

}  // namespace bqemu
