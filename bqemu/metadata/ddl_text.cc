#include "bqemu/metadata/ddl_text.h"

#include <absl/strings/str_format.h>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"

namespace bqemu {
namespace {

using enum ObjectKind;

std::string OptionText(const OptionValues::value_type& option) {
  return IdentifierText(option.first) + "=" + option.second.ToSql();
}

std::string OptionsClause(const OptionValues& options) {
  return options.empty() ? "" : "\nOPTIONS(\n  " + Join(options, ",\n  ", OptionText) + "\n)";
}

std::string CollateText(const std::string& collation) {
  return "COLLATE '" + EscapeBytes(collation, '\'') + "'";
}

std::string CollationClause(const std::string& collation) {
  return collation.empty() ? "" : "\nDEFAULT " + CollateText(collation);
}

std::string Names(const std::vector<std::string>& names) {
  return Join(names, ", ", IdentifierText);
}

std::string ColumnText(const ColumnInfo& column);

std::string TypeText(const Type& type, const Schema& fields) {
  if (type.is_array()) return "ARRAY<" + TypeText(type.element(), fields) + ">";
  if (type.is_struct()) return "STRUCT<" + Join(fields, ", ", ColumnText) + ">";
  return type.ToString() + (type.collation().empty() ? "" : " " + CollateText(type.collation()));
}

std::string ColumnText(const ColumnInfo& column) {
  std::string text = IdentifierText(column.name) + " " + TypeText(column.type, column.fields);
  if (!column.default_sql.empty()) text += " DEFAULT " + column.default_sql;
  if (column.not_null) text += " NOT NULL";
  if (!column.options.empty()) text += " OPTIONS(" + Join(column.options, ", ", OptionText) + ")";
  return text;
}

std::string KeyText(const KeyInfo& key) {
  if (!key.referenced_table)
    return absl::StrFormat("PRIMARY KEY (%s) NOT ENFORCED", Names(key.columns));
  const bool is_named = !key.name.empty() && !key.name.contains('$');
  return absl::StrFormat("%sFOREIGN KEY (%s) REFERENCES %s(%s) NOT ENFORCED",
                         is_named ? "CONSTRAINT " + IdentifierText(key.name) + " " : "",
                         Names(key.columns), PathText(*key.referenced_table),
                         Names(key.referenced_columns));
}

std::string PartitionText(const Partitioning& partitioning, const Schema& schema) {
  std::string column =
      partitioning.column.empty() ? "_PARTITIONTIME" : IdentifierText(partitioning.column);
  if (const auto& ranges = partitioning.ranges) {
    return absl::StrFormat("RANGE_BUCKET(%s, GENERATE_ARRAY(%d, %d, %d))", column, ranges->start,
                           ranges->end, ranges->step);
  }
  const ColumnInfo* found = FindColumn(schema, partitioning.column);
  const TypeKind kind = found != nullptr ? found->type.kind() : TypeKind::kTimestamp;
  if (partitioning.unit != DatePart::kDay)
    return absl::StrFormat("%s_TRUNC(%s, %s)", KindName(kind), column,
                           DatePartName(partitioning.unit));
  return kind == TypeKind::kDate ? column : "DATE(" + column + ")";
}

std::string RoutineTypeText(const std::optional<Type>& type, bool is_table) {
  if (!type) return is_table ? "ANY TABLE" : "ANY TYPE";
  const std::string text = type->ToString();
  return is_table ? "TABLE" + text.substr(text.find('<')) : text;
}

std::string ParameterText(const RoutineInfo::Parameter& parameter) {
  using enum RoutineInfo::Parameter::Mode;
  return absl::StrFormat("%s%s %s%s",
                         parameter.mode == kIn    ? ""
                         : parameter.mode == kOut ? "OUT "
                                                  : "INOUT ",
                         IdentifierText(parameter.name),
                         RoutineTypeText(parameter.type, parameter.is_table),
                         parameter.not_aggregate ? " NOT AGGREGATE" : "");
}

}  // namespace

std::string PathText(const ObjectName& name) { return QuotedIdentifier(name.ToPath()); }

std::string DdlText(const DatasetInfo& dataset) {
  return absl::StrFormat(
      "CREATE SCHEMA %s%s%s;", QuotedIdentifier(dataset.name.project + "." + dataset.name.dataset),
      CollationClause(dataset.default_collation), OptionsClause(dataset.options));
}

std::string DdlText(const TableInfo& table) {
  std::string text =
      absl::StrFormat("CREATE %s %s", ObjectKindName(table.kind), PathText(table.name));
  if (table.kind == kSnapshot && table.cloned_from) {
    return absl::StrFormat("%s\nCLONE %s\nFOR SYSTEM_TIME AS OF %s%s;", text,
                           PathText(*table.cloned_from), Value(table.cloned_at).ToSql(),
                           OptionsClause(table.options));
  }
  const bool is_view = table.kind == kView || table.kind == kMaterializedView;
  if (!is_view && !table.schema.empty()) {
    text += "\n(\n  " + Join(table.schema, ",\n  ", ColumnText);
    for (const KeyInfo& key : table.keys) text += ",\n  " + KeyText(key);
    text += "\n)" + CollationClause(table.default_collation);
  } else if (table.names_view_columns) {
    text += "(" +
            Join(table.schema, ", ",
                 [](const ColumnInfo& column) { return IdentifierText(column.name); }) +
            ")";
  }
  if (table.partitioning)
    text += "\nPARTITION BY " + PartitionText(*table.partitioning, table.schema);
  if (!table.clustering.empty()) text += "\nCLUSTER BY " + Names(table.clustering);
  text += OptionsClause(table.options);
  if (is_view) text += "\nAS " + table.view_sql;
  return text + ";";
}

std::string DdlText(const RoutineInfo& routine) {
  std::string text = absl::StrFormat(
      "CREATE %s %s.%s.%s(%s)", ObjectKindName(routine.kind),
      QuotedIdentifier(routine.name.in.project), IdentifierText(routine.name.in.dataset),
      IdentifierText(routine.name.name), Join(routine.parameters, ", ", ParameterText));
  if (routine.result_type)
    text += " RETURNS " + RoutineTypeText(routine.result_type, routine.kind == kTableFunction);
  return text + OptionsClause(routine.options) +
         (routine.kind == kProcedure       ? "\n" + routine.body
          : routine.kind == kTableFunction ? "\nAS " + routine.body
                                           : "\nAS (\n  " + routine.body + "\n)") +
         ";";
}

}  // namespace bqemu
