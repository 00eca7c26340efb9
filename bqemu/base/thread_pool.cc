#include "bqemu/base/thread_pool.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "bqemu/base/memory_pool.h"

namespace bqemu {

namespace {

// The innermost Once that this thread is working for.
thread_local const ThreadPool::Once* current_once = nullptr;

std::exception_ptr RunFor(const ThreadPool::Once* owner, absl::FunctionRef<void()> body) {
  const ThreadPool::Once* outer = std::exchange(current_once, owner);
  std::exception_ptr failure;
  try {
    body();
  } catch (...) {
    failure = std::current_exception();
  }
  current_once = outer;
  return failure;
}

}  // namespace

struct ThreadPool::Loop {
  absl::FunctionRef<void(size_t)> body;
  size_t count;
  const std::shared_ptr<MemoryPool>* memory;
  const Interruption* interruption;
  const Once* owner;
  const Loop* parent;
  size_t next = 0;
  size_t running = 0;
  size_t failed_index = 0;
  std::exception_ptr failure;

  bool IsWithin(const Loop& outer) const {
    return this == &outer || (parent != nullptr && parent->IsWithin(outer));
  }
};

thread_local const ThreadPool::Loop* ThreadPool::current_loop_ = nullptr;

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::ParallelFor(size_t count, absl::FunctionRef<void(size_t)> body) {
  if (count <= 1 || threads_ == 1) {
    for (size_t i = 0; i < count; ++i) body(i);
    return;
  }
  Loop loop{body,         count,        MemoryPool::Current(), Interruption::Current(),
            current_once, current_loop_};
  std::unique_lock lock(mutex_);
  if (!started_) {
    started_ = true;
    const size_t threads = threads_ != 0 ? threads_ : std::thread::hardware_concurrency();
    for (size_t i = 1; i < threads; ++i) workers_.emplace_back([this] { Work(); });
  }
  open_loops_.push_back(&loop);
  changed_.notify_all();
  // Rather than wait for the last calls, this thread helps with the loops that they start.
  while (loop.next < loop.count || loop.running > 0) {
    const auto open =
        std::ranges::find_if(open_loops_, [&](const Loop* each) { return each->IsWithin(loop); });
    open != open_loops_.end() ? RunNext(**open, lock) : changed_.wait(lock);
  }
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void ThreadPool::RunOnce(Once& once, absl::FunctionRef<void()> body) {
  if (!once.done_.load(std::memory_order_acquire)) {
    std::unique_lock lock(mutex_);
    if (!std::exchange(once.started_, true)) {
      lock.unlock();
      once.failure_ = RunFor(&once, body);
      lock.lock();
      once.done_.store(true, std::memory_order_release);
      changed_.notify_all();
    }
    while (!once.done_.load(std::memory_order_acquire)) {
      const auto loop = std::ranges::find(open_loops_, &once, &Loop::owner);
      loop != open_loops_.end() ? RunNext(**loop, lock) : changed_.wait(lock);
    }
  }
  if (once.failure_) std::rethrow_exception(once.failure_);
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !open_loops_.empty(); });
    if (stopping_) return;
    RunNext(*open_loops_.front(), lock);
  }
}

void ThreadPool::RunNext(Loop& loop, std::unique_lock<std::mutex>& lock) {
  const size_t index = loop.next++;
  if (loop.next == loop.count) std::erase(open_loops_, &loop);
  ++loop.running;
  lock.unlock();
  const Loop* outer = std::exchange(current_loop_, &loop);
  const std::exception_ptr failure = RunFor(loop.owner, [&] {
    const MemoryPool::Scope memory(loop.memory);
    const Interruption::Scope interruption(loop.interruption);
    loop.body(index);
  });
  current_loop_ = outer;
  lock.lock();
  --loop.running;
  if (failure && (!loop.failure || index < loop.failed_index)) {
    loop.failure = failure;
    loop.failed_index = index;
    loop.next = loop.count;
    std::erase(open_loops_, &loop);
  }
  if (loop.next == loop.count && loop.running == 0) changed_.notify_all();
}

void ParallelFor(ThreadPool* threads, size_t count, absl::FunctionRef<void(size_t)> body) {
  if (threads != nullptr) return threads->ParallelFor(count, body);
  for (size_t i = 0; i < count; ++i) body(i);
}

void InParallelStretches(ThreadPool* threads, size_t size,
                         absl::FunctionRef<void(size_t, size_t)> body, size_t stretch) {
  ParallelFor(threads, (size + stretch - 1) / stretch, [&](size_t index) {
    if (index > 0) CheckInterruption();
    body(index * stretch, std::min(size, (index + 1) * stretch));
  });
}

}  // namespace bqemu
