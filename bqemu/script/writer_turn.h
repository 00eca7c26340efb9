#pragma once

#include <chrono>
#include <mutex>

#include "bqemu/base/interruption.h"

namespace bqemu {

// While one session has the turn, no other commits to the database.
class WriterTurn {
 public:
  explicit WriterTurn(std::timed_mutex& writers) : lock_(writers, std::defer_lock) {}

  bool is_taken() const { return lock_.owns_lock(); }

  // Waits for it, unless the job is interrupted first.
  void Take() {
    while (!lock_.try_lock_for(std::chrono::milliseconds(5))) CheckInterruption();
  }

  void End() {
    if (is_taken()) lock_.unlock();
  }

 private:
  std::unique_lock<std::timed_mutex> lock_;
};

}  // namespace bqemu
