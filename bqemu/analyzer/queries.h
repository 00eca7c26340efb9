#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/analyzer/analyzer.h"

// The analysis of queries: what its files need of one another. `scope` is what surrounds the query.

namespace bqemu::analysis {

// The input of a pipe operator.
struct Piped {
  Relation relation;
  std::function<Relation()> resolve_again;
};

// queries.cc
Relation ResolveQuery(Analyzer& analyzer, const ast::Query& query, const Scope& scope);
void ApplyLimit(Analyzer& analyzer, Relation& relation, const ast::Limit& limit,
                const Scope& scope);

// Computes just these columns. Each is then a plain reference, as a query's outputs must be.
Relation Project(Analyzer& analyzer, Operator plan, NamedColumns columns);

// A value table of `value`.
Relation ProjectValue(Analyzer& analyzer, Operator plan, NamedColumn value);

// Makes a query's result of any relation: no aliases, no pseudocolumns, and plain references.
Relation Seal(Analyzer& analyzer, Relation relation);

// Its columns, or for a value table just the value.
NamedColumns OutputsOf(const Relation& relation);

// Adds a column that is computed once, and returns a reference to it.
ExprPtr Extend(Analyzer& analyzer, Operator& plan, const ExprPtr& value);

inline ColumnId IdOf(const ExprPtr& reference) { return reference->As<expr::ColumnRef>()->id; }

// selects.cc
Relation ResolveSelect(Analyzer& analyzer, const ast::Select& select, const ast::OrderBy& order_by,
                       const Scope& scope);
Relation ResolvePipeSelect(Analyzer& analyzer, Relation input, const ast::PipeSelect& pipe,
                           const Scope& scope);

// These keep the relation's names, and allow window functions.
void ApplyWhere(Analyzer& analyzer, Relation& relation, const ast::Expr& condition,
                const Scope& scope);
void ApplyOrderBy(Analyzer& analyzer, Relation& relation, const ast::OrderBy& order_by,
                  const Scope& scope);

// pipes.cc: `scopes` keeps alive what a WITH adds, and its last is the current scope.
void ApplyPipe(Analyzer& analyzer, Piped& piped, const ast::PipeOperator& pipe,
               std::deque<Scope>& scopes);

// set_operations.cc
Relation Combine(Analyzer& analyzer, const ast::SetOperator& op, std::vector<Relation> inputs,
                 Position position);

// Puts the columns of all inputs in one order, as BY NAME and CORRESPONDING say.
void AlignByName(const ast::SetOperator& op, std::vector<NamedColumns>& inputs, Position position);

// common_tables.cc
void DefineCommonTables(Analyzer& analyzer, const ast::WithClause& with, std::deque<Scope>& scopes);
Relation ReadCommonTable(Analyzer& analyzer, CommonTable& table, Position position);
// Shares what `resolve` gives, unless that uses a column of `scope` or of those around it.
void DefineAs(Analyzer& analyzer, CommonTable& table, const Scope& scope,
              std::function<Relation()> resolve);
void ShareAs(Analyzer& analyzer, CommonTable& table, Relation sealed, bool is_volatile);

// tables.cc
Relation ResolveTable(Analyzer& analyzer, const ast::TableExpr& table, const Scope& scope,
                      Piped* piped = nullptr);
void AppendNames(Names& names, Names more, Position position);

// stored_tables.cc
Relation ResolveTableName(Analyzer& analyzer, const ast::TableName& name, const Scope& scope);
Relation ScanTable(Analyzer& analyzer, TableDefinitionPtr table);
Relation ResolveChanges(Analyzer& analyzer, std::string_view function, const ast::Call& call,
                        const Scope& scope, Position position);

// pivots.cc
Relation ResolvePivot(Analyzer& analyzer, Relation input, const ast::Pivot& pivot,
                      const Scope& scope, Position position);
Relation ResolveUnpivot(Analyzer& analyzer, Relation input, const ast::Unpivot& unpivot,
                        Position position);

// match_recognize.cc
Relation ResolveMatchRecognize(Analyzer& analyzer, Relation input, const ast::MatchRecognize& match,
                               const Scope& scope);

// row_patterns.cc: the pattern as $MATCH takes it, with the definitions' positions for symbols.
Value CompileRowPattern(const Context& context, const ast::MatchRecognize& match);

// time_series.cc: nothing if `name`, in capitals, is neither GAP_FILL nor RANGE_SESSIONIZE.
std::optional<Relation> TryResolveTimeSeries(const Context& context, std::string_view name,
                                             const ast::Call& call, Relation* piped,
                                             Position position);

// routines.cc
Relation ResolveTableArgument(const Context& context, const ast::Expr& written);
Relation ResolveTableRoutine(Analyzer& analyzer, const Routine& routine, const ast::Call& call,
                             Piped* piped, const Scope& scope, Position position);

}  // namespace bqemu::analysis
