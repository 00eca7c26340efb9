#pragma once

#include <pybind11/pybind11.h>

#include "bqemu/result.h"

namespace bqemu::python {

// A list of tuples, in the Python types that Google's client gives. `hooks` has the callables that
// make a decimal, an interval, a range and a JSON value.
pybind11::list RowsAsTuples(const Result& result, const pybind11::dict& hooks);

}  // namespace bqemu::python
