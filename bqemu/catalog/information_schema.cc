#include "bqemu/catalog/information_schema.h"

#include <algorithm>
#include <memory>
#include <vector>

#include <absl/strings/str_split.h>

#include "bqemu/base/text.h"
#include "bqemu/catalog/metadata_views.h"
#include "bqemu/storage/chunk_writer.h"

namespace bqemu {
namespace {

constexpr std::string_view kRegionPrefix = "region-";

const MetadataViewSpec* FindSpec(std::string_view name) {
  const auto found = std::ranges::find(MetadataViewSpecs(), name, &MetadataViewSpec::name);
  return found == MetadataViewSpecs().end() ? nullptr : &*found;
}

Type ColumnType(std::string_view name) {
  const Type text = TypeKind::kString;
  if (name == "NAMES") return Type::Array(Type::Struct({{"name", text}}));
  if (name == "STRINGS") return Type::Array(text);
  return Type::FromName(name).value_or(text);
}

}  // namespace

std::optional<MetadataView> MetadataView::Resolve(const ast::Path& path,
                                                  const NameDefaults& defaults) {
  const std::string& name = path.back().name;
  const bool is_legacy = name == "__TABLES__";
  if (!is_legacy &&
      (path.size() < 2 || !EqualsIgnoreCase(path[path.size() - 2].name, "INFORMATION_SCHEMA"))) {
    return std::nullopt;
  }
  const std::span qualifiers = std::span(path).first(path.size() - (is_legacy ? 1 : 2));
  MetadataView view{name, QualifyDataset(qualifiers, defaults)};
  if (FindSpec(name) == nullptr) {
    if (name == AsciiUpper(name))
      NotImplemented("INFORMATION_SCHEMA." + name, path.back().position);
    FailAs(Reason::kNotFound,
           "Not found: Table %s.INFORMATION_SCHEMA.%s was not found in location US",
           view.scope.ToString(), name);
  }
  if (AsciiLower(view.scope.dataset).starts_with(kRegionPrefix)) {
    view.location = std::exchange(view.scope.dataset, "").substr(kRegionPrefix.size());
  } else if (name.starts_with("SCHEMATA")) {
    // These describe a project, so a lone qualifier names one.
    view.scope = {qualifiers.empty() ? defaults.project : qualifiers[0].name, ""};
    view.location = "US";
  } else if (view.scope.dataset.empty()) {
    QualifyObject({{ast::PathText(path), path[0].position}}, defaults);
  }
  return view;
}

TableDefinitionPtr MetadataView::Definition() const {
  auto definition = std::make_shared<TableDefinition>();
  definition->name = {scope, name.starts_with("__") ? name : "INFORMATION_SCHEMA." + name};
  for (const absl::string_view entry : absl::StrSplit(ToAbsl(FindSpec(name)->columns), ' ')) {
    const std::pair<std::string, std::string> column = absl::StrSplit(entry, ':');
    definition->AddColumn(ColumnSchema::Of(column.first, ColumnType(column.second)));
  }
  return definition;
}

TablePtr MetadataView::Build(const Catalog& catalog, Timestamp now) const {
  auto table = std::make_shared<Table>(Table{Definition()});
  MetadataRows rows(*table->definition, now);
  const auto describe = FindSpec(name)->describe;
  if (location.empty()) {
    describe(catalog.GetDataset(scope), rows);
  } else {
    for (const DatasetPtr& dataset : catalog.datasets()) {
      const DatasetDefinition& definition = *dataset->definition;
      if (definition.name.project == scope.project &&
          EqualsIgnoreCase(definition.location(), location)) {
        describe(*dataset, rows);
      }
    }
  }
  const ColumnLayout layout = table->definition->Layout();
  ChunkWriter writer(layout, table->definition->partitioning);
  writer.Add(rows.Finish());
  table->data.Put({kWholeTable, now, writer.Finish()[kWholeTable]});
  return table;
}

}  // namespace bqemu
