#include "bqemu/python/blocking.h"

#include <string>

#include <unistd.h>

namespace bqemu::python {
namespace {

namespace py = pybind11;

// A signal handler can reach only what is global. Only the main thread sets these.
Cancellation interruption;
struct sigaction pythons_handler;

void OnInterrupt(int signal) {
  interruption.Request();
  pythons_handler.sa_handler(signal);
}

}  // namespace

void Check(const absl::Status& status) {
  if (status.ok()) return;
  const ErrorDetails details = DetailsOf(status);
  const auto text = [](const std::string& bytes) {
    return py::bytes(bytes).attr("decode")("utf-8", "replace");
  };
  const py::object type = py::module_::import("bqemu._errors").attr("Error");
  const py::object error =
      type(text(std::string(status.message())), ReasonName(details.reason), details.position.line,
           details.position.column, text(details.notes));
  PyErr_SetObject(type.ptr(), error.ptr());
  throw py::error_already_set();
}

CtrlC::CtrlC() {
  struct sigaction current = {};
  if (gettid() != getpid() || sigaction(SIGINT, nullptr, &current) != 0) return;
  const auto handler = current.sa_handler;
  if (handler == SIG_DFL || handler == SIG_IGN || handler == OnInterrupt ||
      (current.sa_flags & SA_SIGINFO) != 0)
    return;
  pythons_handler = current;
  interruption.Withdraw();
  cancellation_ = &interruption;
  current.sa_handler = OnInterrupt;
  sigaction(SIGINT, &current, nullptr);
}

CtrlC::~CtrlC() {
  if (cancellation_ != nullptr) sigaction(SIGINT, &pythons_handler, nullptr);
}

}  // namespace bqemu::python
