#include "bqemu/catalog/definitions.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/text.h"

namespace bqemu {

const Value* FindOption(const OptionValues& options, std::string_view name) {
  const auto found = options.find(name);
  return found == options.end() ? nullptr : &found->second;
}

bool DatasetDefinition::ignores_case() const {
  const Value* option = FindOption(options, "is_case_insensitive");
  return option != nullptr && option->is_true();
}

std::string DatasetDefinition::location() const {
  const Value* option = FindOption(options, "location");
  if (option == nullptr) return "US";
  const std::string& name = option->as_string();
  return name.size() == 2 ? AsciiUpper(name) : AsciiLower(name);
}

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
         name.ToString(), kind == ast::ObjectKind::kTable ? "TABLE" : TypeName());
}

std::string_view TableDefinition::TypeName() const {
  if (kind == ast::ObjectKind::kSnapshot) return "SNAPSHOT";
  if (kind != ast::ObjectKind::kTable) return ast::ObjectKindName(kind);
  return cloned_from ? "CLONE" : "BASE TABLE";
}

}  // namespace bqemu
