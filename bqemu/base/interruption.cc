#include "bqemu/base/interruption.h"

#include <utility>

#include "bqemu/base/cancellation.h"
#include "bqemu/base/error.h"

namespace bqemu {
namespace {

thread_local const Interruption* current = nullptr;

}  // namespace

Interruption::Scope::Scope(const Interruption* interruption)
    : outer_(std::exchange(current, interruption)) {}

Interruption::Scope::~Scope() { current = outer_; }

const Interruption* Interruption::Current() { return current; }

void CheckInterruption() {
  const Interruption* interruption = current;
  if (interruption == nullptr) return;
  if (interruption->cancellation != nullptr && interruption->cancellation->requested())
    FailAs(Reason::kStopped, "Job execution was cancelled: User requested cancellation");
  if (interruption->deadline && std::chrono::steady_clock::now() > *interruption->deadline)
    FailAs(Reason::kTimeout, "Job execution was cancelled: Job timed out");
}

}  // namespace bqemu
