#include "bqemu/base/text.h"
#include "bqemu/formats/schema_json.h"
#include "bqemu/formats/value_reader.h"
#include "bqemu/server/job_work.h"

// The API's query parameters.

namespace bqemu::server {
namespace {

Type ReadParameterType(const Document& written) {
  const std::string name = SqlTypeName(AsciiUpper(written.Get("type").AsText()));
  if (name == "ARRAY") {
    const Type element = ReadParameterType(written.Get("arrayType"));
    if (element.is_array()) written.Fail("BigQuery has no arrays of arrays");
    return Type::Array(element);
  }
  if (name == "RANGE")
    return ReadType("RANGE<" + ReadParameterType(written.Get("rangeElementType")).ToString() + ">");
  if (name != "STRUCT") return ReadType(name).WithoutParameters();
  std::vector<Field> fields;
  for (const Document& field : written.ListAt("structTypes"))
    fields.push_back({field.TextAt("name"), ReadParameterType(field.Get("type"))});
  return Type::Struct(std::move(fields));
}

// `written` is null for a value that is left out.
Value ReadParameterValue(const Document* written, const Type& type) {
  const auto find = [&](std::string_view key) {
    return written != nullptr ? written->Find(key) : nullptr;
  };
  std::vector<Value> parts;
  if (type.is_array()) {
    // An empty array has no arrayValues, where a NULL one has a null value.
    if (written != nullptr && written->Has("value") && find("arrayValues") == nullptr)
      return Value::Null(type);
    for (const Document& element :
         written != nullptr ? written->ListAt("arrayValues") : std::span<const Document>())
      parts.push_back(ReadParameterValue(&element, type.element()));
    return Value::Array(type.element(), std::move(parts));
  }
  if (const Document* values = find("structValues"); values != nullptr && type.is_struct()) {
    for (const Field& field : type.fields())
      parts.push_back(ReadParameterValue(values->Find(field.name), field.type));
    return Value::Struct(type, std::move(parts));
  }
  if (const Document* range = find("rangeValue"); range != nullptr && type.is(TypeKind::kRange)) {
    const auto bound = [&](std::string_view key) {
      const Document* side = range->Find(key);
      const bool is_open = side != nullptr && side->TextAt("value") == "UNBOUNDED";
      return ReadParameterValue(is_open ? nullptr : side, type.element()).ToString();
    };
    return ReadScalar("[" + bound("start") + ", " + bound("end") + ")", type);
  }
  const Document* value = find("value");
  if (value == nullptr) return Value::Null(type);
  return type.is(TypeKind::kJson) && value->kind == Document::Kind::kString
             ? ReadScalar(value->text, type)
             : ReadValue(*value, type);
}

}  // namespace

std::pair<std::string, Value> ReadParameter(const Document& parameter) {
  const std::string name = parameter.TextAt("name");
  try {
    return {name, ReadParameterValue(parameter.Find("parameterValue"),
                                     ReadParameterType(parameter.Get("parameterType")))};
  } catch (const Error& error) {
    if (!error.catchable()) throw;
    FailAs(Reason::kInvalid, "Invalid query parameter %s: %s", name.empty() ? "?" : name,
           error.message());
  }
}

}  // namespace bqemu::server
