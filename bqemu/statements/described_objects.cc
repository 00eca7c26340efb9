#include "bqemu/statements/described_objects.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/catalog/describe.h"
#include "bqemu/formats/conform.h"
#include "bqemu/metadata/ddl_text.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/table_edit.h"
#include "bqemu/syntax/parse.h"

namespace bqemu {
namespace {

// The name is put into the syntax tree, since in text a dot in it would split it.
template <typename Syntax>
void RunDdl(std::string text, const ObjectName& name, bool or_replace,
            const StatementContext& outer) {
  try {
    const std::shared_ptr<ast::Script> script = ParseScript(std::move(text));
    if (script->statements.size() != 1)
      Fail("The SQL in the definition of %s is more than one statement", name.ToString());
    ast::Statement& statement = *script->arena.Make(ast::Statement(*script->statements[0]));
    ast::Creation& creation = std::get<Syntax>(statement.node).creation;
    creation.or_replace = or_replace;
    creation.temporary = name.in.is_temporary();
    creation.name = {{name.in.project}, {name.in.dataset}};
    if (creation.temporary) creation.name.clear();
    if (!std::is_same_v<Syntax, ast::CreateSchema>) creation.name.push_back({name.name});
    Statistics unreported;
    const ScriptPtr kept = script;
    Run(std::get<Syntax>(statement.node),
        {outer.workspace, outer.defaults, outer.run, outer.settings, nullptr, nullptr, kept,
         nullptr, unreported});
  } catch (const Error& error) {
    // Its position is in a text that nobody has seen.
    Throw(error.reason() == Reason::kInvalidQuery ? Reason::kInvalid : error.reason(),
          error.message());
  }
}

ObjectName Placeholder() { return {{"p", "d"}, "o"}; }

[[noreturn]] void RejectChange(const ObjectName& table, const std::string& change) {
  FailAs(Reason::kInvalid, "Provided Schema does not match Table %s. %s", table.ToString(), change);
}

auto FindNamesake(std::span<const ColumnSchema> columns, const ColumnSchema& like) {
  return std::ranges::find_if(
      columns, [&](const ColumnSchema& each) { return EqualsIgnoreCase(each.name, like.name); });
}

void CheckEvolution(std::span<const ColumnSchema> before, std::span<const ColumnSchema> after,
                    const std::string& prefix, const ObjectName& table) {
  for (const ColumnSchema& column : after) {
    if (column.not_null && FindNamesake(before, column) == before.end())
      RejectChange(table, "Cannot add required fields to an existing schema. (field: " + prefix +
                              column.name + ")");
  }
  for (const ColumnSchema& old : before) {
    const std::string field = "Field " + prefix + old.name;
    const auto now = FindNamesake(after, old);
    if (now == after.end()) RejectChange(table, field + " is missing in new schema");
    const bool is_same = old.fields.empty()
                             ? old.type.ToString() == now->type.ToString()
                             : !now->fields.empty() && old.type.kind() == now->type.kind();
    if (!is_same)
      RejectChange(table, field + " has changed type from " + old.type.ToString() + " to " +
                              now->type.ToString());
    if (now->not_null && !old.not_null)
      RejectChange(table, field + " has changed mode from NULLABLE to REQUIRED");
    CheckEvolution(old.fields, now->fields, prefix + old.name + ".", table);
  }
}

Type WithCollationsOf(const Type& old, const Type& type) {
  if (type.is_array()) return Type::Array(WithCollationsOf(old.element(), type.element()));
  if (type.is(TypeKind::kString)) return type.WithCollation(old.collation());
  if (!type.is_struct()) return type;
  std::vector<Field> fields(std::from_range, type.fields());
  for (Field& field : fields) {
    for (const Field& was : old.fields()) {
      if (EqualsIgnoreCase(was.name, field.name))
        field.type = WithCollationsOf(was.type, field.type);
    }
  }
  return Type::Struct(std::move(fields));
}

// A default collation applies only to columns that are new.
void KeepCollations(std::span<const ColumnSchema> before, std::span<ColumnSchema> after) {
  for (ColumnSchema& column : after) {
    const auto old = FindNamesake(before, column);
    if (old == before.end()) continue;
    column.type = WithCollationsOf(old->type, column.type);
    KeepCollations(old->fields, column.fields);
  }
}

// Gives `next` the slots of `old`, and returns the rows in its types.
TableData CarryRowsOver(const Table& old, TableDefinition& next) {
  const TableDefinition& before = *old.definition;
  CheckEvolution(before.columns, next.columns, "", next.name);
  KeepCollations(before.columns, next.columns);
  TableData data = old.data;
  next.next_slot = before.next_slot;
  next.partitioning = before.partitioning;
  for (ColumnSchema& column : next.columns) {
    const ColumnSchema* was = before.FindColumn(column.name);
    column.slot = was != nullptr ? was->slot : next.next_slot++;
    if (was == nullptr || was->type == column.type) continue;
    ConvertRows(data, column.slot, [&](const Column& values) {
      return ConformColumn(values, column.type, column.name, {});
    });
  }
  return data;
}

// The DDL of a view gives options only to whole columns, and only if it names them all.
void CopyColumnOptions(const Schema& from, std::vector<ColumnSchema>& columns) {
  for (ColumnSchema& column : columns) {
    const ColumnInfo* described = FindColumn(from, column.name);
    if (described == nullptr) continue;
    column.options = described->options;
    CopyColumnOptions(described->fields, column.fields);
  }
}

}  // namespace

void Create(const DatasetInfo& dataset, const StatementContext& context) {
  DatasetInfo unnamed = dataset;
  unnamed.name = Placeholder().in;
  RunDdl<ast::CreateSchema>(DdlText(unnamed), {dataset.name}, false, context);
}

void Create(const TableInfo& table, const StatementContext& context, bool or_replace) {
  TableInfo unnamed = table;
  unnamed.name = Placeholder();
  // The API lets a table wait for its first load to give it columns, which DDL does not.
  const bool is_bare = table.kind == ObjectKind::kTable && table.schema.empty();
  if (is_bare) unnamed.schema = {ColumnInfo::Of("placeholder", TypeKind::kInt64)};
  unnamed.view_sql.erase(unnamed.view_sql.find_last_not_of("; \t\r\n") + 1);
  RunDdl<ast::CreateTable>(DdlText(unnamed), table.name, or_replace, context);
  const TablePtr created = context.workspace.FindTable(table.name);
  if (created == nullptr || (!is_bare && !created->definition->is_view())) return;
  TableDefinition definition = *created->definition;
  if (is_bare) definition.columns.erase(definition.columns.begin());
  CopyColumnOptions(table.schema, definition.columns);
  Redefine(created, std::move(definition), {}, context);
}

void Create(const RoutineInfo& routine, const StatementContext& context, bool or_replace) {
  RoutineInfo unnamed = routine;
  unnamed.name = Placeholder();
  RunDdl<ast::CreateRoutine>(DdlText(unnamed), routine.name, or_replace, context);
}

void Update(const DatasetInfo& dataset, const StatementContext& context) {
  Catalog& catalog = context.workspace.permanent;
  auto next = std::make_shared<Dataset>(catalog.GetDataset(dataset.name));
  if (dataset.location() != next->definition->location())
    FailAs(Reason::kInvalid, "The location of a dataset cannot be changed");
  const Catalog before = catalog;
  catalog.SetDataset(dataset.name, nullptr);
  Create(dataset, context);
  DatasetDefinition definition = *catalog.GetDataset(dataset.name).definition;
  definition.created = next->definition->created;
  definition.grants = next->definition->grants;
  next->definition = std::make_shared<const DatasetDefinition>(std::move(definition));
  catalog = before;
  catalog.SetDataset(dataset.name, std::move(next));
}

void Update(const TableInfo& table, const StatementContext& context) {
  const TablePtr old = context.workspace.GetTable(table.name);
  const TableDefinition& before = *old->definition;
  if (before.kind != table.kind) before.RejectKind();
  TableInfo wanted = table;
  if (wanted.kind == ObjectKind::kSnapshot) wanted.kind = ObjectKind::kTable;
  // A query that stays as it is need not be valid any more, so another stands in for it.
  const bool keeps_query =
      wanted.kind == ObjectKind::kView && wanted.view_sql == Describe(before).view_sql;
  if (keeps_query) {
    wanted.view_sql = "SELECT 1 AS placeholder";
    wanted.names_view_columns = false;
  }
  context.workspace.For(table.name.in).SetTable(table.name, nullptr);
  Create(wanted, context);
  TableDefinition next = *context.workspace.GetTable(table.name)->definition;
  if (keeps_query) {
    next.options = std::exchange(next, before).options;
    CopyColumnOptions(table.schema, next.columns);
  }
  // Only a new table takes on its dataset's defaults.
  std::erase_if(next.options,
                [&](const auto& option) { return !table.options.contains(option.first); });
  next.default_collation = table.default_collation;
  next.kind = before.kind;
  next.created = before.created;
  next.creation_order = before.creation_order;
  next.grants = before.grants;
  next.indexes = before.indexes;
  next.cloned_from = before.cloned_from;
  next.cloned_at = before.cloned_at;
  const bool stores_rows = !before.is_view() && !before.read_files;
  if (stores_rows && Describe(next).partitioning != Describe(before).partitioning)
    FailAs(Reason::kInvalid, "Cannot change the partitioning of table %s", table.name.ToString());
  TableData data = stores_rows ? CarryRowsOver(*old, next) : TableData();
  Redefine(old, std::move(next), std::move(data), context);
}

}  // namespace bqemu
