#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "bqemu/functions/time/pattern.h"
#include "bqemu/types/scalars.h"

namespace bqemu {

class PatternWriter {
 public:
  explicit PatternWriter(const Pattern& pattern);

  // `civil` is the time `offset_minutes` east of UTC. The result is a view of `buffer`.
  std::string_view Write(std::string& buffer, Datetime civil, int64_t offset_minutes) const;

 private:
  std::string prefix_;
  Pattern fields_;  // The `text` of each is the literal that follows it.
  size_t most_bytes_ = 0;
};

}  // namespace bqemu
