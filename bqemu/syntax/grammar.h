#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bqemu/syntax/parser.h"

// The rules of the grammar that one file needs from another. Each consumes what it names.

namespace bqemu::grammar {

// names.cc
ast::Identifier ParseIdentifier(Parser& p);
ast::Path ParseIdentifierList(Parser& p);  // In parentheses.
ast::Path ParsePath(Parser& p);
ast::Path ParseObjectPath(Parser& p);  // Allows dashes, and splits quoted parts at their dots.
ast::Identifier ParseOptionalAlias(Parser& p);

// type_names.cc
const ast::TypeName* ParseType(Parser& p);
const ast::TypeName* ParseTableType(Parser& p);  // TABLE<a INT64>, as a STRUCT.
ast::ColumnDefinition ParseColumnDefinition(Parser& p);
ast::KeyConstraint ParseKeyConstraint(Parser& p);
bool AtKeyConstraint(const Parser& p);
ast::Options ParseOptions(Parser& p);  // Empty if there is no OPTIONS.
ast::Option ParseOption(Parser& p);

// operators.cc
const ast::Expr* ParseExpression(Parser& p);
const ast::Expr* ParseAboveComparison(Parser& p);
ast::WrittenExpr ParseWrittenExpression(Parser& p);
ast::NamedExpr ParseAliasedExpression(Parser& p);

// primaries.cc
const ast::Expr* ParsePrimary(Parser& p);
std::string ParseStringLiteral(Parser& p);

// calls.cc
ast::Call ParseCall(Parser& p, ast::Path function);
const ast::WindowSpec* ParseWindowSpec(Parser& p);
ast::OrderItem ParseOrderItem(Parser& p);
bool ParseSortDirection(Parser& p, ast::OrderItem& item);

// queries.cc
bool AtQuery(const Parser& p, size_t ahead = 0);
bool AtSetOperator(const Parser& p, size_t ahead = 0);
const ast::Query* ParseQuery(Parser& p);
const ast::Query* ParseParenthesizedQuery(Parser& p);
ast::SetOperator ParseSetOperator(Parser& p);
ast::WithClause ParseWithClause(Parser& p);
ast::Limit ParseLimit(Parser& p);

// selects.cc
ast::Select ParseSelect(Parser& p);
void ParseSelectHead(Parser& p, ast::Select& select);  // From after SELECT to the last item.
std::vector<ast::SelectItem> ParseSelectItems(Parser& p, bool with_order = false);
void ParseGroupBy(Parser& p, ast::Select& select, bool in_pipe);
std::vector<ast::NamedWindow> ParseWindowClause(Parser& p);

// tables.cc
const ast::TableExpr* ParseFromClause(Parser& p);
const ast::TableExpr* ParseTablePrimary(Parser& p);
ast::TableName ParseTableName(Parser& p);
const ast::TableExpr* TryParseJoin(Parser& p, const ast::TableExpr* left);
const ast::TableExpr* TryParseTableOperator(Parser& p, const ast::TableExpr* input);

// match_recognize.cc
ast::MatchRecognize ParseMatchRecognize(Parser& p, const ast::TableExpr* input);

// pipes.cc
ast::PipeOperator ParsePipeOperator(Parser& p);

// dml.cc and ddl.cc: these return false, having consumed nothing, for another kind of statement.
bool TryParseDml(Parser& p, ast::Statement& statement);
bool TryParseDdl(Parser& p, ast::Statement& statement);

// statements.cc
const ast::Statement* ParseStatement(Parser& p);

}  // namespace bqemu::grammar
