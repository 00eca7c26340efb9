#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>

#include "bqemu/statements/options.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/table_schema.h"

namespace bqemu {
namespace {

using enum ObjectKind;

void AddDataset(Catalog& catalog, DatasetDefinition definition) {
  const DatasetName name = definition.name;
  catalog.SetDataset(name, std::make_shared<const Dataset>(Dataset{
                               std::make_shared<const DatasetDefinition>(std::move(definition))}));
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

}  // namespace bqemu
