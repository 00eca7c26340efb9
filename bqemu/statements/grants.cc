#include <utility>

#include "bqemu/statements/options.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/table_edit.h"

// GRANT and REVOKE, which change no result.

namespace bqemu {
namespace {

using enum ObjectKind;

void ApplyGrant(const ast::Grant& grant, const StatementContext& context, Grants& grants) {
  const Type text = TypeKind::kString;
  for (const ast::Identifier& role : grant.roles) {
    if (!role.name.contains("roles/"))
      FailAt(role.position, "Invalid role %s: it must look like `roles/bigquery.dataViewer`",
             role.name);
    for (const ast::Expr* written : grant.grantees) {
      const Value grantee = EvaluateStandalone(*written, context.analysis(), &text);
      if (grantee.is_null() || !grantee.as_string().contains(':')) {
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
