#include "bqemu/formats/value_reader.h"

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>

#include "bqemu/analyzer/analyze.h"
#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"
#include "bqemu/functions/cast.h"
#include "bqemu/syntax/parse.h"

namespace bqemu {

Column ParseJsonTexts(const Column& texts, bool safe) {
  const std::array arguments{texts, Column::Constant(Value("exact"), texts.size())};
  const CallSite site(TypeKind::kJson, safe);
  const Environment environment;
  Call call(site, environment, arguments, texts.size());
  return BuiltinFunction("PARSE_JSON").overloads[0].kernel(call).Flattened();
}

Value ReadScalar(std::string_view text, const Type& type) {
  if (!IsValidUtf8(text)) Fail("The value is not valid UTF-8");
  if (std::string bytes; type.is(TypeKind::kBytes)) {
    if (!absl::Base64Unescape(ToAbsl(text), &bytes))
      Fail("\"%s\" is not base64, as BYTES must be", text);
    return Value(Bytes(bytes));
  }
  const Column string = Column::Constant(Value(std::string(text)));
  return (type.is(TypeKind::kJson) ? ParseJsonTexts(string, false) : CastColumn(string, type, {}))
      .GetValue(0);
}

Value ReadValue(const Document& written, const Type& type) {
  using enum Document::Kind;
  if (written.kind == kNull) return Value::Null(type);
  std::vector<Value> parts;
  if (type.is_array() && written.kind == kList) {
    for (const Document& element : written.items)
      parts.push_back(ReadValue(element, type.element()));
    return Value::Array(type.element(), std::move(parts));
  }
  if (type.is_struct() && written.kind == kMap) {
    for (const Field& field : type.fields()) parts.push_back(Value::Null(field.type));
    for (const Document& item : written.items) {
      const auto field = std::ranges::find_if(
          type.fields(), [&](const Field& each) { return EqualsIgnoreCase(each.name, item.key); });
      if (field == type.fields().end()) Fail("%s has no field \"%s\"", type.ToString(), item.key);
      parts[field - type.fields().begin()] = ReadValue(item, field->type);
    }
    return Value::Struct(type, std::move(parts));
  }
  if (type.is(TypeKind::kJson)) return ReadScalar(written.ToJson().bytes, type);
  if (type.is_array() || type.is_struct() || written.kind > kString)
    Fail("%s is not a value of type %s", written.ToJson().bytes, type.ToString());
  return ReadScalar(written.text, type);
}

Value ReadValue(std::string_view text, const Type& type) {
  if (text == "NULL") return Value::Null(type);
  if (!type.is_array() && !type.is_struct()) return ReadScalar(text, type);
  return ReadValue(Document::ParseJson({"A value of type " + type.ToString(), text}), type);
}

Type ReadType(std::string_view text) {
  ast::Script script;
  return ResolveType(ParseTypeName(std::string(text), script));
}

}  // namespace bqemu
