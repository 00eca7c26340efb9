#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>

#include "bqemu/base/text.h"
#include "bqemu/statements/options.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/table_edit.h"
#include "bqemu/statements/table_schema.h"

// The DDL that touches no rows: datasets, routines, indexes, grants, and DROP.

namespace bqemu {
namespace {

using enum ObjectKind;

void AddDataset(Catalog& catalog, DatasetDefinition definition) {
  const DatasetName name = definition.name;
  catalog.SetDataset(name, std::make_shared<const Dataset>(Dataset{
                               std::make_shared<const DatasetDefinition>(std::move(definition))}));
}

Type ResolveRoutineType(const ast::TypeName& name) {
  Type type = ResolveType(name);
  if (type.HasParameters())
    FailAt(name.name.position, "Parameterized types are not allowed in the signature of a routine");
  return type;
}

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

void ApplyGrant(const ast::Grant& grant, const StatementContext& context, Grants& grants) {
  const Type text = TypeKind::kString;
  for (const ast::Identifier& role : grant.roles) {
    if (role.name.find("roles/") == std::string::npos)
      FailAt(role.position, "Invalid role %s: it must look like `roles/bigquery.dataViewer`",
             role.name);
    for (const ast::Expr* written : grant.grantees) {
      const Value grantee = EvaluateStandalone(*written, context.analysis(), &text);
      if (grantee.is_null() || grantee.as_string().find(':') == std::string::npos) {
        FailAt(written->position, "Invalid grantee %s: it must look like \"user:name@example.com\"",
               grantee.ToSql());
      }
      const std::pair entry(role.name, grantee.as_string());
      std::erase(grants, entry);
      if (!grant.revoke) grants.push_back(entry);
    }
  }
}

}  // namespace

void EnsureDataset(Catalog& catalog, const DatasetName& name, Timestamp now) {
  if (catalog.FindDataset(name) == nullptr)
    AddDataset(catalog, {{.name = name, .created = now, .modified = now}});
}

void Run(const ast::CreateSchema& create, const StatementContext& context) {
  context.statistics.statement_type = "CREATE_SCHEMA";
  const ast::Creation& creation = create.creation;
  const Position position = creation.name[0].position;
  if (creation.or_replace || creation.temporary)
    FailAt(position, "CREATE SCHEMA supports neither OR REPLACE nor TEMP");
  DatasetDefinition definition{{.name = QualifyDataset(creation.name, context.defaults),
                                .created = context.now(),
                                .modified = context.now()}};
  if (definition.name.is_temporary() || definition.name.dataset.empty() ||
      !std::ranges::all_of(definition.name.dataset,
                           [](char c) { return absl::ascii_isalnum(c) || c == '_'; })) {
    FailAt(position,
           "Invalid dataset ID \"%s\". Dataset IDs must be alphanumeric (plus underscores).",
           definition.name.dataset);
  }
  const bool exists = context.workspace.permanent.FindDataset(definition.name) != nullptr;
  context.NoteDdl({definition.name}, exists ? "SKIP" : "CREATE");
  if (exists) {
    if (creation.if_not_exists) return;
    FailAs(Reason::kDuplicate, "Already Exists: Dataset %s", definition.name.ToString());
  }
  if (create.default_collation != nullptr)
    definition.default_collation = ResolveCollation(*create.default_collation);
  ApplyOptions(creation.options, kSchema, context, definition.options);
  AddDataset(context.workspace.permanent, std::move(definition));
}

void Run(const ast::CreateRoutine& create, const StatementContext& context) {
  const ast::Creation& creation = create.creation;
  const Position position = creation.name[0].position;
  context.statistics.statement_type = StatementType("CREATE", creation.kind);
  if (creation.temporary && creation.kind == kProcedure)
    FailAt(position, "CREATE TEMP PROCEDURE is not supported");
  if (creation.temporary && creation.name.size() > 1)
    FailAt(position, "Temporary function names must not be qualified");
  auto routine = std::make_shared<Routine>(Routine{
      .name = creation.temporary ? ObjectName::Temporary(AsciiLower(creation.name[0].name))
                                 : QualifyObject(creation.name, context.defaults, "Routine"),
      .syntax = &create,
      .script = context.script,
      .created = context.now()});
  Catalog& catalog = context.workspace.For(routine->name.in);
  if (creation.temporary) EnsureDataset(catalog, routine->name.in, context.now());
  routine->name.in = catalog.GetDataset(routine->name.in).definition->name;
  const RoutinePtr old = catalog.FindRoutine(routine->name);
  context.NoteDdl(routine->name, old == nullptr           ? "CREATE"
                                 : creation.if_not_exists ? "SKIP"
                                                          : "REPLACE");
  if (old != nullptr) {
    if (creation.if_not_exists) return;
    if (!creation.or_replace || old->kind() != creation.kind)
      FailAs(Reason::kDuplicate, "Already Exists: Routine %s", routine->name.ToString());
  }
  for (auto parameter = create.parameters.begin(); parameter != create.parameters.end();
       ++parameter) {
    if (std::any_of(create.parameters.begin(), parameter, [&](const auto& other) {
          return EqualsIgnoreCase(other.name.name, parameter->name.name);
        })) {
      FailAt(parameter->name.position, "Duplicate argument name %s", parameter->name.name);
    }
    routine->parameter_types.push_back(parameter->type != nullptr
                                           ? std::optional(ResolveRoutineType(*parameter->type))
                                           : std::nullopt);
  }
  if (create.returns != nullptr) routine->result_type = ResolveRoutineType(*create.returns);
  ApplyOptions(creation.options, creation.kind, context, routine->options);
  if (creation.kind != kProcedure) CheckFunction(*routine, context.analysis());
  catalog.SetRoutine(routine->name, routine);
}

void Run(const ast::CreateIndex& create, const StatementContext& context) {
  const ast::Creation& creation = create.creation;
  context.statistics.statement_type = StatementType("CREATE", creation.kind);
  const TablePtr table = FindWritableTable(create.table, context.analysis());
  TableDefinition definition = *table->definition;
  for (const ast::Identifier& column : create.columns) GetColumn(definition, column);
  // A table has at most one index of each kind.
  if (std::erase_if(definition.indexes, [&](const IndexDefinition& index) {
        return index.kind == creation.kind;
      }) > 0) {
    if (creation.if_not_exists) return;
    if (!creation.or_replace)
      FailAs(Reason::kDuplicate, "Already Exists: %s on table %s", ObjectKindName(creation.kind),
             definition.name.ToString());
  }
  definition.indexes.push_back({creation.kind, ast::PathText(creation.name)});
  Redefine(table, std::move(definition), table->data, context);
}

void Run(const ast::Drop& drop, const StatementContext& context) {
  context.statistics.statement_type = StatementType("DROP", drop.kind);
  (drop.kind == kSchema       ? DropSchema
   : drop.kind < kFunction    ? DropTable
   : drop.kind < kSearchIndex ? DropRoutine
                              : DropIndex)(drop, context);
}

void Run(const ast::Grant& grant, const StatementContext& context) {
  const std::string verb = grant.revoke ? "REVOKE_ON" : "GRANT_ON";
  context.statistics.statement_type =
      grant.kind ? StatementType(verb, *grant.kind) : verb + "_PROJECT";
  Workspace& workspace = context.workspace;
  if (!grant.kind) {
    if (grant.name.size() > 1)
      FailAt(grant.name[0].position, "Invalid project ID '%s'", ast::PathText(grant.name));
    return ApplyGrant(grant, context, workspace.permanent.ProjectGrants(grant.name[0].name));
  }
  if (grant.kind >= kFunction)
    NotImplemented("GRANT and REVOKE on routines", grant.name[0].position);
  if (grant.kind != kSchema) {
    const TablePtr table = workspace.GetTable(workspace.ResolveTable(grant.name, context.defaults));
    TableDefinition definition = *table->definition;
    ApplyGrant(grant, context, definition.grants);
    return Redefine(table, std::move(definition), table->data, context);
  }
  const DatasetName name = QualifyDataset(grant.name, context.defaults);
  auto dataset = std::make_shared<Dataset>(workspace.permanent.GetDataset(name));
  auto definition = std::make_shared<DatasetDefinition>(*dataset->definition);
  ApplyGrant(grant, context, definition->grants);
  dataset->definition = std::move(definition);
  workspace.permanent.SetDataset(name, std::move(dataset));
}

}  // namespace bqemu
