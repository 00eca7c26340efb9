#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "bqemu/catalog/information_schema.h"
#include "bqemu/functions/aggregate_modifiers.h"
#include "bqemu/plan/expr.h"

// Relational operators, as plain values. A plan names tables and variables but holds no rows, no
// variable's value and no time, so it can be run again for as long as the schemas stay.

namespace bqemu {

using PlanColumns = std::vector<PlanColumn>;

// A column and what computes it.
struct Assignment {
  ColumnId id;
  ExprPtr value;

  PlanColumn column() const { return {id, value->type}; }
};

struct SortKey {
  ExprPtr value;
  SortOrder order;
};

struct AggregateCall {
  PlanColumn result;
  const Function* function = nullptr;
  const Overload* overload = nullptr;
  Exprs inputs;  // The arguments, then the keys that the modifiers need.
  AggregateModifiers modifiers;
  ExprPtr filter;  // Null to take every row.
  bool safe = false;
};

struct WindowFrame {
  using Kind = ast::FrameBound::Kind;
  struct Bound {
    Kind kind;
    Value offset;  // An INT64 for ROWS, and of the ordering key's type for RANGE.
  };

  bool by_range = false;
  Bound start{Kind::kUnboundedPreceding};
  Bound end{Kind::kUnboundedFollowing};
};

// Of an aggregate or of a window function.
struct WindowCall {
  AggregateCall call;
  WindowFrame frame;
};

namespace op {

// Rows of expressions that use no column. One row of no columns stands for a missing FROM.
struct Values {
  PlanColumns columns;
  size_t rows = 1;
  Exprs cells;  // Row after row.
};

struct Scan {
  // For APPENDS and CHANGES, of which `table` describes the result.
  struct Changes {
    ObjectName of;
    bool only_inserts;
    ExprPtr start;
    ExprPtr end;
  };
  TableDefinitionPtr table;
  std::optional<MetadataView> metadata;
  std::shared_ptr<const Changes> changes;
  ExprPtr as_of;
  PlanColumns columns;
  std::vector<ColumnSlot> slots;     // Of each column.
  std::optional<ColumnId> location;  // Where each row is stored, for DML; see RowLocation.
  bool rewrites = false;             // DML will rewrite what this reads, and pays for all columns.

  // Rows that fail these are of no use, so partitions and chunks of only such rows are skipped.
  // They may use `partition_column` even if that is not read.
  Exprs conditions;
  std::optional<ColumnId> partition_column;
};

// A conjunct sees only the rows that those before it let through.
struct Filter {
  Exprs conjuncts;
};

struct Project {
  std::vector<Assignment> assignments;
  bool keeps_input = false;
};

// Joins each row to the elements of an array computed from it.
struct Unnest {
  ExprPtr array;
  PlanColumn element;
  std::optional<ColumnId> offset;
  bool outer = false;  // Keeps a row that joins no element.
  Exprs conjuncts;
};

struct Join {
  enum class Kind : uint8_t { kInner, kLeft, kRight, kFull, kSemi };
  struct Key {
    ExprPtr left;
    ExprPtr right;
    bool nulls_match = false;
  };

  Kind kind = Kind::kInner;
  Exprs conjuncts;
  std::vector<Key> keys;  // Taken out of the conjuncts, for a hash table over the right input.
};

// Also DISTINCT, which has no calls.
struct Aggregate {
  std::vector<Assignment> keys;
  std::vector<AggregateCall> calls;
  bool per_parent = false;  // The one key is a subquery's parent row, and each has a group.
};

struct Window {
  Exprs partition_by;
  std::vector<SortKey> order_by;
  std::vector<WindowCall> calls;
};

struct Sort {
  std::vector<SortKey> keys;
  std::optional<size_t> wanted;  // No more than the first so many rows are read.
};

struct Limit {
  size_t count = 0;
  size_t offset = 0;
  std::optional<ColumnId> parent;  // Applies to each parent row of a subquery on its own.
};

struct UnionAll {
  PlanColumns columns;
  std::vector<std::vector<ColumnId>> sources;  // For each input, where each column comes from.
};

// Its second input runs again and again, on the rows that the last turn gave.
struct Recursion {
  UnionAll all;
};

struct LastTurn {
  PlanColumns columns;
};

struct CteScan {
  size_t cte;  // In Plan::ctes.
  PlanColumns columns;
  std::vector<ColumnId> sources;
};

// In a decorrelated subquery, the arguments of each parent row. Without an input it yields those
// rows, numbered in `parent`; with one it looks them up by that column.
struct Parameters {
  ColumnId parent;
  PlanColumns columns;
};

}  // namespace op

struct Operator {
  std::variant<op::Values, op::Scan, op::Filter, op::Project, op::Unnest, op::Join, op::Aggregate,
               op::Window, op::Sort, op::Limit, op::UnionAll, op::Recursion, op::LastTurn,
               op::CteScan, op::Parameters>
      node;
  std::vector<Operator> inputs;

  template <typename T>
  T* As() {
    return std::get_if<T>(&node);
  }
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&node);
  }

  // Puts `above` in this operator's place, with what was here as its first input.
  void Stack(decltype(node) above);

  // The reverse: replaces this operator by its first input.
  void Unstack();
};

Operator MakeJoin(op::Join join, Operator left, Operator right);

// A CTE that may be read in several places.
struct Cte {
  Operator root;
  size_t references = 0;
  bool is_volatile = false;
};

struct Plan {
  Operator root;
  PlanColumns outputs;
  std::vector<Cte> ctes;  // Each reads only those before it.
  ColumnId next_column = 0;

  PlanColumn NewColumn(Type type) { return {next_column++, std::move(type)}; }
};

}  // namespace bqemu
