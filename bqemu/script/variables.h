#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/column/column.h"
#include "bqemu/syntax/ast_expression.h"

namespace bqemu {

// The variables of a script or of one call of a procedure, innermost block last.
class VariableStack {
 public:
  struct Variable {
    std::string name;
    Type type;  // With its parameters.
    Column value;
    int64_t bytes = 0;
  };

  size_t size() const { return variables_.size(); }
  const Variable& operator[](size_t index) const { return variables_[index]; }

  // In any letter case; size() if there is none.
  size_t IndexOf(std::string_view name) const;

  // Fails as "Undeclared variable" if there is none.
  size_t Require(const ast::Identifier& name) const;

  // `value` is one row of the variable's type.
  void Declare(const std::string& name, Type type, Column value);
  void Assign(size_t index, Column value);

  // Ends the variables past the first `count`.
  void Truncate(size_t count);

 private:
  std::vector<Variable> variables_;
  int64_t total_bytes_ = 0;
};

}  // namespace bqemu
