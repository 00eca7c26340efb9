#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "bqemu/syntax/ast_expression.h"

// The syntax tree of queries.

namespace bqemu::ast {

struct TableExpr;

// A table, a CTE, or a path to an array.
struct TableName {
  Path path;
  const Expr* as_of = nullptr;
};

struct TableSubquery {
  const Query* query;
};

struct Unnest {
  const Expr* array;
};

struct TableFunction {
  Call call;
  bool piped = false;  // The pipe's input is its first table argument.
};

struct Join {
  enum class Kind : uint8_t { kComma, kCross, kInner, kLeft, kRight, kFull };
  Kind kind = Kind::kComma;
  const TableExpr* left = nullptr;
  const TableExpr* right = nullptr;
  const Expr* on = nullptr;
  Path using_columns;
};

struct Pivot {
  const TableExpr* input = nullptr;
  std::vector<NamedExpr> aggregates;
  const Expr* key = nullptr;
  std::vector<NamedExpr> values;
};

struct Unpivot {
  struct Group {
    Path columns;
    const Expr* label = nullptr;
  };
  const TableExpr* input = nullptr;
  bool include_nulls = false;
  Path value_columns;
  Identifier name_column;
  std::vector<Group> groups;
};

struct Sample {
  const TableExpr* input;
  const Expr* percent;
};

struct RowPattern {
  enum class Kind : uint8_t { kSymbol, kStart, kEnd, kSequence, kChoice, kRepeat };
  Kind kind = Kind::kSequence;
  Position position;
  Identifier symbol;
  std::vector<RowPattern> parts;

  // Of kRepeat. A count that is written takes the place of `least` or `most`.
  size_t least = 0;
  std::optional<size_t> most;
  const Expr* written_least = nullptr;
  const Expr* written_most = nullptr;
  bool reluctant = false;
};

struct MatchRecognize {
  const TableExpr* input = nullptr;
  const WindowSpec* window = nullptr;
  std::vector<NamedExpr> measures;
  bool overlaps = false;
  const RowPattern* pattern = nullptr;
  std::vector<NamedExpr> definitions;
  const Expr* use_longest_match = nullptr;
};

// What flows into a pipe operator.
struct PipeInput {};

struct TableExpr {
  Position position;
  std::variant<TableName, TableSubquery, Unnest, TableFunction, Join, Pivot, Unpivot, Sample,
               MatchRecognize, PipeInput>
      node;
  Identifier alias;
  Identifier offset_alias;  // Set by WITH OFFSET.

  template <typename Node>
  const Node* As() const {
    return std::get_if<Node>(&node);
  }
};

struct SelectItem {
  Position position;
  const Expr* expr = nullptr;  // Null for a bare *.
  Identifier alias;
  bool star = false;
  Path except;
  std::vector<NamedExpr> replace;
  std::optional<OrderItem> order;  // In pipe AGGREGATE.
};

// An item of GROUP BY, or one nested in it.
struct Grouping {
  enum class Kind : uint8_t { kExpr, kList, kRollup, kCube, kSets };
  Kind kind = Kind::kExpr;
  SelectItem item;  // For kExpr; its position for all.
  std::vector<Grouping> members;
};

struct NamedWindow {
  Identifier name;
  const WindowSpec* spec;
};

struct Select {
  enum class Shape : uint8_t { kColumns, kStruct, kValue };
  Position position;
  bool distinct = false;
  Shape shape = Shape::kColumns;
  std::vector<SelectItem> items;
  const TableExpr* from = nullptr;
  const Expr* where = nullptr;
  bool group_by_all = false;
  std::vector<Grouping> group_by;
  const Expr* having = nullptr;
  const Expr* qualify = nullptr;
  std::vector<NamedWindow> windows;
};

struct SetOperator {
  enum class Kind : uint8_t { kUnionAll, kUnionDistinct, kIntersect, kExcept };
  // How columns are paired: by position, or by name and then what happens to the unpaired.
  enum class Matching : uint8_t { kByPosition, kStrict, kInner, kLeft, kFull };
  Kind kind = Kind::kUnionAll;
  Matching matching = Matching::kByPosition;
  Path columns;
};

struct SetOperation {
  SetOperator op;
  std::vector<const Query*> inputs;
};

struct CommonTable {
  Identifier name;
  const Query* query;
};

struct WithClause {
  bool recursive = false;
  std::vector<CommonTable> tables;
};

struct OrderBy {
  std::vector<OrderItem> items;
};

struct Limit {
  const Expr* count = nullptr;
  const Expr* offset = nullptr;
};

struct PipeSelect {
  enum class Kind : uint8_t { kSelect, kExtend, kAggregate };
  Kind kind;
  Select select;
  bool order_by_groups = false;
};

struct PipeWhere {
  const Expr* condition;
};

struct PipeSet {
  std::vector<NamedExpr> assignments;
};

struct PipeDrop {
  Path columns;
};

struct PipeRename {
  std::vector<std::pair<Identifier, Identifier>> columns;
};

struct PipeAlias {
  Identifier alias;
};

struct PipeDistinct {};

// A TableExpr here is JOIN, CALL, PIVOT or the like, over a PipeInput.
struct PipeOperator {
  Position position;
  std::variant<PipeSelect, PipeWhere, PipeSet, PipeDrop, PipeRename, PipeAlias, PipeDistinct,
               OrderBy, Limit, SetOperation, WithClause, const TableExpr*>
      node;
};

struct Query {
  Position position;
  WithClause with;
  std::variant<Select, SetOperation, const Query*, const TableExpr*> body;
  OrderBy order_by;
  Limit limit;
  std::vector<PipeOperator> pipes;
};

}  // namespace bqemu::ast
