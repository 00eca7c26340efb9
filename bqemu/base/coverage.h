#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "bqemu/base/position.h"

namespace bqemu {

// How often each statement and branch of named scripts ran. Any number of threads may count at
// once.
class Coverage {
 public:
  struct Script {
    std::map<Position, int64_t> statements;
    std::map<std::pair<Position, size_t>, int64_t> branches;  // By statement, then in their order.
  };

  // Zero times makes it known that there is such a place.
  void CountStatement(const std::string& script, Position statement, int64_t times) {
    const std::lock_guard lock(mutex_);
    scripts_[script].statements[statement] += times;
  }
  void CountBranch(const std::string& script, Position statement, size_t branch, int64_t times) {
    const std::lock_guard lock(mutex_);
    scripts_[script].branches[{statement, branch}] += times;
  }

  std::map<std::string, Script> scripts() const {
    const std::lock_guard lock(mutex_);
    return scripts_;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Script> scripts_;
};

}  // namespace bqemu
