#include <utility>

#include "bqemu/statements/options.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/table_edit.h"
#include "bqemu/statements/table_schema.h"

namespace bqemu {
namespace {

using enum ObjectKind;

void DropSchema(const ast::Drop& drop, const StatementContext& context) {
  const DatasetName name = QualifyDataset(drop.name, context.defaults);
  const Dataset* dataset = context.workspace.permanent.FindDataset(name);
  context.NoteDdl({name}, dataset == nullptr ? "SKIP" : "DROP");
  if (dataset == nullptr && drop.if_exists) return;
  if (dataset == nullptr) FailAs(Reason::kNotFound, "Not found: Dataset %s", name.ToString());
  if (!drop.cascade && (!dataset->tables.empty() || !dataset->routines.empty())) {
    FailAs(Reason::kResourceInUse, "Dataset %s is still in use", name.ToString());
  }
  context.workspace.permanent.SetDataset(name, nullptr);
}

void DropTable(const ast::Drop& drop, const StatementContext& context) {
  const ObjectName name = context.workspace.ResolveTable(drop.name, context.defaults);
  const TablePtr table = context.workspace.FindTable(name);
  context.NoteDdl(name, table == nullptr ? "SKIP" : "DROP");
  if (table == nullptr && drop.if_exists) return;
  if (table == nullptr) FailAs(Reason::kNotFound, "Not found: Table %s", name.ToString());
  const ObjectKind kind = table->definition->kind;
  if (kind != drop.kind && !(kind == kExternalTable && drop.kind == kTable)) {
    FailAs(Reason::kInvalid, "Cannot drop %s which has type %s. A %s was expected.",
           name.ToString(), table->definition->TypeName(), ObjectKindName(drop.kind));
  }
  context.workspace.For(name.in).SetTable(name, nullptr);
}

void DropRoutine(const ast::Drop& drop, const StatementContext& context) {
  const RoutinePtr routine = context.workspace.FindRoutine(drop.name, context.defaults);
  if (routine == nullptr && drop.if_exists) return;
  if (routine == nullptr) {
    FailAs(Reason::kNotFound, "Not found: %s %s",
           drop.kind == kProcedure ? "Procedure" : "Function",
           QualifyObject(drop.name, context.defaults, "Routine").ToString());
  }
  if (routine->kind() != drop.kind &&
      !(routine->kind() == kAggregateFunction && drop.kind == kFunction)) {
    FailAs(Reason::kInvalid, "Cannot drop %s which has type %s. A %s was expected.",
           routine->name.ToString(), ObjectKindName(routine->kind()), ObjectKindName(drop.kind));
  }
  context.NoteDdl(routine->name, "DROP");
  context.workspace.For(routine->name.in).SetRoutine(routine->name, nullptr);
}

void DropIndex(const ast::Drop& drop, const StatementContext& context) {
  const TablePtr table = FindWritableTable(drop.table, context.analysis());
  TableDefinition definition = *table->definition;
  const std::string name = ast::PathText(drop.name);
  if (std::erase_if(definition.indexes, [&](const IndexDefinition& index) {
        return index.kind == drop.kind && index.name == name;
      }) > 0) {
    Redefine(table, std::move(definition), table->data, context);
  } else if (!drop.if_exists) {
    FailAs(Reason::kNotFound, "Not found: Index %s on table %s", name, definition.name.ToString());
  }
}

}  // namespace

void Run(const ast::Drop& drop, const StatementContext& context) {
  context.statistics.statement_type = StatementType("DROP", drop.kind);
  (drop.kind == kSchema       ? DropSchema
   : drop.kind < kFunction    ? DropTable
   : drop.kind < kSearchIndex ? DropRoutine
                              : DropIndex)(drop, context);
}

}  // namespace bqemu
