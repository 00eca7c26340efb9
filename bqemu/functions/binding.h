#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bqemu/functions/function.h"

namespace bqemu {

// How a call's arguments meet an overload.
struct Binding {
  struct Slot {
    const Parameter* parameter;
    std::optional<size_t> argument;  // Empty for the parameter's default.
    Type type;                       // What the argument must be coerced to.
  };

  const Overload* overload = nullptr;
  std::vector<Slot> slots;  // In the order that the kernel takes them.
  Type result;
};

// Chooses the overload that needs the least coercion, and the first of those.
// Fails in BigQuery's words if none fits.
Binding Bind(const Function& function, std::span<const Argument> arguments);

}  // namespace bqemu
