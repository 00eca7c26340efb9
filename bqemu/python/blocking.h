#pragma once

#include <csignal>
#include <optional>
#include <utility>

#include <pybind11/pybind11.h>

#include "bqemu/base/cancellation.h"
#include "bqemu/base/status.h"

// Calls into the engine with the GIL released.

namespace bqemu::python {

// Raises bqemu.Error unless all is well.
void Check(const absl::Status& status);

template <typename T>
T Check(absl::StatusOr<T> value) {
  Check(value.status());
  return *std::move(value);
}

// While it lives in the main thread, Ctrl-C requests its cancellation as well as reaching Python.
class CtrlC {
 public:
  CtrlC();
  CtrlC(const CtrlC&) = delete;
  CtrlC& operator=(const CtrlC&) = delete;
  ~CtrlC();

  // Null in other threads.
  const Cancellation* cancellation() const { return cancellation_; }

 private:
  const Cancellation* cancellation_ = nullptr;
};

// `body` takes the cancellation to pass on, and returns a status, with or without a value.
template <typename Body>
auto Interruptibly(Body body) {
  std::optional<std::invoke_result_t<Body, const Cancellation*>> outcome;
  {
    const CtrlC ctrl_c;
    const pybind11::gil_scoped_release release;
    outcome = body(ctrl_c.cancellation());
  }
  if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
  return Check(*std::move(outcome));
}

}  // namespace bqemu::python
