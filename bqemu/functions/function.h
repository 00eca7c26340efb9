#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/column/column.h"
#include "bqemu/types/coercion.h"
#include "bqemu/types/date_part.h"

// What the analyzer and the executor know of a built-in function.

namespace bqemu {

class Accumulator;
class Call;
struct WindowRows;

// The types that a parameter accepts. All of an overload's T are one type, their supertype.
struct TypePattern {
  enum class Kind : uint8_t { kExact, kAny, kT, kArrayOfT, kRangeOfT, kDatePart };

  TypePattern(Kind pattern = Kind::kAny) : kind(pattern) {}  // NOLINT(google-explicit-constructor)
  TypePattern(TypeKind exact) : type(exact) {}               // NOLINT(google-explicit-constructor)
  TypePattern(Type exact) : type(std::move(exact)) {}        // NOLINT(google-explicit-constructor)

  Kind kind = Kind::kExact;
  Type type;
};

inline constexpr auto kAnyType = TypePattern::Kind::kAny;
inline constexpr auto kT = TypePattern::Kind::kT;
inline constexpr auto kArrayOfT = TypePattern::Kind::kArrayOfT;
inline constexpr auto kRangeOfT = TypePattern::Kind::kRangeOfT;

// A set of date parts, as bits.
constexpr uint32_t DateParts(std::initializer_list<DatePart> parts) {
  uint32_t bits = 0;
  for (const DatePart part : parts) bits |= uint32_t{1} << static_cast<int>(part);
  return bits;
}

struct Parameter {
  // Neighbouring repeated parameters repeat as a group, zero or more times.
  enum class Count : uint8_t { kOne, kOptional, kRepeated };

  TypePattern type;
  Count count = Count::kOne;
  std::string_view name;  // Lets a caller write `name => value`.
  bool named_only = false;
  std::optional<Value> default_value;  // An omitted parameter without one is left off the end.
  bool constant = false;               // Must not depend on a row.
  bool prepared = false;               // Its text is parsed, which may fail.
  uint32_t date_parts = UINT32_MAX;
};

// An argument as the analyzer has it.
struct Argument {
  Operand operand;
  std::string_view name;
  const Value* value = nullptr;  // If it is a literal or a query parameter.
  bool is_date_part = false;
};

using Kernel = Column (*)(Call& call);
using WindowKernel = Column (*)(Call& call, const WindowRows& rows);
using AccumulatorFactory = std::unique_ptr<Accumulator> (*)(std::span<const Type> arguments);

enum class Requirement : uint8_t { kNone, kEquality, kGrouping, kOrdering };

struct Overload {
  std::vector<Parameter> parameters;
  TypePattern result;
  Kernel kernel = nullptr;  // One of these three is set, as the function's kind says.
  AccumulatorFactory make_accumulator = nullptr;
  WindowKernel window_kernel = nullptr;
  bool can_fail = true;    // Other than in preparing an argument.
  bool monotonic = false;  // Never decreases in its first argument, and BigQuery prunes through it.
  Requirement requirement = Requirement::kNone;  // Of T.

  // For a result that no pattern describes.
  Type (*result_type)(std::span<const Type> arguments) = nullptr;

  // Whether a last argument of this value keeps an overload that can fail from doing so.
  bool (*is_safe_with)(const Value& last) = nullptr;

  // Rejects, by Fail(), a call that the signature alone lets through.
  void (*check)(std::span<const Argument> arguments) = nullptr;

  // Each of these adjusts the overload and hands it on. `index` is a parameter's.
  Overload&& Named(size_t index, std::string_view name) &&;
  Overload&& NamedOnly(size_t index, std::string_view name) &&;
  Overload&& Default(size_t index, Value value) &&;
  Overload&& Constant(size_t index) &&;
  Overload&& Parts(uint32_t date_parts) &&;
  Overload&& Requires(Requirement of_t) &&;
  Overload&& Returns(Type (*compute)(std::span<const Type>)) &&;
  Overload&& Check(void (*validate)(std::span<const Argument>)) &&;
  Overload&& NeverFails() &&;
  Overload&& Monotonic() &&;
};

// An overload whose kernel works on whole columns, as one that takes any type must.
Overload Columnwise(std::vector<Parameter> parameters, TypePattern result, Kernel kernel);

struct Function {
  enum class Kind : uint8_t { kScalar, kAggregate, kWindow };

  enum Trait : uint32_t {
    kVolatile = 1 << 0,         // A new result for each row, as RAND() has.
    kReadsClock = 1 << 1,       // Also callable without parentheses.
    kIntervalAsParts = 1 << 2,  // `INTERVAL n part` is two arguments: an INT64 and a date part.
    kAlwaysSafe = 1 << 3,       // As if written with SAFE.
    kCastsToString = 1 << 4,    // Casts scalars to STRING, as CONCAT does.
    kDropsCollation = 1 << 5,   // The result is not collated, though an argument is.
    kRejectsCollation = 1 << 6,
    kNoSafe = 1 << 7,  // May not be written with SAFE.

    // The clauses that an aggregate or window function allows.
    kDistinct = 1 << 8,
    kOrderAndLimit = 1 << 9,
    kNullHandling = 1 << 10,  // Respects NULLs, unless told IGNORE NULLS.
    kIgnoresNullsByDefault = 1 << 11,
    kNoOver = 1 << 12,
    kFrame = 1 << 13,
    kPeers = 1 << 14,
    kRequiresOrder = 1 << 15,
    kForbidsOrder = 1 << 16,
  };

  std::string name;  // In capitals. Operators have their symbol, and internal functions a "$".
  Kind kind = Kind::kScalar;
  uint32_t traits = 0;
  std::vector<Overload> overloads;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  bool is_operator() const;

  // "function SUBSTR" or "operator +".
  std::string Describe() const;

  // "SUBSTR(STRING, INT64, [INT64])".
  std::string Signature(const Overload& overload) const;
};

}  // namespace bqemu
