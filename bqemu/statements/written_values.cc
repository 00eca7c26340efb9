#include "bqemu/statements/written_values.h"

#include <algorithm>
#include <vector>

#include "bqemu/column/builder.h"

namespace bqemu {
namespace {

bool NeedsChecks(const ColumnSchema& schema) {
  return schema.not_null || schema.type.is_array() ||
         std::ranges::any_of(schema.fields, NeedsChecks);
}

// `column` is flat, and all its elements belong to its rows. `absent` flags the rows whose
// enclosing STRUCT is NULL.
Column Check(const Column& column, const ColumnSchema& schema, const std::string& path,
             const Buffer& absent, bool is_element) {
  if (column.type().is_array()) {
    if (column.elements().HasNull())
      Fail("Array cannot have a null element; error in writing field %s", path);
    return Column::Array(column.type(), column.size(), column.cell_buffer(),
                         Check(column.elements(), schema, path, {}, true), absent);
  }
  for (size_t row = 0;
       schema.not_null && !is_element && column.nulls() != nullptr && row < column.size(); ++row) {
    if (column.IsNull(row) && !(absent && absent.data<uint8_t>()[row] != 0))
      Fail("Required field %s cannot be null", path);
  }
  if (!column.type().is_struct()) return column;
  std::vector<Column> fields;
  for (const ColumnSchema& field : schema.fields) {
    fields.push_back(Check(column.field_slots()[fields.size()], field, path + "." + field.name,
                           column.null_buffer(), false));
  }
  return Column::Struct(column.type(), column.size(), std::move(fields), column.null_buffer());
}

}  // namespace

Type WithNamedFields(const Type& type) {
  if (!type.Contains(TypeKind::kStruct)) return type;
  if (type.is_array()) return Type::Array(WithNamedFields(type.element()));
  std::vector<Field> fields;
  for (const Field& field : type.fields()) {
    fields.push_back(
        {field.name.empty() ? absl::StrFormat("_field_%d", fields.size() + 1) : field.name,
         WithNamedFields(field.type)});
  }
  return Type::Struct(std::move(fields));
}

Column CheckForWriting(const Column& column, const ColumnSchema& schema) {
  const bool is_scalar = !column.type().is_array() && !column.type().is_struct();
  if (!NeedsChecks(schema) || (is_scalar && !column.HasNull())) return column;
  ColumnBuilder copy(column.type());
  copy.Append(column);
  return Check(copy.Finish(), schema, schema.name, {}, false);
}

}  // namespace bqemu
