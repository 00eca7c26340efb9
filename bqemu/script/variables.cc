#include "bqemu/script/variables.h"

#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/storage/chunk.h"

namespace bqemu {

size_t VariableStack::IndexOf(std::string_view name) const {
  size_t index = 0;
  while (index < size() && !EqualsIgnoreCase(variables_[index].name, name)) ++index;
  return index;
}

size_t VariableStack::Require(const ast::Identifier& name) const {
  const size_t index = IndexOf(name.name);
  if (index < size()) return index;
  std::vector<std::string> names;
  for (const Variable& variable : variables_) names.push_back(variable.name);
  FailAt(name.position, "Undeclared variable: %s%s", name.name, DidYouMean(name.name, names));
}

void VariableStack::Declare(const std::string& name, Type type, Column value) {
  variables_.push_back({name, std::move(type)});
  try {
    Assign(size() - 1, std::move(value));
  } catch (const Error&) {
    variables_.pop_back();
    throw;
  }
}

void VariableStack::Assign(size_t index, Column value) {
  Variable& variable = variables_[index];
  const Type& type = variable.type;
  if (type.is_array() || type.is_struct() || HasTextCells(type)) {
    // A copy, so that the variable does not keep alive whatever the value was cut from.
    const auto stored = StoredColumn::Make(type.WithoutParameters(), {&value, 1});
    const int64_t bytes = stored->LogicalBytes();
    if (std::cmp_greater(bytes, kMaxVariableBytes))
      Fail("Script variable %s exceeded the size limit of %d bytes", variable.name,
           kMaxVariableBytes);
    if (std::cmp_greater(total_bytes_ - variable.bytes + bytes, kMaxTotalVariableBytes)) {
      Fail("Variable quota exceeded: all variables together may hold %d bytes",
           kMaxTotalVariableBytes);
    }
    total_bytes_ += bytes - std::exchange(variable.bytes, bytes);
    value = stored->values;
  }
  variable.value = value.is_dictionary() ? value.Decoded() : std::move(value);
}

void VariableStack::Truncate(size_t count) {
  for (; size() > count; variables_.pop_back()) total_bytes_ -= variables_.back().bytes;
}

}  // namespace bqemu
