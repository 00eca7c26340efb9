#include "bqemu/formats/conform.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/column/builder.h"
#include "bqemu/formats/scalar_reader.h"
#include "bqemu/functions/cast.h"
#include "bqemu/types/coercion.h"

namespace bqemu {
namespace {

using enum TypeKind;

std::optional<size_t> IndexOf(std::span<const Field> fields, std::string_view name, size_t likely) {
  const auto is_it = [&](const Field& field) { return EqualsIgnoreCase(field.name, name); };
  if (likely < fields.size() && is_it(fields[likely])) return likely;
  const auto found = std::ranges::find_if(fields, is_it);
  return found == fields.end() ? std::nullopt : std::optional<size_t>(found - fields.begin());
}

void RejectUnknown(std::span<const Field> given, std::span<const Field> known,
                   const std::string& prefix) {
  for (const Field& field : given) {
    if (!IndexOf(known, field.name, &field - given.data()))
      FailAs(Reason::kInvalid,
             "Provided Schema does not match Table. Cannot add fields (field: %s%s)", prefix,
             field.name);
  }
}

// As a file's cells are read, so that JSON and BYTES have a way too.
Column ReadStrings(const Column& strings, const Type& to, const std::string& path) {
  const Source source{"The rows"};
  const ReadOptions options{.as_bigquery = true};
  Vector<RawCell> cells(strings.size(), {});
  for (size_t row = 0; row < cells.size(); ++row) {
    if (!strings.IsNull(row))
      cells[row] = RawCell::Of(nullptr, strings.GetText(row), RawCell::Token::kText);
  }
  return ScalarReader(to).Read(cells, path, {source, options});
}

Column ConvertScalars(const Column& column, const Type& to, const std::string& path) {
  const Type& from = column.type();
  if (from.is(kString)) return ReadStrings(column, to, path);
  Column converted = CastColumn(column, to, {});
  const bool may_lose = to.is(kInt64) || to.is(kBool) || to.is(kDate) || to.is(kTime);
  const Column back = may_lose && CanCast(to, from) ? CastColumn(converted, from, {}) : converted;
  for (size_t row = 0; may_lose && row < column.size(); ++row) {
    if (!column.IsNull(row) && back.GetValue(row) != column.GetValue(row))
      FailAs(Reason::kInvalid, "Field %s: %s is not a valid %s", path,
             column.GetValue(row).ToString(), to.ToString());
  }
  return converted;
}

Column ConformFields(const Column& column, const Type& to, const std::string& path,
                     Conformance how) {
  const std::span<const Field> given = column.type().fields();
  if (!how.ignores_unknown) RejectUnknown(given, to.fields(), path + ".");
  std::vector<Column> fields;
  for (const Field& field : to.fields()) {
    const std::optional<size_t> index = IndexOf(given, field.name, fields.size());
    fields.push_back(
        (index ? ConformColumn(column.Field(*index), field.type, path + "." + field.name, how)
               : Column::Null(field.type.WithoutParameters(), column.size()))
            .Flattened());
  }
  return Column::Struct(to.WithoutParameters(), column.size(), std::move(fields),
                        column.null_buffer());
}

// Arrow has a RANGE as a STRUCT of its two bounds.
Column RangesOf(const Column& bounds, const Type& to, const std::string& path) {
  ColumnBuilder texts(kString);
  for (size_t row = 0; row < bounds.size(); ++row) {
    const Value range = bounds.GetValue(row);
    range.is_null()
        ? texts.AddNull()
        : texts.AddText("[" + Join(range.children(), ", ", std::mem_fn(&Value::ToString)) + ")");
  }
  return ReadStrings(texts.Finish(), to, path);
}

bool IsAllNull(const Column& column) {
  for (size_t row = 0; row < column.size(); ++row) {
    if (!column.IsNull(row)) return false;
  }
  return true;
}

}  // namespace

Column ConformColumn(const Column& column, const Type& to, const std::string& path,
                     Conformance how) {
  const Type& from = column.type();
  if (from == to)
    return to.HasParameters() && !to.is_array() && !to.is_struct()
               ? CastColumn(column.Decoded(), to, {}).WithType(to.WithoutParameters())
               : column;
  ColumnBuilder copy(from);
  copy.Append(column);
  const Column flat = copy.Finish();
  if (from.is_struct() && to.is_struct()) return ConformFields(flat, to, path, how);
  if (from.is_array() && to.is_array()) {
    return Column::Array(to.WithoutParameters(), flat.size(), flat.cell_buffer(),
                         ConformColumn(flat.elements(), to.element(), path, how).Flattened(),
                         flat.null_buffer());
  }
  if (how.converts && from.is_struct() && to.is(kRange)) return RangesOf(flat, to, path);
  if (how.converts && IsAllNull(flat)) return Column::Null(to.WithoutParameters(), flat.size());
  if (how.converts && (CanCast(from, to) || (from.is(kString) && to.is(kJson))))
    return ConvertScalars(flat, to, path).WithType(to.WithoutParameters());
  FailAs(Reason::kInvalid,
         "Provided Schema does not match Table. Field %s has changed type from %s to %s", path,
         to.ToString(), from.ToString());
}

RowSet ConformRows(const RowSet& rows, const Schema& schema, Conformance how) {
  const Type row = StructOf(how.keeps_unknown ? Extended(schema, SchemaOf(rows.schema)) : schema);
  const std::span<const Field> known = row.fields();
  if (!how.ignores_unknown) RejectUnknown(rows.schema, known, "");
  RowSet conformed;
  for (const Batch& batch : rows.batches) conformed.batches.push_back({batch.size});
  for (const Field& field : known) {
    const std::optional<size_t> index = IndexOf(rows.schema, field.name, conformed.schema.size());
    if (!index && !how.fills_columns) continue;
    const Type& type =
        conformed.schema.emplace_back(Field{field.name, field.type.WithoutParameters()}).type;
    // Types must match even where there are no rows.
    if (index && rows.batches.empty())
      ConformColumn(Column::Null(rows.schema[*index].type, 0), field.type, field.name, how);
    for (size_t i = 0; i < rows.batches.size(); ++i) {
      const Batch& batch = rows.batches[i];
      conformed.batches[i].columns.push_back(
          index ? ConformColumn(batch.columns[*index], field.type, field.name, how)
                : Column::Null(type, batch.size));
    }
  }
  return conformed;
}

Schema Extended(Schema schema, const Schema& more) {
  for (const ColumnInfo& column : more) {
    const ColumnInfo* found = FindColumn(schema, column.name);
    if (found == nullptr) {
      schema.push_back(column);
    } else if (!found->fields.empty()) {
      ColumnInfo& own = schema[found - schema.data()];
      own.fields = Extended(std::move(own.fields), column.fields);
      own.type = own.type.is_array() ? Type::Array(StructOf(own.fields)) : StructOf(own.fields);
    }
  }
  return schema;
}

}  // namespace bqemu
