#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "bqemu/base/position.h"

// The syntax tree of expressions and type names. Pointers are into the script's arena, and null
// where the text leaves a part out.

namespace bqemu::ast {

struct Expr;
struct Query;

struct Identifier {
  std::string name;  // Empty if the text has none.
  Position position;

  explicit operator bool() const { return !name.empty(); }
};

using Path = std::vector<Identifier>;

std::string PathText(const Path& path);

struct Option {
  Identifier name;
  const Expr* value;
};

using Options = std::vector<Option>;

struct ColumnDefinition;

struct TypeName {
  Identifier name;                        // A scalar type, ARRAY, RANGE or STRUCT.
  std::vector<ColumnDefinition> members;  // The fields, or the one element.
  std::vector<int64_t> parameters;
  const Expr* collation = nullptr;
};

// An expression that is stored, and shown again as it was typed.
struct WrittenExpr {
  const Expr* expr = nullptr;
  std::string_view text;
};

struct KeyConstraint {
  Identifier name;
  Position position;
  Path columns;
  Path referenced_table;  // Empty for a primary key.
  Path referenced_columns;
};

// A column of a table or a member of a type.
struct ColumnDefinition {
  Identifier name;
  TypeName type;
  bool not_null = false;
  WrittenExpr default_value;
  Options options;
  std::vector<KeyConstraint> keys;
};

struct Literal {
  enum class Kind : uint8_t { kNull, kBool, kInteger, kFloat, kString, kBytes };
  Kind kind;
  std::string text;  // A number includes its sign.
};

// DATE '2024-06-15'.
struct TypedLiteral {
  const TypeName* type;
  std::string text;
};

struct Name {
  Path path;
};

struct FieldAccess {
  const Expr* operand;
  Identifier field;
};

// @name, or the `ordinal`th ? of its script.
struct Parameter {
  std::string name;
  size_t ordinal = 0;
};

struct SystemVariable {
  Path path;
};

// `symbol` is such as "+", "NOT", "BETWEEN" or "IS NULL". A negated form is wrapped in a NOT.
// AND and OR have any number of operands.
struct Operation {
  std::string_view symbol;
  std::vector<const Expr*> operands;
};

// x IN ..., or x [NOT] LIKE ANY|ALL ..., over a list, an array or a query.
struct Membership {
  enum class Test : uint8_t { kIn, kLikeAny, kLikeAll };
  Test test = Test::kIn;
  bool negated = false;
  const Expr* needle = nullptr;
  std::vector<const Expr*> list;
  const Expr* array = nullptr;
  const Query* query = nullptr;
};

struct Subscript {
  const Expr* operand;
  const Expr* index;
  bool wrapped = false;  // In OFFSET() or the like.
  bool ordinal = false;
  bool safe = false;
};

struct Case {
  const Expr* operand = nullptr;
  std::vector<std::pair<const Expr*, const Expr*>> branches;
  const Expr* otherwise = nullptr;
};

struct Cast {
  const Expr* operand = nullptr;
  const TypeName* type = nullptr;
  bool safe = false;
  const Expr* format = nullptr;
  const Expr* time_zone = nullptr;
};

struct Extract {
  const Expr* part = nullptr;
  const Expr* operand = nullptr;
  const Expr* time_zone = nullptr;
};

struct Interval {
  const Expr* amount = nullptr;
  Identifier part;
  Identifier last_part;
};

struct OrderItem {
  const Expr* expr = nullptr;
  const Expr* collation = nullptr;
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct FrameBound {
  enum class Kind : uint8_t {
    kUnboundedPreceding,
    kPreceding,
    kCurrentRow,
    kFollowing,
    kUnboundedFollowing
  };
  Kind kind = Kind::kCurrentRow;
  const Expr* offset = nullptr;
};

struct Frame {
  Position position;
  bool by_range = false;
  FrameBound start;
  FrameBound end;
};

struct WindowSpec {
  Position position;
  Identifier base;
  std::vector<const Expr*> partition_by;
  std::vector<OrderItem> order_by;
  std::optional<Frame> frame;
};

// An expression with an optional name: `expr AS name`, or `name => expr`.
struct NamedExpr {
  const Expr* expr;
  Identifier name;
};

struct Call {
  Path function;
  std::vector<NamedExpr> arguments;
  bool safe = false;
  bool star = false;
  bool distinct = false;
  std::optional<bool> ignore_nulls;
  const Expr* where = nullptr;
  const Expr* having = nullptr;
  bool having_max = false;
  std::vector<OrderItem> order_by;
  const Expr* limit = nullptr;
  const WindowSpec* over = nullptr;
};

struct ArrayConstructor {
  const TypeName* type = nullptr;
  std::vector<const Expr*> elements;
};

struct StructConstructor {
  const TypeName* type = nullptr;
  std::vector<NamedExpr> fields;
  bool is_tuple = false;  // (a, b).
};

struct Subquery {
  enum class Kind : uint8_t { kScalar, kArray, kExists };
  Kind kind;
  const Query* query;
};

// WITH(a AS 1, b AS a + 1, a * b).
struct With {
  std::vector<NamedExpr> bindings;
  const Expr* result = nullptr;
};

// x -> x + 1, as a function's argument.
struct Lambda {
  Path parameters;
  const Expr* body = nullptr;
};

// TABLE name, as a table function's argument.
struct TableArgument {
  Path path;
};

// DEFAULT, in INSERT or UPDATE.
struct Default {};

struct Expr {
  Position position;
  std::variant<Literal, TypedLiteral, Name, FieldAccess, Parameter, SystemVariable, Operation,
               Membership, Subscript, Case, Cast, Extract, Interval, Call, ArrayConstructor,
               StructConstructor, Subquery, With, Lambda, TableArgument, Default>
      node;
  bool parenthesized = false;

  template <typename Node>
  const Node* As() const {
    return std::get_if<Node>(&node);
  }
};

}  // namespace bqemu::ast
