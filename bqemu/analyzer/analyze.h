#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bqemu/catalog/workspace.h"
#include "bqemu/eval/evaluator.h"
#include "bqemu/plan/operator.h"

// Turns syntax into plans: resolves names, types and overloads, and rejects what BigQuery does.

namespace bqemu {

// The variables that a statement can see.
class VariableScope {
 public:
  struct Variable {
    VariableSlot slot;
    Type type;
  };

  virtual ~VariableScope() = default;

  // In any letter case.
  virtual std::optional<Variable> Find(std::string_view name) const = 0;
  virtual std::optional<Variable> FindSystem(std::string_view name) const = 0;
  virtual std::vector<std::string> Names() const = 0;
};

// Positional parameters have empty names.
using QueryParameters = std::vector<std::pair<std::string, Value>>;

struct AnalysisInput {
  const Workspace& workspace;
  const NameDefaults& defaults;
  const RunContext& run;  // For literals, which may depend on the time zone.
  const VariableScope* variables = nullptr;
  const QueryParameters* parameters = nullptr;
};

struct AnalyzedQuery {
  Plan plan;
  std::vector<Field> schema;  // Names may be empty or repeated.
  bool is_ordered = false;
};

// A STRUCT value table comes out as its fields.
AnalyzedQuery AnalyzeQuery(const ast::Query& query, const AnalysisInput& input);

// The same, with the columns coerced by position to those of a new table.
AnalyzedQuery AnalyzeQuery(const ast::Query& query, const AnalysisInput& input,
                           std::span<const ColumnSchema> columns);

// The same for the body of a view, which sees no default dataset, variable or temporary object.
AnalyzedQuery AnalyzeView(const ast::Query& query, const ObjectName& view,
                          const AnalysisInput& input);

struct AnalyzedExpr {
  ExprPtr expr;
  Plan plan;  // Has no root yet, but holds the CTEs of any subqueries.
};

// With a `target`, whose parameters are enforced, it fails unless the expression coerces to that.
AnalyzedExpr AnalyzeExpression(const ast::Expr& e, const AnalysisInput& input,
                               const Type* target = nullptr);

// A BOOL, as `clause` requires.
AnalyzedExpr AnalyzeCondition(const ast::Expr& e, const AnalysisInput& input,
                              std::string_view clause);

// The index of the first of `candidates` that equals `operand`, or NULL.
AnalyzedExpr AnalyzeChoice(const ast::Expr& operand, std::span<const ast::Expr* const> candidates,
                           const AnalysisInput& input);

// The value of an expression that uses no table, as in OPTIONS.
Value EvaluateStandalone(const ast::Expr& e, const AnalysisInput& input,
                         const Type* target = nullptr);

// Checks a column's DEFAULT.
void CheckDefault(const ColumnSchema& column, const AnalysisInput& input);

// Checks a function's body, as far as its parameters have types.
void CheckFunction(const Routine& function, const AnalysisInput& input);

Type ResolveType(const ast::TypeName& name);

// For a `place` where a length or a precision is not allowed.
Type ResolvePlainType(const ast::TypeName& name, std::string_view place);

// The text after COLLATE.
std::string ResolveCollation(const ast::Expr& specification);

// A plan for DML. Its outputs are the table's columns in order, and then, unless it only inserts,
// the location of the target row and the index of the action to take on it; either may be NULL.
struct AnalyzedDml {
  struct Action {
    ast::MergeClause::Action kind;
    std::vector<size_t> columns;  // That an UPDATE sets.
    bool moves_rows = false;      // It sets the partitioning column, and yields whole rows.
  };

  TableDefinitionPtr table;
  Plan plan;
  std::vector<Action> actions;  // Empty for INSERT.
  bool rejects_repeated_match = false;

  // Of a DELETE statement, which drops whole partitions free of charge.
  ExprPtr delete_condition;
  std::optional<ColumnId> partition_column;
};

AnalyzedDml AnalyzeDml(const ast::Insert& insert, const AnalysisInput& input);
AnalyzedDml AnalyzeDml(const ast::Update& update, const AnalysisInput& input);
AnalyzedDml AnalyzeDml(const ast::Delete& deletion, const AnalysisInput& input);
AnalyzedDml AnalyzeDml(const ast::Merge& merge, const AnalysisInput& input);

// The table at `path`, which must be one that DML may change.
TablePtr FindWritableTable(const ast::Path& path, const AnalysisInput& input);

}  // namespace bqemu
