#include "bqemu/functions/binding.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/text.h"

namespace bqemu {
namespace {

using Count = Parameter::Count;
using Pattern = TypePattern::Kind;
using Slots = std::vector<Binding::Slot>;

// Pairs arguments with parameters by position and name, regardless of type.
bool Assign(std::span<const Parameter> parameters, std::span<const Argument> arguments,
            Slots& slots) {
  const size_t positional =
      std::ranges::find_if(arguments, [](const Argument& a) { return !a.name.empty(); }) -
      arguments.begin();
  size_t next = 0;
  size_t named = 0;
  bool omitted = false;
  for (auto it = parameters.begin(); it != parameters.end(); ++it) {
    if (it->count == Count::kRepeated) {
      const auto end = std::find_if(it, parameters.end(),
                                    [](const Parameter& p) { return p.count != Count::kRepeated; });
      while (next + (end - it) <= positional) {
        for (auto member = it; member != end; ++member) slots.push_back({&*member, next++});
      }
      it = end - 1;
      continue;
    }
    const auto by_name =
        std::find_if(arguments.begin() + static_cast<ptrdiff_t>(positional), arguments.end(),
                     [&](const Argument& a) { return EqualsIgnoreCase(a.name, it->name); });
    if (next < positional && !it->named_only) {
      slots.push_back({&*it, next++});
    } else if (by_name != arguments.end() && !omitted) {
      slots.push_back({&*it, by_name - arguments.begin()});
      ++named;
    } else if (it->count == Count::kOne) {
      return false;
    } else if (it->default_value && !omitted) {
      slots.push_back({&*it, std::nullopt, it->default_value->type()});
    } else {
      omitted = true;
    }
  }
  return next == positional && positional + named == arguments.size();
}

std::optional<Type> InferT(const Slots& slots, std::span<const Argument> arguments) {
  std::vector<Operand> operands;
  for (const Binding::Slot& slot : slots) {
    if (!slot.argument) continue;
    const Operand& operand = arguments[*slot.argument].operand;
    const Pattern pattern = slot.parameter->type.kind;
    if (pattern == Pattern::kT) {
      operands.push_back(operand);
    } else if ((pattern == Pattern::kArrayOfT || pattern == Pattern::kRangeOfT) &&
               operand.form < Operand::Form::kUntypedNull) {
      if (!operand.type.is(pattern == Pattern::kArrayOfT ? TypeKind::kArray : TypeKind::kRange))
        return std::nullopt;
      operands.push_back({operand.type.element()});
    }
  }
  const bool is_range = std::ranges::any_of(slots, [](const Binding::Slot& slot) {
    return slot.parameter->type.kind == Pattern::kRangeOfT;
  });
  return operands.empty() && is_range ? TypeKind::kDate : Supertype(operands);
}

Type Instantiate(const TypePattern& pattern, const Type& t) {
  if (pattern.kind == Pattern::kArrayOfT) return Type::Array(t);
  if (pattern.kind == Pattern::kRangeOfT) return Type::Range(t);
  return pattern.kind == Pattern::kT ? t : pattern.type;
}

// Fills in the slots' types, and returns the cost of coercing to them.
std::optional<int> Match(Slots& slots, std::span<const Argument> arguments, Type& t) {
  const auto is_templated = [](const Binding::Slot& slot) {
    return slot.parameter->type.kind >= Pattern::kT &&
           slot.parameter->type.kind <= Pattern::kRangeOfT;
  };
  if (std::ranges::any_of(slots, is_templated)) {
    const std::optional<Type> inferred = InferT(slots, arguments);
    if (!inferred) return std::nullopt;
    t = *inferred;
  }
  int total = 0;
  for (Binding::Slot& slot : slots) {
    if (!slot.argument) continue;
    const Argument& argument = arguments[*slot.argument];
    const TypePattern& pattern = slot.parameter->type;
    if (argument.is_date_part != (pattern.kind == Pattern::kDatePart)) return std::nullopt;
    slot.type = pattern.kind == Pattern::kAny ? argument.operand.type : Instantiate(pattern, t);
    const std::optional<int> cost = CoercionCost(argument.operand, slot.type);
    if (!cost) return std::nullopt;
    total += *cost;
  }
  return total;
}

[[noreturn]] void FailToMatch(const Function& function, std::span<const Argument> arguments) {
  const std::string types = Join(arguments, ", ", [](const Argument& argument) {
    return argument.is_date_part ? "DATE_TIME_PART" : argument.operand.Describe();
  });
  std::string message = "No matching signature for " + function.Describe();
  message += arguments.empty()        ? " with no arguments"
             : function.is_operator() ? " for argument types: " + types
                                      : "\n  Argument types: " + types;
  for (const Overload& overload : function.overloads)
    message += "\n  Signature: " + function.Signature(overload);
  Fail("%s", message);
}

void CheckRequirement(const Function& function, Requirement requirement, const Type& t) {
  if (requirement == Requirement::kEquality && !t.SupportsEquality()) {
    Fail("Equality is not defined for arguments of type %s", t.ToString());
  }
  if ((requirement == Requirement::kOrdering && !t.SupportsOrdering()) ||
      (requirement == Requirement::kGrouping && !t.SupportsGrouping())) {
    Fail("%s is not defined for arguments of type %s", function.name, t.ToString());
  }
}

}  // namespace

Binding Bind(const Function& function, std::span<const Argument> arguments) {
  Binding best;
  Type best_t;
  int least = INT32_MAX;
  Slots slots;
  for (const Overload& overload : function.overloads) {
    Type t;
    slots.clear();
    slots.reserve(arguments.size());
    if (!Assign(overload.parameters, arguments, slots)) continue;
    const std::optional<int> cost = Match(slots, arguments, t);
    if (!cost || *cost >= least) continue;
    least = *cost;
    best.overload = &overload;
    best.slots.swap(slots);
    best_t = t;
    if (least == 0) break;
  }
  if (best.overload == nullptr) FailToMatch(function, arguments);

  const Overload& overload = *best.overload;
  CheckRequirement(function, overload.requirement, best_t);
  if (overload.check != nullptr) overload.check(arguments);
  if (overload.result_type != nullptr) {
    std::vector<Type> types;
    for (const Binding::Slot& slot : best.slots) types.push_back(slot.type);
    best.result = overload.result_type(types);
  } else {
    best.result = Instantiate(overload.result, best_t);
  }
  if (best.result.is_array() && best.result.element().is_array()) {
    Fail("Cannot construct array with element type %s because nested arrays are not supported",
         best.result.element().ToString());
  }
  return best;
}

}  // namespace bqemu
