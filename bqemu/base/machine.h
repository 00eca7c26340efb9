#pragma once

#include <cstddef>

namespace bqemu {

// The memory that this machine has, or its container allows if that is less.
size_t AvailableMemoryBytes();

}  // namespace bqemu
