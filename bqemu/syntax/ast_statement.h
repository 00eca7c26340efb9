#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "bqemu/base/object_name.h"
#include "bqemu/syntax/arena.h"
#include "bqemu/syntax/ast_query.h"

// The syntax tree of statements and scripts.

namespace bqemu::ast {

struct Statement;
using Statements = std::vector<const Statement*>;

struct QueryStatement {
  const Query* query = nullptr;
  std::string_view text;
};

// Data manipulation.

struct Assignment {
  const Expr* target;
  const Expr* value;
};

struct ValuesRow {
  Position position;
  std::vector<const Expr*> values;
};

struct Insert {
  Path table;
  Path columns;
  std::vector<ValuesRow> rows;
  const Query* query = nullptr;
};

struct Update {
  const TableExpr* table = nullptr;
  std::vector<Assignment> assignments;
  const TableExpr* from = nullptr;
  const Expr* where = nullptr;
};

struct Delete {
  const TableExpr* table = nullptr;
  const Expr* where = nullptr;
};

struct Truncate {
  Path table;
};

struct MergeClause {
  enum class Match : uint8_t { kMatched, kNotByTarget, kNotBySource };
  enum class Action : uint8_t { kInsert, kUpdate, kDelete };
  Position position;
  Match match = Match::kMatched;
  const Expr* condition = nullptr;
  Action action = Action::kDelete;
  std::vector<Assignment> assignments;
  Path columns;
  std::optional<ValuesRow> row;  // Empty for INSERT ROW.
};

struct Merge {
  const TableExpr* table = nullptr;
  const TableExpr* source = nullptr;
  const Expr* on = nullptr;
  std::vector<MergeClause> clauses;
};

// Data definition.

// What every CREATE starts with.
struct Creation {
  ObjectKind kind = ObjectKind::kTable;
  bool or_replace = false;
  bool temporary = false;
  bool if_not_exists = false;
  Path name;
  Options options;
};

struct CreateSchema {
  Creation creation;
  const Expr* default_collation = nullptr;
};

// Also views, whose columns have no type, snapshots and external tables.
struct CreateTable {
  enum class Source : uint8_t { kNone, kLike, kCopy, kClone };
  Creation creation;
  std::vector<ColumnDefinition> columns;
  std::vector<KeyConstraint> keys;
  Source source = Source::kNone;
  TableName source_table;
  const Expr* default_collation = nullptr;
  WrittenExpr partition_by;
  Path cluster_by;
  QueryStatement as;
};

struct RoutineParameter {
  enum class Mode : uint8_t { kIn, kOut, kInOut };
  Identifier name;
  Mode mode = Mode::kIn;
  const TypeName* type = nullptr;  // Null for ANY TYPE; a STRUCT of the columns for a table.
  bool is_table = false;
  bool not_aggregate = false;
};

struct CreateRoutine {
  Creation creation;
  std::vector<RoutineParameter> parameters;
  const TypeName* returns = nullptr;  // For a table function, a STRUCT of its columns.
  std::variant<const Expr*, const Query*, const Statement*> body;
  std::string_view body_text;
};

struct CreateIndex {
  Creation creation;
  Path table;
  Path columns;        // Empty for ALL COLUMNS.
  Path other_columns;  // Those that are stored, or only given options.
  Options column_options;
};

struct AlterAction {
  enum class Kind : uint8_t {
    kSetOptions,
    kSetDefaultCollation,
    kRenameTo,
    kAddColumn,
    kDropColumn,
    kRenameColumn,
    kSetColumnOptions,
    kSetColumnType,
    kSetColumnDefault,  // Or DROP DEFAULT.
    kDropNotNull,
    kAddKey,
    kDropKey,  // A named constraint, or else the primary key.
  };
  Kind kind = Kind::kSetOptions;
  Position position;
  bool conditional = false;  // IF [NOT] EXISTS.
  ColumnDefinition column;   // Holds whatever name, type, default, options or key is given.
  Path new_name;
};

struct Alter {
  ObjectKind kind = ObjectKind::kTable;
  bool if_exists = false;
  Path name;
  std::vector<AlterAction> actions;
};

struct Drop {
  ObjectKind kind = ObjectKind::kTable;
  bool if_exists = false;
  Path name;
  bool cascade = false;
  Path table;  // Of an index.
};

// GRANT or REVOKE.
struct Grant {
  bool revoke = false;
  Path roles;
  std::optional<ObjectKind> kind;  // Empty for a project.
  Path name;
  std::vector<const Expr*> grantees;
};

// Files.

struct LoadData {
  CreateTable table;
  bool overwrites = false;  // The table, or the partition if one is named.
  std::optional<Option> partition;
  Options files;
};

struct ExportData {
  Options options;
  const Query* query = nullptr;
};

// The procedural language.

struct Declare {
  Path names;
  const TypeName* type = nullptr;
  const Expr* default_value = nullptr;
};

struct Set {
  Path names;  // The variables, or the parts of a system variable's name.
  bool is_tuple = false;
  bool is_system = false;
  const Expr* value = nullptr;
};

struct Block {
  Statements body;
  std::optional<Statements> handler;
};

// IF, or CASE with an optional operand.
struct Branching {
  const Expr* operand = nullptr;
  std::vector<std::pair<const Expr*, Statements>> branches;
  Statements otherwise;
};

// LOOP, WHILE or REPEAT.
struct Loop {
  const Expr* while_condition = nullptr;
  Statements body;
  const Expr* until_condition = nullptr;
};

struct ForLoop {
  Identifier variable;
  const Query* query = nullptr;
  Statements body;
};

struct Jump {
  enum class Kind : uint8_t { kBreak, kContinue, kReturn };
  Kind kind;
  std::string_view keyword;
  Identifier label;
};

struct Raise {
  const Expr* message = nullptr;
};

struct Assert {
  WrittenExpr condition;
  std::optional<std::string> description;
};

struct ExecuteImmediate {
  const Expr* sql = nullptr;
  Path into;
  std::vector<NamedExpr> parameters;
};

struct CallProcedure {
  Path name;
  std::vector<const Expr*> arguments;
};

struct Transaction {
  enum class Kind : uint8_t { kBegin, kCommit, kRollback };
  Kind kind;
};

struct Statement {
  Position position;
  std::string_view text;  // Without the semicolon.
  Identifier label;
  std::variant<QueryStatement, Insert, Update, Delete, Truncate, Merge, CreateSchema, CreateTable,
               CreateRoutine, CreateIndex, Alter, Drop, Grant, LoadData, ExportData, Declare, Set,
               Block, Branching, Loop, ForLoop, Jump, Raise, Assert, ExecuteImmediate,
               CallProcedure, Transaction>
      node;

  template <typename Node>
  const Node* As() const {
    return std::get_if<Node>(&node);
  }

  // Declare and the alternatives after it.
  bool is_procedural() const { return node.index() >= decltype(node)(Declare()).index(); }
};

// Owns its text and every node.
struct Script {
  std::string name;  // Of its file, if it has one.
  std::string text;
  Arena arena;
  Statements statements;
};

}  // namespace bqemu::ast
