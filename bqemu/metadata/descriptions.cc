#include "bqemu/metadata/descriptions.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/text.h"

namespace bqemu {

const Value* FindOption(const OptionValues& options, std::string_view name) {
  const auto found = options.find(name);
  return found == options.end() ? nullptr : &found->second;
}

bool DatasetInfo::ignores_case() const {
  const Value* option = FindOption(options, "is_case_insensitive");
  return option != nullptr && option->is_true();
}

std::string DatasetInfo::location() const {
  const Value* option = FindOption(options, "location");
  if (option == nullptr) return "US";
  const std::string& place = option->as_string();
  return place.size() == 2 ? AsciiUpper(place) : AsciiLower(place);
}

ColumnInfo ColumnInfo::Of(std::string name, Type type) {
  Schema fields = SchemaOf((type.is_array() ? type.element() : type).fields());
  return {.name = std::move(name), .type = std::move(type), .fields = std::move(fields)};
}

Schema SchemaOf(std::span<const Field> fields) {
  Schema schema;
  schema.reserve(fields.size());
  for (const Field& field : fields) schema.push_back(ColumnInfo::Of(field.name, field.type));
  return schema;
}

Type StructOf(const Schema& schema) {
  std::vector<Field> fields;
  fields.reserve(schema.size());
  for (const ColumnInfo& column : schema) fields.push_back({column.name, column.type});
  return Type::Struct(std::move(fields));
}

const ColumnInfo* FindColumn(const Schema& schema, std::string_view name) {
  const auto found = std::ranges::find_if(
      schema, [&](const ColumnInfo& column) { return EqualsIgnoreCase(column.name, name); });
  return found == schema.end() ? nullptr : &*found;
}

}  // namespace bqemu
