#include "bqemu/functions/function.h"

#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include "bqemu/base/text.h"

namespace bqemu {
namespace {

std::string PatternText(const TypePattern& pattern) {
  switch (pattern.kind) {
    case TypePattern::Kind::kExact:
      return pattern.type.ToString();
    case TypePattern::Kind::kAny:
      return "ANY";
    case TypePattern::Kind::kT:
      return "T";
    case TypePattern::Kind::kArrayOfT:
      return "ARRAY<T>";
    case TypePattern::Kind::kRangeOfT:
      return "RANGE<T>";
    case TypePattern::Kind::kDatePart:
      return "DATE_TIME_PART";
  }
  return "";
}

std::string ParameterText(const Parameter& parameter) {
  std::string text = PatternText(parameter.type);
  if (parameter.named_only) text = absl::StrFormat("%s => %s", parameter.name, text);
  if (parameter.count == Parameter::Count::kOne) return text;
  return "[" + text + (parameter.count == Parameter::Count::kRepeated ? ", ...]" : "]");
}

}  // namespace

Overload&& Overload::Named(size_t index, std::string_view name) && {
  parameters[index].name = name;
  return std::move(*this);
}

Overload&& Overload::NamedOnly(size_t index, std::string_view name) && {
  parameters[index].named_only = true;
  return std::move(*this).Named(index, name);
}

Overload&& Overload::Default(size_t index, Value value) && {
  parameters[index].count = Parameter::Count::kOptional;
  parameters[index].default_value = std::move(value);
  return std::move(*this);
}

Overload&& Overload::Constant(size_t index) && {
  parameters[index].constant = true;
  return std::move(*this);
}

Overload&& Overload::Parts(uint32_t date_parts) && {
  for (Parameter& parameter : parameters) parameter.date_parts = date_parts;
  return std::move(*this);
}

Overload&& Overload::Requires(Requirement of_t) && {
  requirement = of_t;
  return std::move(*this);
}

Overload&& Overload::Returns(Type (*compute)(std::span<const Type>)) && {
  result_type = compute;
  return std::move(*this);
}

Overload&& Overload::Check(void (*validate)(std::span<const Argument>)) && {
  check = validate;
  return std::move(*this);
}

Overload&& Overload::NeverFails() && {
  can_fail = false;
  return std::move(*this);
}

Overload&& Overload::Monotonic() && {
  monotonic = true;
  return std::move(*this);
}

Overload Columnwise(std::vector<Parameter> parameters, TypePattern result, Kernel kernel) {
  return {std::move(parameters), std::move(result), kernel};
}

bool Function::is_operator() const {
  return (!absl::ascii_isalpha(name[0]) && name[0] != '$') || name == "NOT" || name == "LIKE" ||
         name.contains(' ');
}

std::string Function::Describe() const {
  if (is_operator()) return "operator " + name;
  const char* noun = kind == Kind::kAggregate ? "aggregate function "
                     : kind == Kind::kWindow  ? "analytic function "
                                              : "function ";
  return noun + name.substr(name[0] == '$' ? 1 : 0);
}

std::string Function::Signature(const Overload& overload) const {
  if (is_operator() && overload.parameters.size() == 2) {
    return Join(overload.parameters, " " + name + " ", ParameterText);
  }
  return absl::StrFormat("%s(%s)", name.substr(name[0] == '$' ? 1 : 0),
                         Join(overload.parameters, ", ", ParameterText));
}

}  // namespace bqemu
