#pragma once

#include <functional>

#include "bqemu/statements/context.h"

// What each kind of statement does. One that fails may leave its workspace in part changed.

namespace bqemu {

// queries.cc

// The rows as BigQuery returns them: named uniquely, and with no NULL array.
RowSet RunQuery(const ast::Query& query, const StatementContext& context);

// The rows as they are, for a script's own use. They are computed even in a dry run.
RowSet RunQueryForScript(const ast::Query& query, const StatementContext& context);

// A script's expression, ready to be evaluated any number of times.
class PreparedExpr {
 public:
  PreparedExpr(AnalyzedExpr analyzed, const StatementContext& context);

  const Type& type() const { return plan_.outputs[0].type; }
  bool reads_tables() const { return evaluator_ == nullptr; }

  // Whether it depends on nothing but variables: no table, clock or random number.
  bool is_plain() const { return is_plain_; }

  // One row.
  Column Evaluate(const StatementContext& context) const;
  Column EvaluatePlain(const RunContext& run) const;

 private:
  Plan plan_;
  EvaluatorPtr evaluator_;  // If it has no subquery, and so needs no executor.
  bool is_plain_;
};

// dml.cc
void Run(const ast::Insert& insert, const StatementContext& context);
void Run(const ast::Update& update, const StatementContext& context);
void Run(const ast::Delete& deletion, const StatementContext& context);
void Run(const ast::Merge& merge, const StatementContext& context);
void Run(const ast::Truncate& truncate, const StatementContext& context);

// DDL, each in a file of its name.
void Run(const ast::CreateTable& create, const StatementContext& context);
void Run(const ast::Alter& alter, const StatementContext& context);
void Run(const ast::CreateSchema& create, const StatementContext& context);
void Run(const ast::CreateRoutine& create, const StatementContext& context);
void Run(const ast::CreateIndex& create, const StatementContext& context);
void Run(const ast::Drop& drop, const StatementContext& context);
void Run(const ast::Grant& grant, const StatementContext& context);

// A dataset with no options, if there is none of that name.
void EnsureDataset(Catalog& catalog, const DatasetName& name, Timestamp now);

// The table that `create` would make if it began with `columns`.
TableDefinition DraftTable(const ast::CreateTable& create, const Schema& columns,
                           const StatementContext& context);

// files.cc
void Run(const ast::LoadData& load, const StatementContext& context);
void Run(const ast::ExportData& exported, const StatementContext& context);

}  // namespace bqemu
