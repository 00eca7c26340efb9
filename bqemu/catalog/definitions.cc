#include "bqemu/catalog/definitions.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/text.h"

namespace bqemu {

ColumnSchema ColumnSchema::Of(std::string name, Type type) {
  ColumnSchema column{std::move(name), std::move(type)};
  for (const Field& field :
       (column.type.is_array() ? column.type.element() : column.type).fields()) {
    column.fields.push_back(Of(field.name, field.type));
  }
  return column;
}

const ColumnSchema* TableDefinition::FindColumn(std::string_view column) const {
  const auto found = std::ranges::find_if(columns, [&](const ColumnSchema& candidate) {
    return EqualsIgnoreCase(candidate.name, column);
  });
  return found == columns.end() ? nullptr : &*found;
}

const KeyInfo* TableDefinition::FindKey(std::string_view key) const {
  const auto found = std::ranges::find_if(
      keys, [&](const KeyInfo& each) { return EqualsIgnoreCase(each.name, key); });
  return found != keys.end() ? &*found : nullptr;
}

const ColumnSchema& TableDefinition::partition_column() const {
  return *std::ranges::find(columns, partitioning->slot, &ColumnSchema::slot);
}

ColumnLayout TableDefinition::Layout() const {
  ColumnLayout layout;
  layout.slots.reserve(columns.size());
  layout.types.reserve(columns.size());
  for (const ColumnSchema& column : columns) {
    layout.slots.push_back(column.slot);
    layout.types.push_back(column.type.WithoutParameters());
  }
  return layout;
}

ColumnLayout TableDefinition::BilledLayout() const {
  ColumnLayout layout = Layout();
  layout.slots.resize(visible_columns().size());
  layout.types.resize(visible_columns().size());
  return layout;
}

void TableDefinition::AddColumn(ColumnSchema column) {
  column.slot = next_slot++;
  columns.insert(columns.begin() + std::ssize(visible_columns()), std::move(column));
}

void TableDefinition::RejectKind() const {
  FailAs(Reason::kInvalid, "%s is not allowed for this operation because it currently has type %s.",
         name.ToString(), kind == ObjectKind::kTable ? "TABLE" : TypeName());
}

std::string_view TableDefinition::TypeName() const {
  if (kind == ObjectKind::kSnapshot) return "SNAPSHOT";
  if (kind == ObjectKind::kExternalTable) return "EXTERNAL";
  if (kind != ObjectKind::kTable) return ObjectKindName(kind);
  return cloned_from ? "CLONE" : "BASE TABLE";
}

}  // namespace bqemu
