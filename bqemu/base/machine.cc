#include "bqemu/base/machine.h"

#include <algorithm>
#include <fstream>

#include <unistd.h>

namespace bqemu {

size_t AvailableMemoryBytes() {
  static const size_t kBytes = [] {
    auto bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    for (const char* path :
         {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (size_t allowed = 0; std::ifstream(path) >> allowed) bytes = std::min(bytes, allowed);
    }
    return bytes;
  }();
  return kBytes;
}

}  // namespace bqemu
