#include "bqemu/types/coercion.h"

#include <algorithm>
#include <cstdlib>

#include "bqemu/base/limits.h"

namespace bqemu {
namespace {

using enum TypeKind;
using Form = Operand::Form;

bool IsDateOrTime(TypeKind kind) { return kind >= kDate && kind <= kTimestamp; }
bool IsUntyped(const Operand& operand) { return operand.form >= Form::kUntypedNull; }

Operand FieldOf(const Operand& operand, size_t index) {
  if (!operand.fields.empty()) return operand.fields[index];
  return {operand.type.fields()[index].type};
}

std::optional<int> StructCost(const Operand& from, const Type& to) {
  CheckStack();
  if (from.type.fields().size() != to.fields().size()) return std::nullopt;
  int total = 0;
  for (size_t i = 0; i < to.fields().size(); ++i) {
    const std::optional<int> cost = CoercionCost(FieldOf(from, i), to.fields()[i].type);
    if (!cost) return std::nullopt;
    total += *cost;
  }
  return total;
}

// Field names come from the first STRUCT.
std::optional<Type> StructSupertype(const Type& first, std::span<const Operand> operands) {
  CheckStack();
  std::vector<Field> fields(first.fields().begin(), first.fields().end());
  for (size_t i = 0; i < fields.size(); ++i) {
    std::vector<Operand> column;
    for (const Operand& operand : operands) {
      if (operand.form == Form::kUntypedNull) continue;
      if (operand.type.fields().size() != fields.size()) return std::nullopt;
      column.push_back(FieldOf(operand, i));
    }
    const std::optional<Type> type = Supertype(column);
    if (!type) return std::nullopt;
    fields[i].type = *type;
  }
  return Type::Struct(std::move(fields));
}

}  // namespace

std::string Operand::Describe() const {
  return form == Form::kUntypedNull ? "NULL" : type.ToString();
}

std::optional<int> CoercionCost(const Operand& from, const Type& to) {
  const TypeKind kind = from.type.kind();
  if (from.form == Form::kUntypedNull) return to.is(kind) ? 0 : 1;
  if (from.form == Form::kUntypedArray && to.is_array()) return to == from.type ? 0 : 1;
  if (kind == kStruct && to.is_struct()) return StructCost(from, to);
  if (from.type.Equivalent(to)) return 0;
  // A computed value would rather stay as it is and have a literal come to it.
  const int weight = from.form == Form::kLiteral ? 2 : 16;
  if (from.type.is_number() && to.is_number()) {
    const int steps = static_cast<int>(to.kind()) - static_cast<int>(kind);
    // Given the choice, as in SQRT(2), an INT64 becomes FLOAT64.
    if (kind == kInt64 && to.is(kFloat64)) return weight - 1;
    // A decimal gives up its digits only if nothing else will do.
    if (steps > 0) return to.is(kFloat64) ? 100 : weight * steps;
    if (kind == kFloat64 && from.form == Form::kLiteral && !to.is(kInt64)) return 4 + 2 * steps + 4;
  }
  if (kind == kDate && to.is(kDatetime)) return weight;
  if (kind == kString && IsDateOrTime(to.kind()) && from.form != Form::kComputed) return 2;
  return std::nullopt;
}

std::optional<Type> Supertype(std::span<const Operand> operands) {
  const auto first = std::ranges::find_if_not(operands, IsUntyped);
  if (first == operands.end()) {
    const auto array = std::ranges::find(operands, Form::kUntypedArray, &Operand::form);
    return array != operands.end() ? array->type : Type();
  }
  const auto suits_all = [&](const Type& type) {
    return std::ranges::all_of(
        operands, [&](const Operand& operand) { return CoercionCost(operand, type).has_value(); });
  };
  if (first->type.is_struct()) {
    const std::optional<Type> type = StructSupertype(first->type, operands);
    return type && suits_all(*type) ? type : std::nullopt;
  }
  if (!first->type.is_number() && !IsDateOrTime(first->type.kind()) && !first->type.is(kString)) {
    return suits_all(first->type) ? std::optional(first->type) : std::nullopt;
  }
  // The kinds are declared narrowest first, so the first that is present and suits all is the one.
  uint32_t present = 0;
  for (const Operand& operand : operands) {
    if (!IsUntyped(operand)) present |= 1U << static_cast<int>(operand.type.kind());
  }
  const bool all_literals = std::ranges::none_of(
      operands, [](const Operand& operand) { return operand.form == Form::kComputed; });
  if (all_literals && (present >> static_cast<int>(kFloat64) & 1) != 0) {
    present = 1U << static_cast<int>(kFloat64);
  }
  for (auto kind = static_cast<int>(kInt64); kind <= static_cast<int>(kTimestamp); ++kind) {
    const Type candidate(static_cast<TypeKind>(kind));
    if ((present >> kind & 1) != 0 && suits_all(candidate)) return candidate;
  }
  return std::nullopt;
}

bool CanCast(const Type& from, const Type& to) {
  if (from.Equivalent(to)) return true;
  if (from.is_struct() && to.is_struct()) {
    CheckStack();
    return std::ranges::equal(from.fields(), to.fields(), CanCast, &Field::type, &Field::type);
  }
  if (from.is_number() && to.is_number()) return true;
  if (to.is(kString)) return from.SupportsOrdering();
  switch (from.kind()) {
    case kString:
      return to.SupportsOrdering();
    case kBool:
      return to.is(kInt64);
    case kInt64:
      return to.is(kBool);
    case kDate:
      return to.is(kDatetime) || to.is(kTimestamp);
    case kDatetime:
    case kTimestamp:
      return IsDateOrTime(to.kind());
    default:
      return false;
  }
}

}  // namespace bqemu
