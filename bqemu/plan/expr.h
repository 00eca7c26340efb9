#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "bqemu/base/position.h"
#include "bqemu/functions/function.h"

// Typed expressions. They are immutable, so plans share them freely.

namespace bqemu {

// Names a column wherever it flows in a statement. Positions are assigned when pipelines are built.
using ColumnId = uint32_t;

struct PlanColumn {
  ColumnId id = 0;
  Type type;
};

struct Expr;
struct Operator;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;

// Tells the script interpreter which variable to read.
struct VariableSlot {
  bool is_system = false;
  uint32_t index = 0;

  friend bool operator==(VariableSlot, VariableSlot) = default;
};

namespace expr {

struct Constant {
  Value value;
  Operand::Form form = Operand::Form::kComputed;
  std::string spelling;  // Of a FLOAT64 literal, which may yet become an exact NUMERIC.
};

struct ColumnRef {
  ColumnId id;
};

struct Variable {
  VariableSlot slot;
};

struct Call {
  const Function* function;
  const Overload* overload;
  bool safe = false;
  std::string collation;
};

struct GetField {
  size_t index;
};

struct MakeStruct {};

// Any number of arguments; a later one sees only the rows that earlier ones left open.
struct And {};
struct Or {};
struct Coalesce {};

// Arguments: condition, result, condition, result, ..., and the ELSE result.
struct Case {};

// Evaluates each argument but the last once, as the columns `ids`, which the last one may use.
struct Let {
  std::vector<ColumnId> ids;
  const void* routine = nullptr;  // The function that this is a call of, if any.
};

// The first argument IN the others, or in the elements of the second. Those use no column.
struct In {
  bool over_array = false;
};

// A query whose only free columns are `parameters`, which take the values of the arguments.
struct Subquery {
  enum class Kind : uint8_t {
    kScalar,
    kArray,
    kExists,
    kAny,  // The OR of a BOOL result.
    kIn,   // Has no parameters; its one argument is what to look for.
  };

  Kind kind;
  std::shared_ptr<const Operator> plan;
  PlanColumn result;
  std::vector<PlanColumn> parameters;
  std::optional<ColumnId> parent;  // Once decorrelated: which row of arguments a row belongs to.
  bool is_volatile = false;
  bool reads_tables = false;
};

}  // namespace expr

struct Expr {
  using Node = std::variant<expr::Constant, expr::ColumnRef, expr::Variable, expr::Call,
                            expr::GetField, expr::MakeStruct, expr::And, expr::Or, expr::Coalesce,
                            expr::Case, expr::Let, expr::In, expr::Subquery>;

  Type type;
  Node node;
  Exprs arguments;
  Position position;

  // MakeExpr derives these from the rest.
  absl::InlinedVector<ColumnId, 2> columns;  // Those it uses and does not bind, in order.
  bool can_fail = false;
  bool is_volatile = false;
  bool reads_state = false;  // Variables, the clock or tables: what may differ between runs.
  bool has_subquery = false;
  size_t size = 1;  // In nodes.
  size_t hash = 0;

  template <typename T>
  const T* As() const {
    return std::get_if<T>(&node);
  }

  // Whether it has one value for a whole run of the statement.
  bool is_invariant() const { return columns.empty() && !is_volatile; }

  // Null unless it is a constant.
  const Value* value() const {
    return As<expr::Constant>() ? &As<expr::Constant>()->value : nullptr;
  }

  bool IsCallOf(std::string_view name) const {
    return As<expr::Call>() && As<expr::Call>()->function->name == name;
  }

  // One of the six operators that are NULL if either side is.
  bool IsComparison() const;
};

ExprPtr MakeExpr(Type type, Expr::Node node, Exprs arguments = {}, Position position = {});

ExprPtr MakeConstant(Value value);
ExprPtr MakeRef(const PlanColumn& column, Position position = {});
ExprPtr MakeGetField(ExprPtr operand, size_t index);
ExprPtr MakeAnd(Exprs conjuncts);  // TRUE for none.
ExprPtr MakeOr(Exprs disjuncts);   // FALSE for none.
ExprPtr MakeIf(ExprPtr condition, ExprPtr then, ExprPtr otherwise = nullptr);

// One that must exist.
const Function& BuiltinFunction(std::string_view name);

// A call of a built-in function whose arguments have just the types of one overload.
ExprPtr MakeCall(std::string_view name, Exprs arguments);

}  // namespace bqemu
