#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include <absl/functional/function_ref.h>

#include "bqemu/base/interruption.h"

namespace bqemu {

// Runs loops on several threads, which start when the first loop needs them. Loops may nest, and
// any number of threads may start one.
class ThreadPool {
 public:
  // `threads` counts the caller's. Zero means one for each core.
  explicit ThreadPool(size_t threads) : threads_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // Calls `body` for each index below `count`. If calls throw, this rethrows the exception of the
  // lowest index, as a plain loop would.
  void ParallelFor(size_t count, absl::FunctionRef<void(size_t)> body);

  // Work that is done once, by the first thread to need it.
  class Once {
    friend class ThreadPool;
    std::atomic<bool> done_ = false;
    bool started_ = false;
    std::exception_ptr failure_;
  };

  // Calls `body` unless an earlier call did, and rethrows what it threw. Threads that have to wait
  // for it help with its loops.
  void RunOnce(Once& once, absl::FunctionRef<void()> body);

 private:
  struct Loop;

  // The innermost loop that this thread is working for.
  static thread_local const Loop* current_loop_;

  void Work();
  void RunNext(Loop& loop, std::unique_lock<std::mutex>& lock);

  const size_t threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Loop*> open_loops_;  // Those with indices left to hand out, oldest first.
  std::vector<std::thread> workers_;
  bool started_ = false;
  bool stopping_ = false;
};

// These run on the caller's thread alone if `threads` is null.
void ParallelFor(ThreadPool* threads, size_t count, absl::FunctionRef<void(size_t)> body);
void InParallelStretches(ThreadPool* threads, size_t size,
                         absl::FunctionRef<void(size_t, size_t)> body, size_t stretch = kStretch);

}  // namespace bqemu
