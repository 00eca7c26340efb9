#include "bqemu/formats/schema_json.h"

#include <array>
#include <utility>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/value_reader.h"
#include "bqemu/types/json_string.h"

namespace bqemu {
namespace {

using enum TypeKind;

constexpr auto kLegacyNames = std::to_array<std::pair<TypeKind, std::string_view>>(
    {{kInt64, "INTEGER"}, {kFloat64, "FLOAT"}, {kBool, "BOOLEAN"}, {kStruct, "RECORD"}});

constexpr auto kOptionKeys = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"description", "description"}, {"rounding_mode", "roundingMode"}});

std::string_view RestTypeName(TypeKind kind) {
  for (const auto& [legacy, name] : kLegacyNames) {
    if (legacy == kind) return name;
  }
  return KindName(kind);
}

std::string SqlTypeText(const Document& field) {
  std::string text = SqlTypeName(field.Get("type").AsText());
  if (const Document* element = field.Find("rangeElementType"))
    text += "<" + element->Get("type").AsText() + ">";
  if (const auto length = field.IntAt("maxLength")) absl::StrAppendFormat(&text, "(%d)", *length);
  if (const auto precision = field.IntAt("precision"))
    absl::StrAppendFormat(&text, "(%d, %d)", *precision, field.IntAt("scale").value_or(0));
  return text;
}

ColumnInfo ReadColumn(const Document& field) {
  field.AllowOnly({"name", "type", "mode", "fields", "description", "maxLength", "precision",
                   "scale", "roundingMode", "collation", "defaultValueExpression",
                   "rangeElementType", "policyTags", "dataPolicies", "categories",
                   "foreignTypeDefinition", "timestampPrecision"});
  const std::string& name = field.Get("name").AsText();
  const std::string type_text = SqlTypeText(field);
  ColumnInfo column{name};
  if (EqualsIgnoreCase(type_text, "STRUCT")) {
    column.fields = ReadSchema(field.Get("fields"));
    column.type = StructOf(column.fields);
  } else {
    try {
      column = ColumnInfo::Of(name, ReadType(type_text));
    } catch (const Error& error) {
      if (!error.catchable()) throw;
      field.Get("type").Fail(error.message());
    }
  }
  if (const std::string collation = field.TextAt("collation"); !collation.empty())
    column.type = column.type.WithCollation(collation);
  const std::string mode = AsciiUpper(field.TextAt("mode", "NULLABLE"));
  if (mode != "NULLABLE" && mode != "REQUIRED" && (mode != "REPEATED" || column.type.is_array()))
    field.Get("mode").Fail("the mode must be NULLABLE, REQUIRED or REPEATED");
  column.not_null = mode == "REQUIRED";
  if (mode == "REPEATED") column.type = Type::Array(column.type);
  column.default_sql = field.TextAt("defaultValueExpression");
  for (const auto& [option, key] : kOptionKeys) {
    if (const Document* value = field.Find(key))
      column.options.emplace(option, Value(value->AsText()));
  }
  return column;
}

void AppendMember(std::string& out, std::string_view key, std::string_view text) {
  if (text.empty()) return;
  absl::StrAppendFormat(&out, ",\"%s\":", key);
  AppendJsonString(out, text);
}

void AppendFields(std::string& out, const Schema& schema) {
  out += "\"fields\":[";
  for (const ColumnInfo& column : schema) {
    const Type& type = column.type.is_array() ? column.type.element() : column.type;
    out += &column == schema.data() ? "{\"name\":" : ",{\"name\":";
    AppendJsonString(out, column.name);
    AppendMember(out, "type", RestTypeName(type.kind()));
    AppendMember(out, "mode",
                 column.type.is_array() ? "REPEATED"
                 : column.not_null      ? "REQUIRED"
                                        : "NULLABLE");
    const TypeModifiers& modifiers = type.modifiers();
    if (modifiers.max_length) AppendMember(out, "maxLength", std::to_string(*modifiers.max_length));
    if (modifiers.precision) AppendMember(out, "precision", std::to_string(*modifiers.precision));
    if (modifiers.scale != 0) AppendMember(out, "scale", std::to_string(modifiers.scale));
    AppendMember(out, "collation", modifiers.collation);
    AppendMember(out, "defaultValueExpression", column.default_sql);
    for (const auto& [option, key] : kOptionKeys) {
      if (const Value* value = FindOption(column.options, option))
        AppendMember(out, key, value->as_string());
    }
    if (type.is(kRange)) {
      absl::StrAppendFormat(&out, R"(,"rangeElementType":{"type":"%s"})",
                            RestTypeName(type.element().kind()));
    }
    if (type.is_struct()) AppendFields(out += ',', column.fields);
    out += '}';
  }
  out += ']';
}

}  // namespace

std::string SqlTypeName(std::string name) {
  for (const auto& [kind, legacy] : kLegacyNames) {
    if (EqualsIgnoreCase(name, legacy)) name = KindName(kind);
  }
  return name;
}

Schema ReadSchema(const Document& written) {
  const bool is_wrapped = written.kind == Document::Kind::kMap;
  if (is_wrapped) written.AllowOnly({"fields", "foreignTypeInfo"});
  Schema schema;
  for (const Document& field : is_wrapped ? written.ListAt("fields") : written.AsList())
    schema.push_back(ReadColumn(field));
  return schema;
}

void AppendSchemaJson(std::string& out, const Schema& schema) {
  AppendFields(out += '{', schema);
  out += '}';
}

}  // namespace bqemu
