#include "bqemu/base/limits.h"

#include <cstdint>

#include <pthread.h>

#include "bqemu/base/error.h"

namespace bqemu {
namespace {

// Room for the work between two checks: a kernel, a library call, or throwing the error.
constexpr uintptr_t kReserve = uintptr_t{96} * 1024;

// Asking for the main thread's bounds reads a file, so a walk must be this deep before it asks.
constexpr uintptr_t kUncheckedDepth = uintptr_t{24} * 1024;

uintptr_t StackFloor() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 1;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(lowest) + kReserve;
}

}  // namespace

void CheckStack() {
  thread_local uintptr_t first_seen = 0;
  thread_local uintptr_t floor = 0;
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (floor == 0) {
    if (first_seen == 0) first_seen = here;
    if (here + kUncheckedDepth > first_seen) return;
    floor = StackFloor();
  }
  if (here < floor) {
    FailAs(Reason::kResourcesExceeded, "Out of stack space due to deeply nested query expression");
  }
}

}  // namespace bqemu
