#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/analyzer/analyze.h"

namespace bqemu::analysis {

struct NamedColumn {
  std::string name;  // Empty if it has none.
  ExprPtr value;
  bool hidden = false;  // A pseudocolumn, which * leaves out.
  ExprPtr literal;      // What a query's column is, if a literal: it still coerces like one.
};

using NamedColumns = std::vector<NamedColumn>;

// A table's alias.
struct RangeVariable {
  std::string name;
  NamedColumns columns;
  ExprPtr value;  // Of a value table.
};

// What a FROM clause or a SELECT list makes visible.
struct Names {
  NamedColumns columns;
  std::vector<RangeVariable> ranges;
};

// An operator tree, and the names of what it yields.
struct Relation {
  Operator plan;
  Names names;
  ExprPtr value;  // Of a value table, whose `columns` are the fields of this, if it has any.
  bool is_ordered = false;
};

// What the text being analyzed may refer to. A view or a function's body has its own.
struct Surroundings {
  NameDefaults defaults;
  const VariableScope* variables = nullptr;
  const QueryParameters* parameters = nullptr;
  size_t nesting = 0;  // Of views and functions.
  bool is_function = false;
};

class Scope;

// A CTE, or a table function's table argument.
struct CommonTable {
  enum class State : uint8_t {
    kPending,
    kInProgress,
    kInRecursiveTerm,
    kShared,      // Analyzed once, as Plan::ctes[index].
    kCorrelated,  // Uses an outer column, so each reference is analyzed where it stands.
  };

  std::string name;
  const ast::Query* query = nullptr;
  const Scope* scope = nullptr;  // That the query sees.
  bool may_recurse = false;
  State state = State::kPending;
  size_t index = 0;
  size_t recursive_references = 0;
  std::function<Relation()> resolve;  // If it is correlated.
  Relation shape;                     // Its columns; the plan is elsewhere.
};

// One level of name lookup.
class Scope {
 public:
  // The outermost scope of a text. `depth` goes on from that of whatever refers to the text.
  Scope(const Surroundings& surroundings, size_t depth)
      : surroundings_(surroundings), depth_(depth) {}

  // `names` may be null. `level` counts the expression subqueries around them.
  Scope(const Scope& parent, const Names* names, size_t level)
      : surroundings_(parent.surroundings_),
        parent_(&parent),
        names_(names),
        level_(level),
        depth_(parent.depth_ + 1) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  const Surroundings& surroundings() const { return surroundings_; }
  const Scope* parent() const { return parent_; }
  size_t level() const { return level_; }
  size_t depth() const { return depth_; }

  // For a SELECT list, where a repeated name is no ambiguity if it means the same.
  void MergeEqualColumns() { merges_equal_ = true; }

  // In this scope alone, and in any letter case. Null if there is none; fails if there are two.
  const RangeVariable* FindRange(std::string_view name) const;
  const NamedColumn* FindColumn(const ast::Identifier& name) const;

  // In this scope and those around it.
  CommonTable* FindTable(std::string_view name) const;
  std::vector<std::string> VisibleNames() const;

  CommonTable& AddTable(const ast::Identifier& name);

 private:
  const Surroundings& surroundings_;
  const Scope* parent_ = nullptr;
  const Names* names_ = nullptr;
  size_t level_ = 0;
  size_t depth_;
  bool merges_equal_ = false;
  mutable std::vector<std::pair<std::string, const NamedColumn*>> index_;  // Of a long list.
  mutable std::list<CommonTable> tables_;
};

// The column of that name, in any letter case, or null. Fails if there are two.
const NamedColumn* FindColumn(const NamedColumns& columns, const ast::Identifier& name);

// The columns that * stands for.
NamedColumns VisibleColumns(const NamedColumns& columns);

// The fields of a STRUCT, or else the value itself under `name`.
NamedColumns ColumnsOfValue(const ExprPtr& value, std::string name);

ExprPtr MakeStructOf(const NamedColumns& columns);

// Gives the relation's columns one alias, in place of any that they had.
void SetAlias(Relation& relation, const ast::Identifier& alias);

}  // namespace bqemu::analysis
