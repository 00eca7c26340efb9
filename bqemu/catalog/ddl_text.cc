#include "bqemu/catalog/ddl_text.h"

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"

namespace bqemu {
namespace {

std::string OptionText(const OptionValues::value_type& option) {
  return option.first + "=" + option.second.ToSql();
}

std::string OptionsClause(const OptionValues& options) {
  return options.empty() ? "" : "\nOPTIONS(\n  " + Join(options, ",\n  ", OptionText) + "\n)";
}

std::string CollationClause(const std::string& collation) {
  return collation.empty() ? "" : "\nDEFAULT COLLATE '" + collation + "'";
}

std::string Names(const std::vector<std::string>& names) {
  return Join(names, ", ", IdentifierText);
}

std::string ColumnText(const ColumnSchema& column);

std::string TypeText(const Type& type, const std::vector<ColumnSchema>& fields) {
  if (type.is_array()) return "ARRAY<" + TypeText(type.element(), fields) + ">";
  if (type.is_struct()) return "STRUCT<" + Join(fields, ", ", ColumnText) + ">";
  return type.ToString() + (type.collation().empty() ? "" : " COLLATE '" + type.collation() + "'");
}

std::string ColumnText(const ColumnSchema& column) {
  std::string text = IdentifierText(column.name) + " " + TypeText(column.type, column.fields);
  if (column.default_value.expr != nullptr)
    text += " DEFAULT " + std::string(column.default_value.text);
  if (column.not_null) text += " NOT NULL";
  if (!column.options.empty()) text += " OPTIONS(" + Join(column.options, ", ", OptionText) + ")";
  return text;
}

std::string KeyText(const KeyDefinition& key) {
  if (!key.referenced_table)
    return absl::StrFormat("PRIMARY KEY (%s) NOT ENFORCED", Names(key.columns));
  const std::string name =
      key.name.find('$') == std::string::npos ? "CONSTRAINT " + IdentifierText(key.name) + " " : "";
  return absl::StrFormat("%sFOREIGN KEY (%s) REFERENCES `%s`(%s) NOT ENFORCED", name,
                         Names(key.columns), key.referenced_table->ToPath(),
                         Names(key.referenced_columns));
}

std::string RoutineTypeText(const std::optional<Type>& type, bool is_table) {
  if (!type) return is_table ? "ANY TABLE" : "ANY TYPE";
  const std::string text = type->ToString();
  return is_table ? "TABLE" + text.substr(text.find('<')) : text;
}

}  // namespace

std::string PartitionExpressionText(const TableDefinition& table) {
  const PartitionSpec& spec = *table.partitioning;
  std::string column = IdentifierText(table.partition_column().name);
  if (spec.is_range()) {
    return absl::StrFormat("RANGE_BUCKET(%s, GENERATE_ARRAY(%d, %d, %d))", column, spec.start,
                           spec.end, spec.step);
  }
  if (spec.unit != DatePart::kDay) {
    return absl::StrFormat("%s_TRUNC(%s, %s)", KindName(spec.column_kind), column,
                           DatePartName(spec.unit));
  }
  return spec.column_kind == TypeKind::kDate ? column : "DATE(" + column + ")";
}

std::string DdlText(const DatasetDefinition& dataset) {
  OptionValues options = dataset.options;
  options.emplace("location", Value("us"));
  return absl::StrFormat("CREATE SCHEMA `%s.%s`%s%s;", dataset.name.project, dataset.name.dataset,
                         CollationClause(dataset.default_collation), OptionsClause(options));
}

std::string DdlText(const TableDefinition& table) {
  std::string text =
      absl::StrFormat("CREATE %s `%s`", ast::ObjectKindName(table.kind), table.name.ToPath());
  if (table.kind == ast::ObjectKind::kSnapshot) {
    return absl::StrFormat("%s\nCLONE `%s`\nFOR SYSTEM_TIME AS OF %s%s;", text,
                           table.cloned_from->ToPath(), Value(table.cloned_at).ToSql(),
                           OptionsClause(table.options));
  }
  if (!table.is_view()) {
    text += "\n(\n  " + Join(table.visible_columns(), ",\n  ", ColumnText);
    for (const KeyDefinition& key : table.keys) text += ",\n  " + KeyText(key);
    text += "\n)" + CollationClause(table.default_collation);
  } else if (table.names_view_columns) {
    text += "(" +
            Join(table.columns, ", ",
                 [](const ColumnSchema& column) { return IdentifierText(column.name); }) +
            ")";
  }
  if (table.partitioning) text += "\nPARTITION BY " + PartitionExpressionText(table);
  if (!table.clustering.empty()) text += "\nCLUSTER BY " + Names(table.clustering);
  text += OptionsClause(table.options);
  if (table.is_view()) text += "\nAS " + std::string(table.view.text);
  return text + ";";
}

std::string DdlText(const Routine& routine) {
  using enum ast::ObjectKind;
  using Mode = ast::RoutineParameter::Mode;
  size_t index = 0;
  const std::string parameters =
      Join(routine.syntax->parameters, ", ", [&](const ast::RoutineParameter& parameter) {
        return absl::StrFormat(
            "%s%s %s%s",
            parameter.mode == Mode::kIn    ? ""
            : parameter.mode == Mode::kOut ? "OUT "
                                           : "INOUT ",
            IdentifierText(parameter.name.name),
            RoutineTypeText(routine.parameter_types[index++], parameter.is_table),
            parameter.not_aggregate ? " NOT AGGREGATE" : "");
      });
  const ast::ObjectKind kind = routine.kind();
  std::string text = absl::StrFormat("CREATE %s `%s`.%s.%s(%s)", ast::ObjectKindName(kind),
                                     routine.name.in.project, routine.name.in.dataset,
                                     IdentifierText(routine.name.name), parameters);
  if (routine.result_type)
    text += " RETURNS " + RoutineTypeText(routine.result_type, kind == kTableFunction);
  const std::string body(routine.syntax->body_text);
  text += OptionsClause(routine.options);
  return text +
         (kind == kProcedure       ? "\n" + body
          : kind == kTableFunction ? "\nAS " + body
                                   : "\nAS (\n  " + body + "\n)") +
         ";";
}

}  // namespace bqemu
