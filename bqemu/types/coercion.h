#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bqemu/types/type.h"

// Which types turn into which, implicitly or by CAST.

namespace bqemu {

// An expression as the coercion rules see it: literals convert more freely than other values.
struct Operand {
  enum class Form : uint8_t {
    kComputed,
    kLiteral,
    kParameter,
    kUntypedNull,   // NULL, or a call that never returns.
    kUntypedArray,  // [].
  };

  Type type;
  Form form = Form::kComputed;
  std::vector<Operand> fields;  // Of a STRUCT that is written out field by field.

  // How an error message names it: "INT64", or "NULL".
  std::string Describe() const;
};

// How far `from` is from `to`, which decides among overloads; empty if it does not coerce.
std::optional<int> CoercionCost(const Operand& from, const Type& to);

// The most specific type that all of them coerce to.
std::optional<Type> Supertype(std::span<const Operand> operands);

bool CanCast(const Type& from, const Type& to);

}  // namespace bqemu
